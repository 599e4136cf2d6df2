"""Thresholds from the peaks and valleys of the histogram."""

import math
from typing import NamedTuple

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.errors import MethodError
from geoseg_rs.methods.thresholds.tally import Tally, without_ends
from geoseg_rs.registry.method import Decision, global_method
from geoseg_rs.summaries.levels import Histogram

_MOST_PASSES = 10_000
_STEADY_PEAK = 1000
"""A count of this size is known to about 3%."""
_STANDARD_ERRORS = 2
"""A shallower valley may be chance."""
_STRAY_SHARE = 1000
"""At most one pixel in this many, at each end, is a stray."""
_FEW_PIXELS = 256
"""No valley among fewer pixels could be told from chance, so any is taken."""


@global_method
def triangle(histogram: Histogram) -> int:
    """The knee of the histogram's longer tail, for few objects on an even background.

    A line runs from the top of the peak to the far end of that tail, and the threshold is the level
    whose count lies furthest below it. With more than 256 levels, neighbours are joined while the
    peak holds under 1,000 pixels or empty levels lie between full ones, and are then smoothed;
    scikit-image takes such a gap for the knee. From Zack, Rogers and Latt, *Automatic measurement
    of sister chromatid exchange frequency* (1977).

    Examples
    --------
    >>> gs.threshold(np.repeat([1, 2, 3, 4, 5, 6, 7], [20, 90, 30, 4, 3, 2, 1]), "triangle")
    4
    """
    steps = Tally.of(histogram)
    tally = steps.merged(until=_has_an_outline)
    counts, last = tally.counts, len(tally.counts) - 1
    if len(counts) < len(steps.counts):
        # Of an uneven comb, some bins catch one tooth and some two.
        counts = np.convolve(counts, [1, 2, 3, 2, 1], "same")
    peak = int(counts.argmax())
    bright_tail = peak < last - peak
    tail = counts[:peak:-1] if bright_tail else counts[:peak]
    knee = int(np.argmax(float(counts[peak]) * np.arange(len(tail)) - float(len(tail)) * tail))
    return tally.split(last - knee if bright_tail else knee)


@global_method
def minimum(histogram: Histogram) -> Decision:
    """The bottom of the valley, once the histogram has been smoothed until it has two peaks.

    Each pass is a running mean of three levels; more than 256 levels are first joined into at most
    that many. As in scikit-image, the ends are mirrored and the last level is no peak. If that
    level is the fullest, or no valley is found, the ends are treated as in ``intermodes``.

    A valley must be two standard errors deep; scikit-image also returns a chance dip in a tail.
    If there is none, the darkest and brightest 0.1% of the pixels are left out, and if there is
    still none, it raises `MethodError`. From Prewitt and Mendelsohn, *The analysis of cell images*
    (1966).

    Examples
    --------
    >>> gs.threshold(np.repeat(range(9), [9, 30, 9, 3, 1, 2, 8, 20, 8]), "minimum")
    4
    """
    tally = Tally.of(histogram).merged()
    saturated = tally.counts[-1] == tally.counts.max()
    found = None if saturated else _two_peaks(tally.counts, mirrored=True)
    found = found or _require_two_peaks(tally.counts, "minimum")
    return found.decision(histogram, tally, found.valley)


@global_method
def intermodes(histogram: Histogram) -> Decision:
    """Halfway between the peaks, once the histogram has been smoothed until it has two.

    The smoothing and the errors are those of ``minimum``, but with nothing beyond the darkest and
    the brightest pixel, so either can be a peak. SimpleITK smooths over all 256 levels of a byte,
    which can move a peak that lies near an end. From Prewitt and Mendelsohn, *The analysis of
    cell images* (1966).

    Examples
    --------
    >>> gs.threshold(np.repeat(range(9), [9, 30, 9, 3, 1, 2, 8, 20, 8]), "intermodes")
    4
    """
    tally = Tally.of(histogram).merged()
    found = _require_two_peaks(tally.counts, "intermodes")
    return found.decision(histogram, tally, sum(found.peaks) // 2)


class _TwoPeaks(NamedTuple):
    peaks: list[int]
    valley: int
    passes: int

    def decision(self, histogram: Histogram, tally: Tally, place: int) -> Decision:
        peaks = tuple(histogram.bins.value(int(tally.tops[peak])) for peak in self.peaks)
        return Decision([tally.split(place)], {"peaks": peaks, "iterations": self.passes})


def _two_peaks(counts: Array, mirrored: bool) -> _TwoPeaks | None:
    heights, peaks, passes = _core.smooth_to_two_peaks(counts, mirrored, _MOST_PASSES)
    if len(peaks) != 2:
        return None
    valley = peaks[0] + int(heights[peaks[0] : peaks[1]].argmin())
    lower_peak, bottom = heights[peaks].min(), heights[valley]
    # The passes add up to a Gaussian of variance 2·passes/3, which averages this many counts.
    averaged = math.sqrt(4 * math.pi * 2 * passes / 3)
    chance = _STANDARD_ERRORS * math.sqrt((lower_peak + bottom) / averaged)
    real = lower_peak - bottom > chance or counts.sum() < _FEW_PIXELS
    return _TwoPeaks(peaks, valley, passes) if real else None


def _require_two_peaks(counts: Array, name: str) -> _TwoPeaks:
    body = without_ends(counts, counts.sum() // _STRAY_SHARE)
    # A few stray pixels can outlast a real peak, and leave a valley that is only chance.
    if found := _two_peaks(counts, mirrored=False) or _two_peaks(body, mirrored=False):
        return found
    raise MethodError(
        f"{name} needs a histogram with two peaks, and smoothing this one does not leave two; "
        "triangle suits one peak with a tail"
    )


def _has_an_outline(counts: Array) -> bool:
    peak = counts.max()
    full, empty = counts > peak // 20, counts == 0
    return bool(peak >= _STEADY_PEAK and not (full[1:] & empty[:-1] | full[:-1] & empty[1:]).any())
