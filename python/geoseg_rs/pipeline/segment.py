"""`segment`: from an image to labels."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

import numpy as np

from geoseg_rs.arrays import Array, is_lazy
from geoseg_rs.errors import NotChunkableError, NoValidPixelError, SettingError
from geoseg_rs.image import ImageLike
from geoseg_rs.pipeline.apply import apply_method, apply_verdict
from geoseg_rs.pipeline.decide import Verdict, decide
from geoseg_rs.pipeline.markers import for_plane
from geoseg_rs.pipeline.threshold import require_global
from geoseg_rs.registry.discovery import find_method
from geoseg_rs.registry.method import Foreground, GlobalMethod, ImageMethod, Method, Outcome
from geoseg_rs.segmentation import PlaneResult, Segmentation
from geoseg_rs.selection.exclusion import Crop, MaskLike
from geoseg_rs.selection.plane import Plane
from geoseg_rs.selection.select import Selection, select
from geoseg_rs.summaries.source import Pooled
from geoseg_rs.threads import ThreadLimit

DEFAULT_METHOD = "auto"
_EMPTY_PLANE = "no valid pixel"


def segment(
    image: ImageLike,
    method: str | Method = DEFAULT_METHOD,
    *,
    mask: MaskLike = None,
    crop: Crop = None,
    foreground: Foreground | None = None,
    channel: int | str | None = None,
    axes: str | None = None,
    shared: bool = False,
    threads: int | None = None,
    **settings: Any,
) -> Segmentation:
    """Label each pixel of an image.

    Parameters
    ----------
    image : Image, ndarray, or Dask or Zarr array
        It is never changed. NaN, infinite and masked pixels are excluded.
    method : str, optional
        A name from `methods`.
    mask : array or "fundus", optional
        Only pixels where it is not 0 take part. A YX mask serves every slice and plane.
    crop : tuple of slices, optional
        For Y and X, or for every spatial axis. The labels keep the image's full shape.
    foreground : {"bright", "dark"}, optional
        Bright, unless the method says otherwise.
    channel : int or {"red", "green", "blue"}, optional
        Use one channel in place of the luminance, or one plane of the C axis.
    axes : str, optional
        One letter of ``TCZYXS`` for each axis. A bare 3-D array is ZYX, or RGB if its last
        axis is 3.
    shared : bool, optional
        Give all T and C planes one threshold, from their merged summaries.
    threads : int, optional
        At most this many. The default is all cores.
    **settings
        The method's own settings; see ``geoseg-rs methods NAME``.

    Returns
    -------
    Segmentation
        Its labels are lazy if the image or mask is.

    Examples
    --------
    >>> image = np.array([[10, 12, 50, 52, 90, 91]])
    >>> gs.segment(image, "otsu", classes=3).labels
    array([[0, 0, 1, 1, 2, 2]], dtype=uint8)
    >>> gs.segment(image, "otsu", crop=np.s_[:, :4], foreground="dark").labels
    array([[1, 1, 0, 0, 0, 0]], dtype=uint8)
    """
    chosen = find_method(method)
    settings = chosen.resolve(settings)
    if foreground not in (None, "bright", "dark"):
        raise SettingError(f"foreground must be 'bright' or 'dark', not {foreground!r}")
    foreground = foreground or chosen.foreground
    with ThreadLimit(threads):
        vector = bool(settings.get("vector"))
        selection = select(image, mask=mask, crop=crop, channel=channel, axes=axes, vector=vector)
        verdict = None
        if shared:
            verdict = decide(
                require_global(chosen, settings), Pooled.of(list(selection.planes())), settings
            )
        window = selection.window and [
            (part.start, part.stop) for part in selection.window.values()
        ]
        given = {"crop": window, "channel": channel, "axes": axes, "shared": shared or None}
        params = {**settings, "foreground": foreground}
        params |= {name: value for name, value in given.items() if value is not None}
        planes: list[PlaneResult] = []

        def labelled() -> Iterator[Array]:
            for index in selection.indices():
                own = for_plane(settings, selection, index)
                outcome = _label(
                    chosen, selection, selection.plane(index), own, foreground, verdict
                )
                resolved = params | outcome.params
                resolved["foreground"] = resolved["foreground"] or "bright"
                planes.append(
                    PlaneResult(index, tuple(outcome.thresholds), resolved, outcome.details)
                )
                yield cast(Array, outcome.labels)

        labels = selection.assemble(labelled())
    if all(plane.details["status"] == _EMPTY_PLANE for plane in planes):
        raise NoValidPixelError
    return _result(labels, chosen, params, planes, selection)


def _label(
    method: Method,
    selection: Selection,
    plane: Plane,
    settings: dict[str, Any],
    foreground: Foreground | None,
    verdict: Verdict | None,
) -> Outcome:
    """Label one plane. One with no valid pixel stays empty, so that the rest of a stack is done."""
    outcome, valid, name = None, 0, method.name
    if isinstance(method, GlobalMethod) and method.on_vectors and settings["vector"]:
        method = method.on_vectors
    if isinstance(method, ImageMethod) and method.whole_image and is_lazy(plane.data):
        raise NotChunkableError(
            f"{name} needs the whole image at once and cannot work in chunks; "
            "if the image fits in memory, pass np.asarray(image)"
        )
    with suppress(NoValidPixelError):
        if isinstance(method, GlobalMethod):
            own = verdict or decide(method, plane, settings)
            valid = plane.valid_pixels()
            outcome = apply_verdict(own, plane, foreground or "bright")
        else:
            plane = plane.by_rows()
            valid = plane.valid_pixels()
            outcome = apply_method(cast(ImageMethod, method), plane, settings, foreground)
    outcome = outcome or Outcome(plane.classify(()).data, {"status": _EMPTY_PLANE})
    size = math.prod(selection.shape) // math.prod(selection.stack_shape)
    outcome.details = {"status": "ok", **outcome.details, "excluded_pixels": size - valid}
    if selection.window and "memberships" in outcome.details:
        margins = [(0, 0), *selection.margins]
        outcome.details["memberships"] = np.pad(outcome.details["memberships"], margins)
    return outcome


def _result(
    labels: Array,
    method: Method,
    params: dict[str, Any],
    planes: list[PlaneResult],
    selection: Selection,
) -> Segmentation:
    first = planes[0]
    agreed = {
        name: value
        for name, value in first.params.items()
        if all(np.array_equal(plane.params.get(name), value) for plane in planes[1:])  # type: ignore[arg-type]
    }
    same = all(plane.thresholds == first.thresholds for plane in planes)
    statuses = "; ".join(dict.fromkeys(plane.details["status"] for plane in planes))
    two_classes = params.get("classes", 2) == 2 and len(first.thresholds) <= 1
    return Segmentation(
        labels,
        method.name,
        first.thresholds if same else (),
        params | agreed,
        first.details if len(planes) == 1 else {"status": statuses},
        tuple(planes),
        two_classes and not (isinstance(method, ImageMethod) and method.partitions),
        selection,
    )
