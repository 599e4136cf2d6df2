"""What the methods that partition an image into regions share."""

import math

import numpy as np

from geoseg_rs.arrays import Array
from geoseg_rs.errors import MethodError
from geoseg_rs.selection.plane import Plane
from geoseg_rs.summaries.bins import Bins, bins_for
from geoseg_rs.summaries.levels import Histogram

_MOST_PIXELS = 2 * 10**9
"""The kernels number pixels, and a border round them, in 31 bits."""


def blank_labels(plane: Plane) -> Array:
    """Return labels of 0 for a plane; raise if it is chunked or too large to partition."""
    shape = plane.pixels.shape
    if math.prod(length + 2 for length in shape if length > 1) > _MOST_PIXELS:
        raise MethodError(
            f"image has shape {shape}; regions are found in at most {_MOST_PIXELS:,} pixels"
        )
    return np.zeros(shape, np.uint32)


def bins_of(plane: Plane) -> Bins:
    """Return ``plane.bins``, without counting the levels where the range settles them."""
    bins = bins_for(plane.extent())
    return bins if bins.exact else plane.bins


def deviation(histogram: Histogram) -> float:
    """Return the standard deviation, in levels."""
    levels, counts = histogram.levels, histogram.counts
    return math.sqrt(np.average((levels - np.average(levels, weights=counts)) ** 2, weights=counts))


def unmarked(name: str) -> MethodError:
    """Return the error for seeds or markers from which nothing can grow."""
    return MethodError(f"{name} marks no valid pixel; at least one must have a label above 0")
