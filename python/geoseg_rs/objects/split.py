"""Splitting objects that touch."""

import math
from dataclasses import replace

import numpy as np

from geoseg_rs import filters
from geoseg_rs.arrays import Array
from geoseg_rs.image import ImageLike
from geoseg_rs.methods.regions.watershed import deep_minima, flood
from geoseg_rs.metrics.distances import _nearest
from geoseg_rs.metrics.pair import Spacing
from geoseg_rs.objects.labelled import Numbered, Objects, labelled, require_number
from geoseg_rs.segmentation import Segmentation
from geoseg_rs.selection.plane import Plane
from geoseg_rs.threads import ThreadLimit

_SMOOTHING = 1 / 8
"""The sigma that evens out a ragged outline, in radii of the object."""
_JAGGEDNESS = math.sqrt(1 / 2)
"""The grid alone makes necks this deep, in pixels: half a diagonal."""
_FEWEST_PIXELS = 16
"""Fewer show no neck."""
_FEWEST_OF_A_KIND = 10
"""Fewer objects do not show what size is usual."""
_LEVELS = 1000
"""The steps of the relief, from the outline to the deepest point."""


def split_touching(
    objects: Objects,
    *,
    depth: float = 0.05,
    keep_specks: bool = False,
    spacing: Spacing = None,
    mask: ImageLike | None = None,
    axes: str | None = None,
    threads: int | None = None,
) -> Objects:
    """Cut objects at their necks, and number them all from 1 in each plane.

    This is a watershed of the distance to the outline, scaled to each object's own size. Holes
    count as outline, so fill those that are not gaps between objects.

    Parameters
    ----------
    objects : Segmentation, Image or ndarray
        A mask, or a label for each object.
    depth : float, optional
        Cut where a neck's radius is less than that of the lobes on both sides by this share of the
        object's radius. Raise it if single objects are cut.
    keep_specks : bool, optional
        Number every piece of a mask. By default, one that has both under 16 pixels and under a
        fiftieth of the typical object's is not counted, and becomes 0. Given labels all stay.
    spacing, mask, axes, threads
        As for `measure` and `segment`.

    Returns
    -------
    Segmentation, Image or ndarray
        The same kind as ``objects``, with uint32 labels. A segmentation has the counts in
        ``details["objects"]`` and ``details["specks"]``.

    Examples
    --------
    >>> y, x = np.mgrid[:30, :50]
    >>> pair = (np.hypot(y - 15, x - 16) < 10) | (np.hypot(y - 15, x - 33) < 10)
    >>> gs.split_touching(pair)[15, 22:28]
    array([1, 1, 1, 2, 2, 2], dtype=uint32)
    """
    require_number("depth", depth, 1)
    given = labelled(objects, spacing, mask, axes)
    steps = tuple(step / min(given.steps) for step in given.steps)
    parts, dropped = [], 0
    with ThreadLimit(threads):
        for labels, valid in given.planes():
            found = given.objects(labels)
            least = 1 if keep_specks or given.numbered else min(found.speck_size(), _FEWEST_PIXELS)
            kept = found.sizes >= max(least, 1)
            dropped += int(np.count_nonzero(~kept[1:]))
            parts.append(_split(found, kept, valid, steps, depth))
    result = given.result(objects, parts)
    if isinstance(result, Segmentation):
        counts = {"objects": sum(int(part.max()) for part in parts), "specks": dropped}
        return replace(result, is_mask=False, details=result.details | counts)
    return result


def _split(
    found: Numbered, kept: Array, valid: Array, steps: tuple[float, ...], depth: float
) -> Array:
    from scipy import ndimage

    numbers, sizes, _ = found
    lobes, counts = np.zeros(numbers.shape, np.uint32), kept.astype(np.intp)
    boxes, large = ndimage.find_objects(numbers), np.flatnonzero(sizes >= _FEWEST_PIXELS)
    two_objects = 2 * np.median(sizes[large]) if len(large) >= _FEWEST_OF_A_KIND else 0
    for number in large:
        box = boxes[number - 1]
        own = numbers[box] == number
        # An object too small to be two of its kind needs a clearer neck.
        doubt = min(max(two_objects / sizes[number], 1), 2)
        if (cut := _lobes(own, valid[box], steps, depth, doubt)) is not None:
            lobes[box][own], counts[number] = cut, cut.max() + 1
    firsts = (np.cumsum(counts) - counts + 1).astype(np.uint32) * kept
    inside = numbers > 0
    lobes[inside] += firsts[numbers[inside]]
    return lobes


def _lobes(
    own: Array, valid: Array, steps: tuple[float, ...], depth: float, doubt: float
) -> Array | None:
    """Return the lobe of each of an object's pixels, from 0, or None if it has just one."""
    # An object in one slice has no outline above or below.
    shape = [length + 2 * (length > 1) for length in own.shape]
    box = tuple(slice(1, -1) if length > 1 else slice(None) for length in own.shape)
    solid = np.zeros(shape, bool)
    # What lies under excluded pixels is not known, so they make no outline.
    solid[box] = own | ~valid
    distance = np.zeros(shape, np.float32)
    distance[solid] = _nearest(solid, ~solid, steps)
    radius = float(distance[box][own].max())
    smooth = filters.gaussian(Plane(distance, None, steps), max(_SMOOTHING * radius, 1))[box]
    scale = _LEVELS / radius
    relief = Plane((_LEVELS - smooth * scale).clip(0, _LEVELS).astype(np.uint16))
    markers = deep_minima(relief, scale * doubt * max(depth * radius, _JAGGEDNESS))
    if markers.max() < 2:
        return None
    return np.unique(flood(relief, markers)[own], return_inverse=True)[1]
