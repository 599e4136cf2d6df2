"""How values map to the levels that methods work on."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from geoseg_rs.arrays import Array

MAX_LEVELS = 65_536
_OUTLIER_SHARE = 1000
"""At most one pixel in this many, at each end, can be an outlier."""
_FEWEST_WITH_OUTLIERS = 32
_SQUEEZED = 128
"""The other pixels are squeezed when they span fewer levels than this."""
_NEAR = 4
"""A value within this many of their spans is no outlier."""


class Extent(NamedTuple):
    """The least and greatest valid value, the number of values, and whether all are whole."""

    low: float
    high: float
    pixels: int
    whole: bool

    def merge(self, other: Self) -> "Extent":
        """Return the extent of both sets of pixels."""
        if not (self.pixels and other.pixels):
            return self if self.pixels else other
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Extent(low, high, self.pixels + other.pixels, self.whole and other.whole)


class Bins(NamedTuple):
    """Level ``k`` holds the values from ``origin + k * width`` up to the next level.

    The first and the last level also hold all values beyond them.

    Examples
    --------
    >>> gs.histogram(np.array([[7, 9, 9]])).bins
    Bins(origin=7, width=1.0, size=3)
    """

    origin: float
    width: float
    size: int

    @property
    def exact(self) -> bool:
        """Whether each level is one whole number."""
        return self.width == 1 and isinstance(self.origin, int)

    def value(self, level: Any) -> Any:
        """Return the pixel value at the middle of a level, or of an array of levels."""
        return self.origin + (level + (0 if self.exact else 0.5)) * self.width

    def upper_edge(self, level: int) -> float:
        """Return the greatest number that falls in ``level`` or below it."""
        if self.exact:
            return self.origin + level
        whole = isinstance(self.origin, int)
        low, high = ((level + side) * self.width for side in (0, 2))
        low, high = (
            self.origin + (math.floor(end) if whole else end) for end in (low, high + whole)
        )
        # Search with the kernel's own arithmetic, so that no pixel is rounded to the wrong side.
        while low < (middle := (low + high) // 2 if whole else low / 2 + high / 2) < high:
            if (middle - self.origin) * (1 / self.width) < level + 1:
                low = middle
            else:
                high = middle
        return low


NATIVE_BINS: dict[np.dtype[Any], Bins] = {
    np.dtype(kind): Bins(int(np.iinfo(kind).min), 1.0, 2 ** np.iinfo(kind).bits)
    for kind in (np.uint8, np.int8, np.uint16, np.int16)
}
"""These dtypes need no range pass."""


def bins_for(extent: Extent) -> Bins:
    """Return one level for each whole number if they fit, and else equal bins."""
    low, high = extent.low, extent.high
    if extent.whole and high - low < MAX_LEVELS and abs(low) < 2**64:
        return Bins(int(low), 1.0, int(high - low) + 1)
    if low == high:
        return Bins(low, 1.0, 1)
    width = (high - low) / MAX_LEVELS if high - low < math.inf else (high / 2 - low / 2) / 32_768
    return Bins(low, max(width, 1e-308), MAX_LEVELS)


def range_without_outliers(bins: Bins, counts: Array) -> tuple[float, float] | None:
    """Return a range ``(above, up_to]`` for all but a few pixels, if those squeeze the rest."""
    running = np.cumsum(counts)
    pixels = int(running[-1])
    if pixels < _FEWEST_WITH_OUTLIERS:
        return None
    few = max(1, pixels // _OUTLIER_SHARE)
    first, last = np.searchsorted(running, [few + 1, pixels - few]).tolist()
    span = last - first + 1
    if span >= _SQUEEZED:
        return None
    first, last = first - 1 - _NEAR * span, last + _NEAR * span
    above = bins.upper_edge(first) if first >= 0 else -math.inf
    return above, bins.upper_edge(last) if last < bins.size - 1 else math.inf
