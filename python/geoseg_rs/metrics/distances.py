"""Metrics of how far apart the boundaries are, in the unit of the spacing."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.errors import NotChunkableError, NoValidPixelError
from geoseg_rs.metrics.metric import public
from geoseg_rs.metrics.pair import NOTHING_TO_SCORE, Pair, mean
from geoseg_rs.threads import side_by_side

Slices = tuple[slice, ...]
Outline = Callable[[Array, Array | None], Array]


@public
def boundary_displacement_error(pair: Pair) -> float:
    """The mean distance from each boundary to the other, averaged over both ways. 0 is best.

    A pixel is on a boundary when its two neighbours along an axis differ. It stands in for a
    neighbour that is outside the frame or the mask. A side with no such pixel has the rim of the
    scored area as its boundary.

    Examples
    --------
    >>> gs.metrics.boundary_displacement_error([[0, 0, 0, 1, 1, 1]], [[0, 0, 0, 0, 1, 1]])
    0.5
    """
    return mean([float(way.mean()) for way in _distances(pair, _boundary)])


@public
def hausdorff_95(pair: Pair) -> float:
    """The 95th percentile of the distances from one surface to the other, the worse way. 0 is best.

    The surface is the foreground (``> 0``) that shares a face with the background or the frame;
    the edge of a mask is none. Two empty masks give 0, and one gives inf.

    Examples
    --------
    >>> gs.metrics.hausdorff_95([[1, 0, 0, 0]], [[0, 0, 0, 1]], spacing=0.5)
    1.5
    """
    return max(map(_percentile_95, _distances(pair, _surface)))


def _percentile_95(distances: Array) -> float:
    if not distances.size:
        return 0.0
    place = 0.95 * (distances.size - 1)
    ranks = [math.floor(place), math.ceil(place)]
    low, high = np.partition(distances, ranks)[ranks].tolist()
    return float(high if high == math.inf else low + (high - low) * (place - ranks[0]))


def _distances(pair: Pair, outline: Outline) -> list[Array]:
    """Return the distances from the prediction's outline to the truth's and back, in all planes."""
    if pair.is_chunked:
        raise NotChunkableError(
            "distances between boundaries need the whole image at once; "
            "if it fits in memory, pass NumPy arrays"
        )
    ways = []
    for prediction, truth in pair.planes():
        known = [side.valid for side in (prediction, truth) if side.valid is not None]
        valid = known[0] & known[-1] if known else None
        if valid is None or valid.any():
            ways.append(_both_ways(outline, [prediction.pixels, truth.pixels], valid, pair.spacing))
    if not ways:
        raise NoValidPixelError(NOTHING_TO_SCORE)
    return [np.concatenate(parts) for parts in zip(*ways, strict=True)]


def _both_ways(
    outline: Outline, sides: list[Array], valid: Array | None, spacing: tuple[float, ...]
) -> list[Array]:
    pixels = sides[0].size // 4
    outlines = side_by_side(lambda side: outline(side, valid), sides, pixels)
    return side_by_side(
        lambda way: nearest(way[0], way[1], spacing), [outlines, outlines[::-1]], pixels
    )


def nearest(start: Array, end: Array, spacing: tuple[float, ...]) -> Array:
    """Return the distance from each true pixel of ``start`` to the nearest of ``end``."""
    if start.ndim == 2:
        start, end, spacing = start[:, None], end[:, None], (spacing[0], 1.0, spacing[1])
    return _core.nearest_distances(start.view(np.uint8), end.view(np.uint8), spacing)


def _boundary(labels: Array, valid: Array | None) -> Array:
    found = np.zeros(labels.shape, bool)
    for here, after in _neighbours(labels):
        step = labels[here] != labels[after]
        if valid is not None:
            step &= valid[here] & valid[after]
        differs = np.zeros(labels.shape, bool)
        differs[here] = step
        differs[after] |= step
        # Between two steps, the neighbours may be alike again.
        again = step[here] & step[after]
        if again.any():
            again &= labels[here][here] == labels[after][after]
            differs[after][here] &= ~again
        found |= differs
    return found if found.any() else _rim(np.ones_like(found) if valid is None else valid)


def _surface(labels: Array, valid: Array | None) -> Array:
    inside = labels > 0
    if valid is None:
        return _rim(inside)
    found = _rim(inside | ~valid) & valid
    return found if found.any() else _rim(inside & valid)


def _rim(area: Array) -> Array:
    """Return the pixels of an area that share a face with the rest, or with the frame."""
    core = area.copy()
    for here, after in _neighbours(area):
        core[here] &= area[after]
        core[after] &= area[here]
        core.swapaxes(0, len(here) - 1)[[0, -1]] = False
    return area & ~core


def _neighbours(array: Array) -> Iterator[tuple[Slices, Slices]]:
    """Yield for each axis the index of all pixels but the last, and of all but the first."""
    one_slice = array.ndim == 3 and len(array) == 1
    for axis in range(one_slice, array.ndim):
        before = (slice(None),) * axis
        yield (*before, slice(None, -1)), (*before, slice(1, None))
