"""Thresholds from the moments and ranks of the histogram."""

import math
from typing import Annotated

import numpy as np

from geoseg_rs.arrays import Array
from geoseg_rs.methods.thresholds.otsu import best_split
from geoseg_rs.methods.thresholds.tally import Tally, class_sums, without_ends
from geoseg_rs.registry.method import Decision, global_method
from geoseg_rs.registry.settings import Setting
from geoseg_rs.summaries.levels import Histogram

Percent = Annotated[
    float, Setting("The share of the pixels in the dark class.", minimum=0, maximum=100)
]
Trim = Annotated[
    float, Setting("The percentage of pixels left out at each end.", minimum=0, maximum=49)
]
Deviations = Annotated[
    float,
    Setting("Standard deviations above the mean; negative for dark objects.", -1000, 1000),
]


@global_method
def mean(histogram: Histogram) -> int:
    """The mean grey value.

    Examples
    --------
    >>> gs.threshold(np.array([[1, 2, 3, 10, 11, 12]]), "mean")
    6
    """
    tally = Tally.trimmed(histogram)
    return tally.split(_mean(tally.counts))


@global_method
def percentile(histogram: Histogram, *, percent: Percent = 50) -> int:
    """The split that puts a given share of the pixels in the dark class.

    The pixels of one level stay together, so the share is the nearest that leaves neither class
    empty. From Doyle, *Operations useful for similarity-invariant pattern recognition* (1962).

    Examples
    --------
    >>> gs.threshold(np.arange(1, 11), "percentile", percent=80)
    8
    """
    return _nearest_share(Tally.trimmed(histogram), percent / 100)


@global_method
def isodata(histogram: Histogram) -> int:
    """The threshold that lies halfway between the means of the classes that it makes.

    Of several such thresholds it is the lowest, as in scikit-image. All are found at once, so there
    is no iteration. From Ridler and Calvard, *Picture thresholding using an iterative selection
    method* (1978).

    Examples
    --------
    >>> gs.threshold(np.array([[1, 2, 3, 10, 11, 12]]), "isodata")
    6
    """
    tally = Tally.trimmed(histogram)
    dark, bright = tally.class_means()
    return tally.split(np.argmax(dark + bright < 2 * np.arange(1, len(tally.counts))).item())


@global_method
def moments(histogram: Histogram) -> int:
    """Tsai's threshold: a two-level image with these classes can keep the first three moments.

    With ``g`` the skewness, the dark class gets the share ``(1 + g / √(g² + 4)) / 2`` of the
    pixels, or the nearest to it. SimpleITK and Fiji take the first level that passes that share,
    which may be the next occupied one. From Tsai, *Moment-preserving thresholding: a new approach*
    (1985).

    Examples
    --------
    >>> gs.threshold(np.array([[1, 2, 3, 2, 11, 12]]), "moments")
    3
    """
    tally = Tally.trimmed(histogram)
    variance, third = _central_moments(tally.counts)
    return _nearest_share(tally, (1 + third / math.sqrt(third**2 + 4 * variance**3)) / 2)


@global_method
def min_error(histogram: Histogram) -> Decision:
    """Minimum error: the split at which two normal distributions fit the histogram best.

    It minimises ``J = 1 + Σ P·(ln σ² - 2·ln P)`` over both classes, P being a class's share and σ²
    its variance. Each σ² includes the 1/12 that rounding to levels hides, so a class of one level
    does not win outright. The minimum is the global one. SimpleITK and Fiji iterate from the mean,
    and can stop far from it. From Kittler and Illingworth, *Minimum error thresholding* (1986).

    Examples
    --------
    >>> gs.threshold(np.array([[4, 5, 5, 6, 20, 40, 60, 80]]), "min_error")
    6
    """
    tally = Tally.of(histogram)
    pixels = class_sums(tally.counts)
    squares = class_sums(tally.counts * np.arange(len(tally.counts), dtype=float) ** 2)
    variances = squares / pixels - tally.class_means() ** 2 + 1 / 12
    shares = pixels / tally.counts.sum()
    return tally.best(1 + (shares * np.log(variances / shares**2)).sum(axis=0), least=True)


@global_method
def robust_background(histogram: Histogram, *, trim: Trim = 5, deviations: Deviations = 2) -> int:
    """Some standard deviations above the mean, with the darkest and brightest pixels left out.

    It suits images that are mostly background. If no pixel lies that far out, one class is empty.
    The defaults are those of CellProfiler's Robust Background.

    Examples
    --------
    >>> gs.threshold(np.array([9, 10, 11] * 13 + [200]), "robust_background")
    11
    """
    tally = Tally.trimmed(histogram)
    pixels = int(tally.counts.sum())
    kept = without_ends(tally.counts, min(round(pixels * trim / 100), (pixels - 1) // 2))
    place = _mean(kept) + deviations * math.sqrt(_central_moments(kept)[0])
    return int(tally.tops[0]) + min(max(math.floor(place), -1), len(kept) - 1)


def _mean(counts: Array) -> float:
    return float((counts * np.arange(len(counts), dtype=float)).sum() / counts.sum())


def _central_moments(counts: Array) -> tuple[float, float]:
    """Return the second and the third."""
    offsets = np.arange(len(counts)) - _mean(counts)
    squares = counts * offsets**2 / counts.sum()
    return squares.sum(), (squares * offsets).sum()


def _nearest_share(tally: Tally, share: float) -> int:
    running = tally.counts.cumsum()
    # Rounded, so that a share halfway between two splits goes to the lower.
    return tally.split(best_split(-np.abs(running[:-1] - round(share * running[-1].item(), 6))))
