"""Thresholds that make the image least fuzzy.

A pixel's membership of its class is 1 at the class's mean, and falls to ½ at a distance of the
whole range. The methods differ in how it falls, and in how they measure the fuzziness.
"""

from collections.abc import Callable

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.methods.thresholds.tally import Tally, class_sums
from geoseg_rs.registry.method import Decision, global_method
from geoseg_rs.summaries.levels import Histogram


@global_method
def fuzzy_index(histogram: Histogram) -> Decision:
    """The least linear index of fuzziness: the distance from the nearest crisp image.

    A pixel's membership of its class is ``u = 1 - d / 2C``, where d is its distance from the class
    mean, rounded to a level, and C is the range of the image. The threshold minimises the mean of
    ``2·(1 - u)``. The index is from Kaufmann, *Introduction to the Theory of Fuzzy Subsets* (1975).

    Examples
    --------
    >>> gs.threshold(np.array([[1, 2, 3, 10, 11, 12]]), "fuzzy_index")
    3
    """
    tally = Tally.of(histogram)
    return tally.best(_mean_distance(tally, _rounded_means(tally)), least=True)


@global_method
def fuzzy_correlation(histogram: Histogram) -> Decision:
    """The greatest fuzzy correlation between the memberships and the crisp classes.

    With u as in ``fuzzy_index``, it maximises ``1 - 4·Σ(1 - u)² / (N + Σ(2u - 1)²)`` over the N
    pixels. The measure is from Pal and Ghosh, *Image segmentation using fuzzy correlation* (1992),
    who take memberships from a window of fixed width and not from the class means.

    Examples
    --------
    >>> gs.threshold(np.array([[1, 2, 3, 10, 11, 12]]), "fuzzy_correlation")
    3
    """
    tally = Tally.of(histogram)
    counts, means = tally.counts, _rounded_means(tally)
    places = np.arange(len(counts), dtype=float)
    cross = means * (2 * class_sums(counts * places) - means * class_sums(counts * 1.0))
    squares = ((counts * places**2).sum() - cross.sum(axis=0)) / (counts.sum() * places[-1] ** 2)
    return tally.best(1 - squares / (2 - 2 * _mean_distance(tally, means) + squares))


@global_method
def fuzzy_entropy(histogram: Histogram) -> Decision:
    """The least fuzzy entropy of the memberships.

    With u as in ``fuzzy_index``, it minimises the mean of ``-u·log₂ u - (1 - u)·log₂(1 - u)``. The
    search is that of ``huang``. The entropy is from De Luca and Termini, *A definition of a
    nonprobabilistic entropy in the setting of fuzzy sets theory* (1972).

    Examples
    --------
    >>> gs.threshold(np.array([[1, 2, 3, 10, 11, 12]]), "fuzzy_entropy")
    3
    """
    return _least_entropy(histogram, lambda distance: 1 - distance / 2)


@global_method
def huang(histogram: Histogram) -> Decision:
    """Huang and Wang's threshold: the least fuzzy entropy, with membership ``1 / (1 + d / C)``.

    d is a pixel's distance from its class mean, rounded to a level, and C is the range of the
    image. The minimum is exact. With more than 1,024 levels, splits that a bound rules out are not
    scored, and are NaN in ``details["objective"]``. SimpleITK agrees when it is given 256 bins and
    not its default of 128. From Huang and Wang, *Image thresholding by minimizing the measures of
    fuzziness* (1995).

    Examples
    --------
    >>> gs.threshold(np.array([[1, 2, 3, 10, 11, 12]]), "huang")
    3
    """
    return _least_entropy(histogram, lambda distance: 1 / (1 + distance))


def _least_entropy(histogram: Histogram, membership: Callable[[Array], Array]) -> Decision:
    tally = Tally.of(histogram)
    u = membership(np.linspace(0, 1, len(tally.counts))[1:])
    entropy = np.append(0, -u * np.log2(u) - (1 - u) * np.log2(1 - u))
    total = _core.fuzziness(tally.counts, tuple(_rounded_means(tally).astype(np.uintp)), entropy)
    return tally.best(total / tally.counts.sum(), least=True)


def _rounded_means(tally: Tally) -> Array:
    return (tally.class_means() + 0.5).astype(np.intp)


def _mean_distance(tally: Tally, means: Array) -> Array:
    """Return the pixels' mean distance from their class means at each split, over the range."""
    pixels = tally.counts.cumsum().astype(float)
    # shortfall[m] sums m - level over the pixels below m.
    shortfall = np.append(0, pixels[:-1].cumsum())
    splits, (dark, bright), last = np.arange(len(pixels) - 1), means, len(pixels) - 1
    # |d| = 2·max(-d, 0) + d, and the levels of the dark class all lie below the bright mean.
    dark_below_bright = shortfall[:-1] + (bright - splits) * pixels[:-1]
    below = shortfall[dark] + shortfall[bright] - dark_below_bright
    signed = (last - bright) * pixels[-1] - shortfall[-1] + (bright - dark) * pixels[:-1]
    return np.asarray((2 * below + signed) / (pixels[-1] * last))
