"""The size of the gradient."""

from contextlib import suppress
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.errors import NoValidPixelError, SettingError
from geoseg_rs.image import Image, ImageLike
from geoseg_rs.selection.exclusion import MaskLike
from geoseg_rs.selection.plane import Plane
from geoseg_rs.selection.select import select
from geoseg_rs.threads import ThreadLimit

Operator: TypeAlias = Literal["sobel", "prewitt", "roberts"]

_WEIGHTS = {
    "sobel": ((1, 1), (1, 2, 1)),
    "prewitt": ((1, 1), (1, 1, 1)),
    "roberts": ((0, 1), (0, 1, 1)),
}
"""Of the steps into and out of a pixel, and of the smoothing across them.

Roberts's cross, turned by 45°, has this form too, and so extends to volumes.
"""


def gradient(
    image: ImageLike,
    operator: Operator = "sobel",
    *,
    mask: MaskLike = None,
    channel: int | str | None = None,
    axes: str | None = None,
    threads: int | None = None,
) -> Image:
    """Return how steeply the grey value changes at each pixel.

    The unit is grey values per pixel, along the finest axis if the spacing differs, so a ramp of
    slope 1 gives 1 with every operator. In 2-D, scikit-image's ``sobel`` and ``prewitt`` are √2
    times this. At the frame, and beside an excluded pixel, a pixel stands in for its missing
    neighbour.

    Parameters
    ----------
    image
        As for `segment`.
    operator : {"sobel", "prewitt", "roberts"}, optional
        Roberts's looks at a pixel and those after it; the others look both ways.
    mask, channel, axes, threads
        As for `segment`.

    Returns
    -------
    Image
        Of float32, with NaN at excluded pixels.

    Examples
    --------
    >>> np.asarray(gs.gradient(np.array([[0, 0, 8, 8]])))
    array([[0., 4., 4., 0.]], dtype=float32)
    """
    if not isinstance(operator, str) or operator not in _WEIGHTS:
        raise SettingError(f"operator must be {' or '.join(map(repr, _WEIGHTS))}, not {operator!r}")
    with ThreadLimit(threads):
        selection = select(image, mask=mask, channel=channel, axes=axes)
        planes = (plane.by_rows() for plane in selection.planes())
        return selection.as_image(gradient_of(plane, operator).data for plane in planes)


def gradient_of(plane: Plane, operator: Operator = "sobel") -> Plane:
    """Return the `gradient` of a plane, which may be chunked."""
    origin: float = 0
    if plane.data.dtype in (np.int64, np.uint64):
        # A float cannot hold these, but it can hold their differences.
        with suppress(NoValidPixelError):
            origin = plane.extent().low
    each = partial(_block_gradient, operator=operator, origin=origin)
    return plane.map(each, reach=1, dtype=np.float32)


def _block_gradient(block: Plane, operator: Operator, origin: float) -> Array:
    steps, smoothing = _WEIGHTS[operator]
    lengths = (1, *block.shape)[-3:]
    gain = sum(steps) * sum(smoothing) ** (1 if lengths[0] == 1 else 2)
    scales = [1 / (gain * step) for step in (1, *block.spacing)[-3:]]
    out = np.empty(block.shape, np.float32)
    _core.gradient(block, origin, steps, smoothing, scales, out)
    return out
