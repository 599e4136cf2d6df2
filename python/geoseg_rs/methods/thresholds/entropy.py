"""Thresholds from the entropy of the histogram."""

import math

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.methods.thresholds.otsu import best_split
from geoseg_rs.methods.thresholds.tally import FEW_BINS, Tally, class_sums
from geoseg_rs.registry.method import Decision, global_method
from geoseg_rs.summaries.levels import Histogram

_PIXELS_PER_BIN = 16
"""With fewer in the mean occupied bin, an entropy tells the size of a class and not its spread."""
_MOST_ITERATIONS = 10_000


@global_method
def li(histogram: Histogram) -> Decision:
    """Li's threshold: the least cross entropy between the image and its two class means.

    Starting from the mean, ``t`` becomes ``(μ_bright - μ_dark) / (ln μ_bright - ln μ_dark)`` until
    it moves by no more than half a level. Values count from the darkest pixel, as in scikit-image,
    so an offset changes nothing; SimpleITK counts from 0. From Li and Tam, *An iterative
    algorithm for minimum cross entropy thresholding* (1998).

    Examples
    --------
    >>> gs.threshold(np.array([[1, 2, 3, 10, 11, 12]]), "li")
    4
    """
    tally = Tally.of(histogram)
    means = tally.class_means()
    place = float(np.average(np.arange(len(tally.counts)), weights=tally.counts))
    iterations, converged = 0, False
    while not converged and iterations < _MOST_ITERATIONS:
        dark, bright = means[:, min(int(place), len(tally.counts) - 2)].tolist()
        # A dark class of the darkest level alone has no logarithm, and can shrink no further.
        moved = (bright - dark) / math.log(bright / dark) if dark else place
        place, converged, iterations = moved, abs(moved - place) <= 0.5, iterations + 1
    status = "ok" if converged else f"stopped after {iterations} iterations"
    details = {"iterations": iterations, "converged": converged, "status": status}
    return Decision([tally.split(place)], details)


@global_method
def kapur(histogram: Histogram) -> Decision:
    """Maximum entropy: the greatest sum of the Shannon entropies of the two classes.

    An entropy needs many pixels to a level. Where more than 256 levels hold fewer than 16 each on
    average, as with floats and small 16-bit images, neighbouring levels are joined until they do.
    From Kapur, Sahoo and Wong, *A new method for gray-level picture thresholding using the entropy
    of the histogram* (1985).

    Examples
    --------
    >>> gs.threshold(np.array([[1, 2, 3, 10, 11, 12]]), "kapur")
    3
    """
    tally = _well_filled(histogram)
    return tally.best(_entropy(tally.counts, order=1))


@global_method
def yen(histogram: Histogram) -> Decision:
    """Yen's threshold: the greatest entropic correlation, which is Rényi's entropy of order 2.

    It maximises ``-Σ ln Σ p²`` over both classes, p being a level's share of its class. Thinly
    filled levels are joined as in ``kapur``. From Yen, Chang and Chang, *A new criterion for
    automatic multilevel thresholding* (1995).

    Examples
    --------
    >>> gs.threshold(np.array([[1, 2, 3, 10, 11, 12]]), "yen")
    3
    """
    tally = _well_filled(histogram)
    return tally.best(_entropy(tally.counts, order=2))


@global_method
def renyi(histogram: Histogram) -> int:
    """A weighted mean of the thresholds of greatest Rényi entropy, of orders ½, 1 and 2.

    The weights depend on which of the three lie within 5 levels of each other; with more than 256
    levels, that is 5/256 of the range. Thinly filled levels are joined as in ``kapur``. From Sahoo,
    Wilkins and Yeager, *Threshold selection using Renyi's entropy* (1997).

    Examples
    --------
    >>> gs.threshold(np.array([[1, 2, 3, 10, 11, 12]]), "renyi")
    3
    """
    tally = _well_filled(histogram)
    counts = tally.counts
    low, middle, high = sorted(best_split(_entropy(counts, order)) for order in (0.5, 1, 2))
    near = 5 * max(1, len(counts) / FEW_BINS)
    pairs = (middle - low <= near, high - middle <= near)
    _, of_middle, of_high = {(True, False): (0, 1, 3), (False, True): (3, 1, 0)}.get(
        pairs, (1, 2, 1)
    )
    between = counts[low + 1 : high + 1].sum() / counts.sum()
    beyond = counts[high + 1 :].sum() / counts.sum()
    # Counted from the lowest, so that three equal thresholds give that very level.
    rise = (middle - low) * between * of_middle / 4 + (high - low) * (
        beyond + between * of_high / 4
    )
    return tally.split(low + rise)


@global_method
def shanbhag(histogram: Histogram) -> Decision:
    """Shanbhag's threshold: both classes hold equal amounts of fuzzy information.

    A pixel's membership of its class rises from ½ at the threshold to 1 at the far end, with the
    share of the class that lies between. A class's information is half its mean of
    ``-ln membership``, and the threshold minimises the difference of the two. Thinly filled levels
    are joined as in ``kapur``. From Shanbhag, *Utilization of information measure as a means of
    image thresholding* (1994).

    Examples
    --------
    >>> gs.threshold(np.array([[1, 2, 3, 10, 11, 12]]), "shanbhag")
    3
    """
    tally = _well_filled(histogram)
    dark = _core.dark_information(tally.counts)[:-1]
    bright = _core.dark_information(tally.counts[::-1].copy())[-2::-1]
    return tally.best(np.abs(dark - bright), least=True)


def _well_filled(histogram: Histogram) -> Tally:
    def enough(counts: Array) -> bool:
        occupied = np.count_nonzero(counts)
        return bool(occupied <= FEW_BINS or counts.sum() >= _PIXELS_PER_BIN * occupied)

    return Tally.of(histogram).merged(until=enough)


def _entropy(counts: Array, order: float) -> Array:
    """Return the sum of both classes' Rényi entropies at each split. Order 1 is Shannon's."""
    counts = counts.astype(float)
    pixels = class_sums(counts)
    if order == 1:
        each = np.log(pixels) - class_sums(counts * np.log(np.maximum(counts, 1))) / pixels
    else:
        each = np.log(class_sums(counts**order) / pixels**order) / (1 - order)
    return np.asarray(each[0] + each[1])
