"""Region growing, and split and merge."""

import math
from typing import Annotated, Literal, TypeAlias

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.methods.regions.partition import bins_of, blank_labels, deviation, unmarked
from geoseg_rs.registry.method import Outcome, image_method
from geoseg_rs.registry.settings import Setting
from geoseg_rs.selection.plane import Plane

Criterion: TypeAlias = Literal["mean", "range", "seed"]
Seeds = Annotated[np.ndarray | None, Setting("Where regions start; by default, everywhere.")]
Tolerance = Annotated[
    float | None, Setting("How far the grey values of a region may differ.", minimum=0)
]
Block = Annotated[int, Setting("The side of the first blocks.", minimum=1, maximum=65_536)]
Smallest = Annotated[int, Setting("The shortest side that a split makes.", 1, 65_536)]

_NOISE_SAMPLE = 65_536
_NOISES = 4
"""A region tolerates this many deviations of the noise, on either side."""
_MEDIAN_STEP = 0.9539
"""The median difference between two draws of normal noise, in deviations."""


@image_method(partitions=True, whole_image=True)
def region_growing(
    plane: Plane,
    *,
    seeds: Seeds = None,
    criterion: Annotated[Criterion, Setting("What the tolerance limits.")] = "mean",
    tolerance: Tolerance = None,
) -> Outcome:
    """Region growing: each region takes in the neighbours that resemble it.

    A pixel that shares a face with a region joins it if

    - ``"mean"``: it is within ``tolerance`` of the region's mean, which is renewed after each run
      of pixels along a row;
    - ``"range"``: the region's maximum less its minimum stays within ``tolerance``;
    - ``"seed"``: it is within ``tolerance`` of the seed's mean, as in scikit-image's ``flood`` and
      OpenCV's ``floodFill`` with a fixed range.

    Regions grow one after another, the lowest label first, and pixels that none takes are 0.
    Without ``seeds`` the whole image is divided: each 2×2 block that is still free, and whose range
    is within ``tolerance``, is a seed in turn, and then each pixel that is left.

    The default tolerance is four deviations of the noise or half a deviation of the image,
    whichever is more. It is doubled for ``"range"``, and never passes half of the image's range.

    Examples
    --------
    >>> image = np.array([[10, 12, 11, 50, 52, 11]])
    >>> gs.segment(image, "region_growing", seeds=[(0, 0)], tolerance=5).labels
    array([[1, 1, 1, 0, 0, 0]], dtype=uint8)
    >>> gs.segment(image, "region_growing", tolerance=5).labels
    array([[1, 1, 1, 2, 2, 3]], dtype=uint32)
    """
    bins = bins_of(plane)
    # These dtypes differ from their levels by a constant, which growing does not notice.
    levels = plane if plane.pixels.dtype in (np.uint8, np.uint16) else plane.levels(bins)
    if tolerance is None:
        tolerance = _default_tolerance(plane, levels.pixels, criterion) * bins.width
    labels = grow(levels, seeds, criterion, tolerance / bins.width)
    return Outcome(labels, params={"tolerance": tolerance})


@image_method(partitions=True, whole_image=True)
def split_merge(
    plane: Plane, *, tolerance: Tolerance = None, block: Block = 16, smallest: Smallest = 1
) -> Outcome:
    """Split and merge: uneven blocks are quartered, and neighbours that go together are joined.

    A block is split while its maximum less its minimum exceeds ``tolerance``, unless that would
    make a side shorter than ``smallest``. Blocks that share a face are then merged, the most alike
    first, until no two regions have a joint range within ``tolerance``. A block that holds an
    excluded pixel is always split. The default tolerance is that of `region_growing` by range.

    Examples
    --------
    >>> gs.segment(np.array([[10, 12, 11, 50], [11, 10, 52, 51]]), "split_merge").labels
    array([[1, 1, 1, 2],
           [1, 1, 2, 2]], dtype=uint32)
    """
    labels, bins = blank_labels(plane), bins_of(plane)
    levels = plane.levels(bins).pixels
    if tolerance is None:
        tolerance = _default_tolerance(plane, levels, "range") * bins.width
    valid = np.ones(plane.shape, bool) if plane.valid is None else np.ascontiguousarray(plane.valid)
    _core.split_merge(levels, valid.view(np.uint8), tolerance / bins.width, block, smallest, labels)
    return Outcome(labels, params={"tolerance": tolerance})


def grow(
    levels: Plane, seeds: Array | None = None, criterion: Criterion = "seed", tolerance: float = 0
) -> Array:
    """Grow regions in a plane of uint8 or uint16. By default they are its areas of one value."""
    labels, pixels = blank_labels(levels), np.ascontiguousarray(levels.pixels)
    taken = np.zeros(levels.shape, np.uint8)
    if levels.valid is not None:
        np.logical_not(levels.valid, out=taken.view(bool))
    seeds = None if seeds is None else np.ascontiguousarray(seeds, np.uint32)
    highest = _core.grow(pixels, taken, seeds, criterion, tolerance, labels)
    if seeds is not None and not highest:
        raise unmarked("seeds")
    if seeds is None or highest > np.iinfo(np.uint8).max:
        return labels
    return taken if levels.valid is None else taken * levels.valid


def _default_tolerance(plane: Plane, levels: Array, criterion: Criterion) -> float:
    histogram = plane.histogram()
    one_side = max(_NOISES * _noise(plane, levels), deviation(histogram) / 2)
    return min(one_side * (2 if criterion == "range" else 1), (histogram.bins.size - 1) / 2)


def _noise(plane: Plane, levels: Array) -> float:
    """Return the deviation of the noise, from the steps along a sample of the rows."""
    rows = np.s_[:: math.ceil(plane.valid_pixels() / _NOISE_SAMPLE)]
    steps = np.abs(np.diff(levels.reshape(-1, plane.shape[-1])[rows].astype(np.int32)))
    if plane.valid is not None:
        valid = plane.valid.reshape(-1, plane.shape[-1])[rows]
        steps = steps[valid[:, 1:] & valid[:, :-1]]
    return float(np.median(steps)) / _MEDIAN_STEP if steps.size else 0.0
