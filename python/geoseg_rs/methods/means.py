"""k-means and fuzzy c-means."""

from itertools import pairwise
from typing import Annotated

from geoseg_rs import _core
from geoseg_rs.methods.otsu import Classes, class_means
from geoseg_rs.registry.method import Decision, global_method
from geoseg_rs.registry.settings import Setting
from geoseg_rs.summaries.levels import Histogram

Fuzziness = Annotated[float, Setting("The fuzziness exponent.", above=1, maximum=100)]
Memberships = Annotated[bool, Setting("Also give each pixel's share in each class.")]
Cap = Annotated[int, Setting("The most iterations.", minimum=1, maximum=1_000_000)]

_TOLERANCE = 1e-9
"""An iteration has settled when no centre moves by this share of the range."""


@global_method(splits_two_levels=True)
def kmeans(histogram: Histogram, *, classes: Classes = 2) -> Decision:
    """k-means: classes with the least variance within them.

    On grey values the optimum is exact, and equal to Otsu's.

    Examples
    --------
    >>> gs.segment(np.array([[1, 3, 10, 12]]), "kmeans").details["centres"]
    (2.0, 11.0)
    """
    splits = _core.best_splits(histogram.counts, classes)
    centres = histogram.bins.value(class_means(histogram, splits)[1])
    return Decision(splits, {"centres": tuple(centres.tolist())})


@global_method(splits_two_levels=True)
def fcm(
    histogram: Histogram,
    *,
    classes: Classes = 2,
    m: Fuzziness = 2.0,
    memberships: Memberships = False,
    max_iterations: Cap = 1000,
) -> Decision:
    """Fuzzy c-means: each pixel belongs in part to every class, and is labelled with the nearest.

    It starts from the k-means optimum. From Bezdek, *Pattern Recognition with Fuzzy Objective
    Function Algorithms* (1981).

    Examples
    --------
    >>> seg = gs.segment(np.array([[1, 3, 10, 12]]), "fcm", memberships=True)
    >>> seg.details["memberships"][1].round(2)
    array([[0.01, 0.02, 0.98, 0.99]])
    """
    counts = histogram.counts
    start = class_means(histogram, _core.best_splits(counts, classes))[1]
    centres, iterations, converged = _core.fit_fcm(
        counts, start.tolist(), m, _TOLERANCE * len(counts), max_iterations
    )
    details = {
        "centres": tuple(map(histogram.bins.value, centres)),
        "iterations": iterations,
        "converged": converged,
        "status": "ok" if converged else "stopped at max_iterations",
    }
    # A level that is halfway between two centres, rounding aside, goes to the darker.
    splits = [int((low + high) / 2 + 1e-9) for low, high in pairwise(centres)]
    table = _core.level_memberships(len(counts), centres, m) if memberships else None
    return Decision(splits, details, memberships=table)
