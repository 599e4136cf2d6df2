"""Nugget, sill and range: how noisy an image is, how strong its objects are, and how large."""

import math
from typing import NamedTuple

import numpy as np

from geoseg_rs.arrays import Array
from geoseg_rs.summaries.transects import Transects

_GRAIN = 4
"""Noise may be correlated over this many pixels, as after compression or resampling."""
_NEAR = 8.5
"""Two ranges within this ratio belong to one kind of object."""
_STRONGER = 1.5
"""A farther range must be this much more marked to outrank a nearer one."""
_SOFT = 14
"""With edges, two octaves of lag add 6 to 9 times what the one before did; with light, more."""
_MISSED = 0.18
"""The trend may miss this share of the light, and twice as much under heavy noise."""
_EVEN = 0.05
"""A skewness below this is a tie, which bright objects win."""


class Structure(NamedTuple):
    """What the semivariogram says, in squared levels and in pixels.

    Attributes
    ----------
    nugget : float
        The variance of the noise.
    sill : float
        What objects add to it. Without objects, the most that anything else adds.
    range : int or None
        About the width of the objects, or None if there is only noise and smooth light.
    """

    nugget: float
    sill: float
    range: int | None


def structure_of(transects: Transects, step: float, lighting: float) -> Structure:
    """Read the structure from transects whose values are rounded to multiples of ``step``.

    ``lighting`` is the span of the trend that was taken from them. The semivariogram is that of
    second differences, which a slope of brightness does not enter.
    """
    lags, gamma, samples = _semivariogram(transects)
    if len(lags) < _GRAIN:
        return Structure(step**2 / 12, 0.0, None)
    # An edge adds at least in proportion to the lag, but noise is there in full from the start.
    white = min(gamma[0], gamma[0] - (gamma[1] - gamma[0]) / 3)
    grain = min(_GRAIN, 1 + transects.layout.length // 48)
    grainy = min(transects.spread(grain) ** 2, gamma[grain - 1])
    # Edges lift the median a little too, so only a clear excess shows that noise is correlated.
    nugget = float(max(grainy if grainy > 1.7 * white else white, step**2 / 12))
    rise = np.maximum(gamma - nugget, 0)
    real = rise > (0.05 + 8 / math.sqrt(samples)) * nugget
    light = _like_light(lags / transects.layout.length, rise, nugget, lighting)
    index = _levelling_off(lags, rise, real & ~light)
    if index is None:
        return Structure(nugget, float(rise.max()), None)
    return Structure(nugget, float(rise[index]), int(lags[index]))


def _semivariogram(transects: Transects) -> tuple[Array, Array, int]:
    """Return lags half an octave apart, their semivariances, and the samples at the first."""
    longest = transects.layout.length / 2.5
    found = []
    for lag in sorted({round(2 ** (half / 2)) for half in range(64) if 2 ** (half / 2) <= longest}):
        if (bends := transects.bends(lag)).size:
            found.append((lag, np.square(bends, out=bends).mean() / 6, bends.size))
    lags, gamma, samples = np.array(found, dtype=float).reshape(-1, 3).T
    return lags, gamma, int(samples.max(initial=0))


def _like_light(lags: Array, rise: Array, nugget: float, lighting: float) -> Array:
    """Tell where the rise could be light that the trend missed, or noise that follows the light.

    ``lags`` are shares of the image's length. Long ones weigh its middle more than its rim.
    """
    eighth, quarter = (np.interp(lags / part, lags, rise) for part in (8, 4))
    edgeless = rise - quarter > _SOFT * (quarter - eighth)
    missed = (_MISSED * lighting) ** 2
    in_noise = rise < np.minimum(nugget * lags, 4 * missed)
    return np.asarray((lags > 1 / 8) & ((edgeless & (rise < missed)) | in_noise))


def _levelling_off(lags: Array, rise: Array, allowed: Array) -> int | None:
    """Return where the curve first comes to grow more slowly than the root of the lag."""
    score = rise / np.sqrt(lags)
    beside = np.pad(score, 1)
    peaks = np.flatnonzero(allowed & (score >= beside[:-2]) & (score >= beside[2:])).tolist()
    # A curve that ends on a steep climb has not levelled off, so it is a last resort.
    if len(peaks) > 1 and peaks[-1] == len(lags) - 1 and rise[-1] > 2.5 * rise[-3]:
        peaks.pop()

    def outranks(far: int, near: int) -> bool:
        margin = 1 if lags[far] <= _NEAR * lags[near] else _STRONGER
        return bool(far > near and score[far] > margin * score[near])

    return next((at for at in peaks if not any(outranks(far, at) for far in peaks)), None)


def polarity(transects: Transects, scale: float) -> int:
    """Return 1 for bright objects and -1 for dark ones.

    Objects are the minority, so they form the longer tail about the mean of their surroundings.
    """
    if transects.layout.is_filled_by(scale):
        values = transects.values()
        deviations = values - values.mean() if values.size else values
    else:
        local = [_about_local_means(lines, math.ceil(8 * scale)) for lines in transects.lines]
        deviations = transects.with_lines(local).values()
    squares = deviations * deviations
    third, second = (float(power.sum(dtype=float)) for power in (squares * deviations, squares))
    return -1 if third * math.sqrt(squares.size) < -_EVEN * second**1.5 else 1


def _about_local_means(lines: Array, window: int) -> Array:
    edges = np.linspace(0, lines.shape[1], max(1, lines.shape[1] // window) + 1).astype(int)
    valid = ~np.isnan(lines)
    sums = np.add.reduceat(np.where(valid, lines, 0), edges[:-1], axis=1)
    counts = np.add.reduceat(valid, edges[:-1], axis=1, dtype=np.float32)
    return np.asarray(lines - np.repeat(sums / np.maximum(counts, 1), np.diff(edges), axis=1))
