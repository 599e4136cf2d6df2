"""A histogram made fit for criteria that read its shape, and the running sums that they share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from geoseg_rs.arrays import Array
from geoseg_rs.methods.thresholds.otsu import best_split
from geoseg_rs.registry.method import Decision
from geoseg_rs.summaries.levels import Histogram

FEW_BINS = 256
"""The methods were made for this many levels, so a histogram of no more is never changed."""
_FEWEST_TEETH = 8


class Tally(NamedTuple):
    """The counts from the darkest pixel to the brightest, in bins of one level or of several.

    ``tops`` has the last level of each bin, and ``levels`` is the size of the whole histogram.
    """

    counts: Array
    tops: Array
    levels: int

    @classmethod
    def trimmed(cls, histogram: Histogram) -> "Tally":
        """Return one bin for each level."""
        counts = histogram.counts
        occupied = counts > 0
        first, end = occupied.argmax(), len(counts) - occupied[::-1].argmax()
        return cls(np.ascontiguousarray(counts[first:end]), np.arange(first, end), len(counts))

    @classmethod
    def of(cls, histogram: Histogram) -> "Tally":
        """Return one bin for each step of the data.

        An 8-bit picture that was scaled to 16 bits or to floats fills only the teeth of a comb.
        One bin for each tooth gives it back its own histogram.
        """
        tally = cls.trimmed(histogram)
        if len(tally.counts) <= FEW_BINS:
            return tally
        teeth = np.flatnonzero(tally.counts > 0)
        gaps = np.diff(teeth)
        if len(teeth) < _FEWEST_TEETH or (least := gaps.min()) == 1:
            return tally
        places = np.append(0, np.rint(gaps / gaps[gaps <= least + 1].mean()).astype(int).cumsum())
        step = teeth[-1] / places[-1]
        # Scaling and binning may have moved a tooth by a level.
        if np.abs(teeth - places * step).max() > min(1, step / 8):
            return tally
        counts = np.zeros(places[-1] + 1, np.int64)
        tops = tally.tops[0] + (np.arange(len(counts)) * step).astype(int)
        counts[places], tops[places] = tally.counts[teeth], tally.tops[teeth]
        return cls(counts, tops, tally.levels)

    def merged(self, until: Callable[[Array], bool] = lambda _: False) -> "Tally":
        """Join bins in pairs, again and again, until the counts pass a test or are few."""
        counts, tops = self.counts, self.tops
        while len(counts) > FEW_BINS and not until(counts):
            if len(counts) % 2:
                counts, tops = np.append(counts, 0), np.append(tops, tops[-1])
            ends_early = (counts[::2] > 0) & (counts[1::2] == 0)
            counts, tops = counts[::2] + counts[1::2], np.where(ends_early, tops[::2], tops[1::2])
        return Tally(counts, tops, self.levels)

    def split(self, place: float) -> int:
        """Return the last level of the bin at ``place``, leaving neither class empty."""
        return int(self.tops[min(max(int(place), 0), len(self.tops) - 2)])

    def best(self, objective: Array, least: bool = False) -> Decision:
        """Pick the split with the greatest or the least objective, which has one for each bin."""
        by_level = np.full(self.levels - 1, np.nan)
        by_level[self.tops[0] : self.tops[-1]] = np.repeat(objective, np.diff(self.tops))
        best = best_split(-objective if least else objective)
        return Decision([self.split(best)], {"objective": by_level})

    def class_means(self) -> Array:
        """Return the mean bin of the dark and of the bright class at each split."""
        weighted = self.counts * np.arange(len(self.counts), dtype=float)
        return np.asarray(class_sums(weighted) / class_sums(self.counts))


def class_sums(values: Array) -> Array:
    """Return the sum of ``values`` over the dark and over the bright class at each split."""
    sums = np.empty((2, len(values) - 1), values.dtype)
    np.add.accumulate(values[:-1], out=sums[0])
    # Summed from its own end, a small class is not lost in the rounding of the total.
    np.add.accumulate(values[:0:-1], out=sums[1, ::-1])
    return sums


def without_ends(counts: Array, pixels: int) -> Array:
    """Return the counts less that many of the darkest pixels, and as many of the brightest."""
    running = counts.cumsum()
    return np.diff(running.clip(pixels, running[-1] - pixels), prepend=pixels)
