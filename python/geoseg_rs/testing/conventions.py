"""The conventions, each as a check on a method."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.errors import MethodError, NotChunkableError
from geoseg_rs.pipeline.segment import segment
from geoseg_rs.registry.discovery import find_method
from geoseg_rs.registry.method import Method
from geoseg_rs.selection.select import grey
from geoseg_rs.testing.subject import Subject, picture, region

CHECKS: list[Callable[..., None]] = []
"""Each takes a method or its name, and settings, and raises ``AssertionError`` if it fails."""


def check_method(method: str | Method, **settings: Any) -> None:
    """Run every check on a method.

    Parameters
    ----------
    method : str or Method
        A registered name, or what `global_method` or `image_method` returned.
    **settings
        Settings to test with. The test pictures hold values from 1 to 120.

    Raises
    ------
    AssertionError
        Naming the convention that the method breaks.

    Examples
    --------
    >>> from geoseg_rs.testing import check_method
    >>> check_method("manual", threshold=60)
    """
    for check in CHECKS:
        check(method, **settings)


def _check(body: Callable[[Subject], None]) -> None:
    @wraps(body)
    def check(method: str | Method, **settings: Any) -> None:
        body(Subject(find_method(method), settings))

    CHECKS.append(check)


@_check
def result_has_its_form(run: Subject) -> None:
    for image in (picture(), picture((7, 30, 34))):
        seg = run(image)
        run.require(seg.labels.shape == image.shape, "labels have the image's shape")
        run.require(seg.labels.dtype.kind == "u", "labels are unsigned")
        run.require(seg.params["foreground"] in ("bright", "dark"), "params hold the polarity")
        run.require(seg.valid.all() and seg.details["status"], "all is valid, with a status")
        ids = np.unique(seg.labels[seg.foreground])
        run.require(not run.partitions or ids[-1] == len(ids), "regions are numbered from 1 to n")
    run.require(run.method.description, "the method has a docstring")


@_check
def params_repeat_the_run(run: Subject) -> None:
    # The very state that methods must leave alone.
    state = np.random.get_state
    before, first = repr(state()), run(picture(), mask=region())
    again = segment(picture(), run.method, mask=region(), **first.params)
    run.same(first, again, "the same labels from params")
    run.require(repr(state()) == before, "NumPy's global generator is untouched")


@_check
def threshold_is_the_partition(run: Subject) -> None:
    if not run.is_global:
        return
    fractions = picture() + np.random.default_rng(1).random(picture().shape)
    for image in (picture(), fractions, fractions.astype("f4"), fractions.astype("f2")):
        bright, dark = run(image, foreground="bright"), run(image, foreground="dark")
        run.same(bright, sum(image > t for t in bright.thresholds), "labels are image > t")
        run.same(dark, len(bright.thresholds) - bright.labels, "dark is the reverse of bright")


@_check
def dtype_and_layout_do_not_matter(run: Subject) -> None:
    image = picture()
    unaligned = np.zeros(image.size * 2 + 1, np.uint8)[1:].view(np.uint16).reshape(image.shape)
    unaligned[:] = image
    forms = [image.astype(code) for code in "i1 u2 i2 u4 i4 u8 i8 f2 f4 f8 >u2 >f8".split()]  # noqa: SIM905
    forms += [np.asfortranarray(image), image[::-1, ::-1].copy()[::-1, ::-1], unaligned]
    forms += [np.repeat(image, 2, axis=1)[:, ::2]]
    expected = run(image)
    for form in forms:
        form.flags.writeable = False
        run.same(run(form), expected, f"the same labels from {form.dtype}, strides {form.strides}")
        run.same(form, image, "the input is unchanged")
    with suppress(MethodError):
        run.same(run(image > 60), run((image > 60).astype("u1")), "bool is 0 and 1")
    deep = image.astype("u2") * 33
    deep[5, 5] = 45_000
    with suppress(MethodError):
        run.same(run(deep.astype("f4")), run(deep), "12-bit data with one bright pixel")


@_check
def excluded_pixels_touch_nothing(run: Subject) -> None:
    image, inside = picture(), region()
    expected = run(image, mask=inside)
    run.require(not expected.labels[~inside].any(), "excluded pixels have label 0")
    run.same(expected.valid, inside, "valid is the mask")
    bytes_255 = inside.astype("u1") * 255
    for mask in (inside.astype("i8"), bytes_255, bytes_255.view(bool), inside * 0.5):
        run.same(run(image, mask=mask), expected, f"the same labels from a {mask.dtype} mask")
    wild = np.random.default_rng(2).normal(0, 1e6, image.shape)
    run.same(run(np.where(inside, image, wild), mask=inside), expected, "wild values outside")
    run.same(run(np.where(inside, image, 255 - image), mask=inside), expected, "bytes outside")
    run.same(run(np.ma.masked_array(image, ~inside)), expected, "a masked array")
    for missing in (np.nan, np.inf, -np.inf):
        seg = run(np.where(inside, image, missing))
        run.same(seg, expected, f"{missing} is excluded")
        run.require(seg.details["excluded_pixels"] == (~inside).sum(), "and is counted")


@_check
def a_crop_keeps_the_shape(run: Subject) -> None:
    image, crop = picture(), np.s_[5:50, 10:66]
    expected = np.zeros(image.shape, np.uint32)
    expected[crop] = run(image[crop]).labels
    run.same(run(image, crop=crop), expected, "a crop gives the labels of that part, and 0 around")


@_check
def planes_are_segmented_apart(run: Subject) -> None:
    stack = np.stack([picture(), picture(seed=1) * 2])
    seg = run(np.moveaxis(stack, 0, 1), axes="YTX")
    for index, image in enumerate(stack):
        alone = run(image)
        run.same(seg.labels[:, index], alone, "each plane as by itself")
        run.same(seg.planes[index].thresholds, alone.thresholds, "each plane has its thresholds")
    rgb = np.stack([picture(seed=seed) for seed in range(3)], axis=-1)
    run.same(run(rgb, channel=2), run(rgb[..., 2]), "channel= picks one channel")
    run.require(run(rgb).labels.shape == rgb.shape[:2], "labels have no colour axis")
    if run.is_global:
        run.same(run(rgb), run(grey(rgb)), "colour counts as its luminance")


@_check
def one_level_has_no_foreground(run: Subject) -> None:
    if not run.is_automatic:
        return
    for image in (np.full((9, 9), 7), np.array([[0.3]]), np.zeros((2, 5, 5), bool)):
        for foreground in ("bright", "dark"):
            seg = run(image, foreground=foreground)
            run.require(not seg.labels.any(), "one grey level has no foreground")
            run.require(seg.details["status"] != "ok", "and the status says why")
            run.require(not run.is_global or seg.thresholds == (image.flat[0],), "t is that level")


@_check
def two_levels_are_told_apart(run: Subject) -> None:
    if not (run.is_global and run.is_automatic) or run.settings.get("classes", 2) > 2:
        return
    bright = picture() > 60
    for ends in ([17, 18], [50, 200], np.int8([-128, 127]), np.int32([0, 2e9]), [0.1, 0.7]):  # type: ignore[arg-type]
        levels = np.asarray(ends)
        seg = run(levels[bright.astype(int)], foreground="bright")
        run.same(seg.foreground, bright, f"the levels {ends} are told apart")
        run.require(seg.thresholds == (levels[0],), "t is the lowest that does so")


@_check
def odd_images_end_well(run: Subject) -> None:
    random = np.random.default_rng(3)
    images: list[Array] = [
        random.integers(0, 9, shape) for shape in ((1, 2), (2, 2), (1, 40), (40, 1), (2, 1, 2))
    ]
    images += [random.integers(0, 65_536, (30, 30)), random.normal(size=(20, 20)) * 1e30]
    images += [np.array([[0, 1], [2e9 - 1, 2e9]], np.int32), np.array([[0, 0.1015, 1]] * 4)]
    for image in images:
        with suppress(MethodError):
            run.require(run(image).labels.shape == image.shape, "labels have the image's shape")


@_check
def mistakes_are_named(run: Subject) -> None:
    image = picture()
    run.refuses(lambda: run(image, mask=np.zeros(image.shape)), "valid")
    run.refuses(lambda: run(np.full((4, 4), np.nan)), "valid")
    run.refuses(lambda: run(image, mask=region()[1:]), "mask")
    run.refuses(lambda: run(image, no_such_setting=1), "no_such_setting")
    if "classes" in run.method.settings and "classes" not in run.settings:
        run.refuses(lambda: run(image % 3, classes=5), "5")


@_check
def threads_and_cpu_do_not_matter(run: Subject) -> None:
    image, inside = picture((530, 520)), region((530, 520))
    expected = run(image, mask=inside, threads=1)
    run.same(run(image, mask=inside, threads=3), expected, "the same labels on three threads")
    best, *others = _core.cpu_levels()
    expected = run(picture(), mask=region())
    try:
        for level in others:
            _core.use_cpu_level(level)
            run.same(run(picture(), mask=region()), expected, f"the same labels with {level}")
    finally:
        _core.use_cpu_level(best)


@_check
def chunks_do_not_matter(run: Subject) -> None:
    if find_spec("dask") is None:
        return
    import dask.array as da

    fractions = picture() + np.random.default_rng(1).random(picture().shape)
    fractions[7, 9] = np.nan
    cases = [
        (picture((110, 120)), region((110, 120)), (55, 64)),
        (fractions, None, ((2, 1, 30, 27), (70, 2))),
        (picture((7, 30, 34)), None, (3, 30, 17)),
    ]
    # Left alone, such small chunks would be joined into one.
    with patch("geoseg_rs.chunked.grid.BLOCK_PIXELS", 1), suppress(NotChunkableError):
        for image, mask, chunks in cases:
            lazy, expected = run(da.from_array(image, chunks), mask=mask), run(image, mask=mask)
            run.require(isinstance(lazy.labels, da.Array), "labels are lazy")
            run.same(lazy, expected, f"the same labels in chunks of {chunks}")
            run.same(lazy.thresholds, expected.thresholds, "the same thresholds in chunks")
