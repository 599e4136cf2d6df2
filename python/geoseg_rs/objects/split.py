"""Splitting objects that touch."""

import math
from dataclasses import replace

import numpy as np

from geoseg_rs import filters
from geoseg_rs.arrays import Array
from geoseg_rs.image import ImageLike
from geoseg_rs.methods.regions.watershed import deep_minima, flood
from geoseg_rs.metrics.distances import nearest
from geoseg_rs.metrics.pair import Spacing
from geoseg_rs.objects.clean import fill_holes
from geoseg_rs.objects.labelled import (
    SPECK,
    Numbered,
    Objects,
    labelled,
    require_number,
    typical_size,
)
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
    larger than a speck count as outline, so fill those that are not gaps between objects.

    Parameters
    ----------
    objects : Segmentation, Image or ndarray
        A mask, or a label for each object.
    depth : float, optional
        Cut where a neck's radius is less than that of the lobes on both sides by this share of the
        object's radius. Raise it if single objects are cut.
    keep_specks : bool, optional
        Number every piece of a mask. By default a speck is not counted, and becomes 0: a piece
        under a fiftieth of the typical object and, unless there are ten such objects, under 16
        pixels. Given labels all stay.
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
            keep = keep_specks or given.numbered
            part, specks = _split(given.objects(labels), valid, steps, depth, keep)
            parts.append(part)
            dropped += specks
    result = given.result(objects, parts)
    if isinstance(result, Segmentation):
        counts = {"objects": sum(int(part.max()) for part in parts), "specks": dropped}
        return replace(result, is_mask=False, details=result.details | counts)
    return result


def _split(
    found: Numbered, valid: Array, steps: tuple[float, ...], depth: float, keep_specks: bool
) -> tuple[Array, int]:
    """Return the labels of one plane, and the number of specks that they leave out."""
    from scipy import ndimage

    numbers, sizes, _ = found
    inside, boxes = numbers > 0, ndimage.find_objects(numbers)
    lobes, counts = np.zeros(numbers.shape, np.uint32), (sizes > 0).astype(np.intp)
    large = np.flatnonzero(sizes >= _FEWEST_PIXELS)
    two_objects = 2 * np.median(sizes[large]) if len(large) >= _FEWEST_OF_A_KIND else 0

    def cut(chosen: Array, known: Array) -> None:
        for number in chosen:
            box = boxes[number - 1]
            own = numbers[box] == number
            # An object too small to be two of its kind needs a clearer neck.
            doubt = min(max(two_objects / sizes[number], 1), 2)
            parts = _lobes(own, known[box], steps, depth, doubt)
            lobes[box][own], counts[number] = parts, np.max(parts) + 1

    def labels() -> Array:
        firsts = (np.cumsum(counts) - counts + 1).astype(np.uint32)
        return np.where(counts[numbers[inside]] > 0, firsts[numbers[inside]] + lobes[inside], 0)

    cut(large, valid)
    # Only now are sizes those of objects, and not of clumps.
    speck = _speck_size(np.bincount(labels(), minlength=1))
    pinholes = fill_holes(inside, max_area=speck, axes="ZYX"[-inside.ndim :]) & ~inside
    cut(np.intersect1d(numbers[..., :-1][pinholes[..., 1:]], large), valid & ~pinholes)
    specks = (sizes > 0) & (sizes < (0 if keep_specks else speck))
    counts[specks] = 0
    lobes[inside] = labels()
    return lobes, int(np.count_nonzero(specks))


def _speck_size(sizes: Array) -> float:
    """Return the size below which a piece or a hole is noise. A few large objects do not set it."""
    typical = typical_size(sizes)
    many = np.count_nonzero(2 * sizes >= typical) >= _FEWEST_OF_A_KIND
    return min(SPECK * typical, math.inf if many else _FEWEST_PIXELS)


def _lobes(
    own: Array, valid: Array, steps: tuple[float, ...], depth: float, doubt: float
) -> Array | int:
    """Return the lobe of each of an object's pixels, from 0, or just 0 if it has one lobe."""
    # An object in one slice has no outline above or below.
    shape = [length + 2 * (length > 1) for length in own.shape]
    box = tuple(slice(1, -1) if length > 1 else slice(None) for length in own.shape)
    solid = np.zeros(shape, bool)
    # What lies under excluded pixels is not known, so they make no outline.
    solid[box] = own | ~valid
    distance = np.zeros(shape, np.float32)
    distance[solid] = nearest(solid, ~solid, steps)
    radius = float(distance[box][own].max())
    smooth = filters.gaussian(Plane(distance, None, steps), max(_SMOOTHING * radius, 1))[box]
    scale = _LEVELS / radius
    relief = Plane((_LEVELS - smooth * scale).clip(0, _LEVELS).astype(np.uint16))
    markers = deep_minima(relief, scale * doubt * max(depth * radius, _JAGGEDNESS))
    if markers.max() < 2:
        return 0
    return np.unique(flood(relief, markers)[own], return_inverse=True)[1]
