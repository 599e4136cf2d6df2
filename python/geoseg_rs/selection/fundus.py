"""The round field of view of a fundus photograph, without its dark border."""

from functools import reduce
from itertools import product

import numpy as np

from geoseg_rs.arrays import Array
from geoseg_rs.errors import NoValidPixelError
from geoseg_rs.image import ImageLike
from geoseg_rs.pieces import pieces
from geoseg_rs.selection.exclusion import MaskLike
from geoseg_rs.selection.plane import Plane
from geoseg_rs.selection.select import select
from geoseg_rs.threads import ThreadLimit

_CUT = 1 / 6
"""The rim of a retina is often dim, so the cut lies only this far from the border to the middle."""
_CORNER = 32
"""A corner is one part in this many of each side."""
_LEAST_FIELD = 1 / 4
_LEAST_SOLIDITY = 0.9


def fundus_mask(
    image: ImageLike, *, mask: MaskLike = None, axes: str | None = None, threads: int | None = None
) -> Array:
    """Return the field of view of a fundus photograph.

    The field is the largest region that is brighter than the corners, with its holes and dents
    filled. An image with no flat, dark border round one solid field is kept whole.
    ``mask="fundus"`` applies this mask in any call.

    Parameters
    ----------
    image, mask, axes, threads
        As for `segment`. Each slice of a volume has its own field.

    Returns
    -------
    ndarray of bool
        The image's shape less its colour axis. Excluded pixels are False.

    Examples
    --------
    >>> y, x = np.mgrid[-50:50, -50:50]
    >>> disc = np.hypot(y, x) < 45
    >>> np.array_equal(gs.fundus_mask(np.where(disc, 120 + x, 3)), disc)
    True
    """
    with ThreadLimit(threads):
        selection = select(image, mask=mask, axes=axes)
        fields = selection.assemble(map(field_of_view, selection.planes()))
    if not fields.any():
        raise NoValidPixelError
    return fields


def field_of_view(plane: Plane) -> Array:
    """Return the valid pixels of a plane that are not in its border."""
    # The brightest channel, as a rule red, stays furthest above the border.
    light = reduce(np.maximum, (channel.pixels for channel in plane.channels or [plane]))
    valid = np.ones(plane.shape, bool) if plane.valid is None else plane.valid
    if light.ndim == 2:
        return _field(light, valid)
    return np.stack([_field(*pair) for pair in zip(light, valid, strict=True)])


def _field(light: Array, valid: Array) -> Array:
    ends = [(slice(n // _CORNER + 1), slice(n - n // _CORNER - 1, n)) for n in light.shape]
    corners = sorted(_median(light[corner][valid[corner]]) for corner in product(*ends))
    centre = tuple(slice(n // 4, n - n // 4, n // 128 + 1) for n in light.shape)
    # The second darkest corner: the others may hold a label, or the field itself.
    border, middle = corners[1], _median(light[centre][valid[centre]])
    if not border < middle < np.inf:
        return valid
    rise = _CUT * middle - _CUT * border
    bright = (light > np.float64(border + rise)) & valid
    # Excluded pixels join regions, so that a strip of them does not cut the field in two.
    regions, sizes = pieces(bright | ~valid, diagonal=False)
    if len(sizes) > 2:
        bright &= regions == np.bincount(regions[bright]).argmax()
    field = _spanned(bright) & valid
    area, outside = np.count_nonzero(field), light[valid & ~field]
    solid = area >= _LEAST_FIELD * valid.sum() and bright.sum() >= _LEAST_SOLIDITY * area
    # Mere vignetting climbs steadily from the corners to the cut, but a border stays level.
    some = outside[:: len(outside) // 10_000 + 1].astype(float)
    level = _median(abs(some - border)) < rise / 4
    return field if solid and level else valid


def _median(values: Array) -> float:
    return float(np.median(values.astype(float))) if values.size else np.inf


def _spanned(region: Array) -> Array:
    """Fill each row, and then each column, from the region's first pixel to its last."""
    for _ in range(2):
        at = np.arange(region.shape[1], dtype=np.int32)
        first = np.where(region.any(axis=1), region.argmax(axis=1), len(at)).astype(np.int32)
        last = at[-1 - region[:, ::-1].argmax(axis=1)]
        region = ((first[:, None] <= at) & (at <= last[:, None])).T
    return region
