"""`compare`: from images and methods to a `Comparison`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from geoseg_rs.errors import SettingError
from geoseg_rs.image import Image, ImageLike
from geoseg_rs.metrics.scoring import metric_names
from geoseg_rs.registry.method import Foreground
from geoseg_rs.report.comparison import Comparison
from geoseg_rs.report.entries import MethodSpec, checked, unchecked
from geoseg_rs.report.study import study
from geoseg_rs.selection.exclusion import Crop
from geoseg_rs.threads import ThreadLimit

Source = ImageLike | os.PathLike[str]


def compare(
    image: Source | Sequence[Source] | Mapping[str, Source],
    methods: str | Iterable[MethodSpec] | None = None,
    *,
    truth: Any = None,
    mask: Any = None,
    crop: Crop = None,
    foreground: Foreground | None = None,
    channel: int | str | None = None,
    axes: str | None = None,
    zoom: Crop = None,
    rank_by: str | None = None,
    threads: int | None = None,
) -> Comparison:
    """Run several methods on one image or many, and with truth rank them.

    A method that fails on an image is one marked cell, and ends nothing.

    Parameters
    ----------
    image : Image, ndarray or file; or a list of these, or a dict by name
        The images.
    methods : list, optional
        Each is a name, a name with settings such as ``"geostat:lags=1"``, or a pair such as
        ``("geostat", {"lags": 1})``. ``"thesis"`` stands for the five methods of Kerwin's figures
        and ``"all"`` for every method that needs no setting. The default is those five, then
        hybrid, auto, li, triangle, yen, sauvola, vessels and spots.
    truth : optional
        As for `evaluate`. For many images, a list or dict like ``image``.
    mask : optional
        As for `segment`. For many images, one mask for all, or a list or dict like ``image``.
    crop, channel, axes, threads
        As for `segment`.
    foreground : {"bright", "dark"}, optional
        The default is the side that the truth's objects are on, and without truth each method's.
    zoom : tuple of slices, optional
        A region along Y and X to show enlarged, in the pixels of the whole image.
    rank_by : str, optional
        A metric. The default is ``dice``, or ``adjusted_rand_index`` for partitions.

    Returns
    -------
    Comparison
        With ``rows``, ``ranking``, ``figure()`` and ``save(folder)``.

    Examples
    --------
    >>> image, truth = gs.sample_scene()
    >>> comparison = gs.compare(image, ["otsu", "auto"], truth=truth)
    >>> [row["method"] for row in comparison.ranking]
    ['auto', 'otsu']
    >>> comparison.save("report").name
    'report.html'
    """
    entries = checked(unchecked(methods))
    metric_names(rank_by)
    if foreground not in (None, "bright", "dark"):
        raise SettingError(f"foreground must be 'bright' or 'dark', not {foreground!r}")
    images: list[Any]
    if isinstance(image, Mapping):
        keys, images = list(image), list(image.values())
    elif _is_list_of_images(image):
        keys, images = None, list(image)  # type: ignore[arg-type]
    else:
        keys, images, truth, mask = None, [image], [truth], [mask]
    if not images:
        raise ValueError("image is empty; give at least one")
    truths, masks = _for_each("truth", truth, keys, images), _for_each("mask", mask, keys, images)
    studies = []
    with ThreadLimit(threads):
        for index, (one, truth, mask) in enumerate(zip(images, truths, masks, strict=True)):
            one = _loaded(one, axes=axes)
            name = str(keys[index]) if keys else one.name if isinstance(one, Image) else None
            name = name or (f"image {index + 1}" if images[1:] else "image")
            mask = (
                mask if isinstance(mask, str) and mask == "fundus" else _loaded(mask, labels=True)
            )
            chosen = {"mask": mask, "crop": crop, "channel": channel, "axes": axes}
            try:
                studies.append(study(name, one, entries, chosen, truth, foreground, zoom))
            except ValueError as error:
                error.add_note(f"while comparing {name}")
                raise
    return Comparison(tuple(entries), tuple(studies), rank_by)


def _is_list_of_images(given: Any) -> bool:
    """Tell several images from one that is written as nested lists."""
    return isinstance(given, list | tuple) and all(
        isinstance(each, str | os.PathLike) or np.ndim(each) >= 2 for each in given
    )


def _for_each(argument: str, given: Any, keys: list[str] | None, images: list[Any]) -> list[Any]:
    if isinstance(given, Mapping):
        if keys is None or (unknown := [key for key in given if key not in keys]):
            named = "image is no dict" if keys is None else f"no image is named {unknown[0]!r}"
            raise ValueError(f"{argument} is a dict by name, but {named}")
        return [given.get(key) for key in keys]
    if not isinstance(given, list | tuple):
        return [given] * len(images)
    if len(given) != len(images):
        raise ValueError(
            f"{argument} has {len(given)} items for {len(images)} images; give one for each"
        )
    return list(given)


def _loaded(given: Any, **how: Any) -> Any:
    if not isinstance(given, str | os.PathLike):
        return given
    from geoseg_rs.io import read

    return read(given, **how)
