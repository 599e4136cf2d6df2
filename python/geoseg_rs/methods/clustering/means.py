"""k-means, fuzzy c-means and k-harmonic means."""

from typing import Annotated, Any

import numpy as np

from geoseg_rs import _core
from geoseg_rs.methods.clustering.iteration import (
    Cap,
    Clustering,
    Fuzziness,
    Memberships,
    optimal_centres,
)
from geoseg_rs.methods.clustering.vectors import cluster_vectors
from geoseg_rs.methods.thresholds.otsu import Classes, class_means
from geoseg_rs.registry.method import Decision, global_method
from geoseg_rs.registry.settings import Setting
from geoseg_rs.summaries.levels import Histogram

Vector = Annotated[bool, Setting("Cluster colours, or the C axis, and not grey values.")]
Power = Annotated[float, Setting("The power of the distances.", minimum=2, maximum=10)]

_TOLERANCE = 1e-9
"""An iteration over levels has settled when no centre moves by this share of the range."""


@global_method(splits_two_levels=True, on_vectors=cluster_vectors)
def kmeans(
    histogram: Histogram,
    *,
    classes: Classes = 2,
    vector: Vector = False,
    max_iterations: Cap = 1000,
) -> Decision:
    """k-means: classes with the least variance within them.

    On grey values the optimum is exact, equal to Otsu's, and found with no iteration.

    With ``vector=True``, Lloyd's iteration runs until no centre moves by 1e-4 of the range. It
    starts from the best of eight k-means++ runs on a sample, the same on every call. Classes are
    ordered by the luminance of their centres if there are three channels, and else by their mean.

    Examples
    --------
    >>> gs.segment(np.array([[1, 3, 10, 12]]), "kmeans").details["centres"]
    (2.0, 11.0)
    >>> red, green = [200, 0, 0], [0, 102, 0]  # of equal grey
    >>> gs.segment(np.array([[red, green, red]]), "kmeans", vector=True).labels
    array([[0, 1, 0]], dtype=uint8)
    """
    splits = _core.best_splits(histogram.counts, classes)
    centres = histogram.bins.value(class_means(histogram, splits)[1])
    details: dict[str, Any] = {"centres": tuple(centres.tolist())}
    if classes == 2:
        between, variance = _core.between_class_variance(histogram.counts)
        details["objective"] = variance - between
    return Decision(splits, details)


@global_method(splits_two_levels=True, on_vectors=cluster_vectors)
def fcm(
    histogram: Histogram,
    *,
    classes: Classes = 2,
    m: Fuzziness = 2.0,
    vector: Vector = False,
    memberships: Memberships = False,
    max_iterations: Cap = 1000,
) -> Decision:
    """Fuzzy c-means: each pixel belongs in part to every class, and is labelled with the nearest.

    It minimises ``Σ uᵐ d²``, where the memberships ``u`` of a pixel add up to 1 and go as its
    distances ``d`` to the power ``−2 / (m − 1)``. It starts from the result of `kmeans`. From
    Bezdek, *Pattern Recognition with Fuzzy Objective Function Algorithms* (1981).

    Examples
    --------
    >>> seg = gs.segment(np.array([[1, 3, 10, 12]]), "fcm", memberships=True)
    >>> seg.details["memberships"][1].round(2)
    array([[0.01, 0.02, 0.98, 0.99]])
    """
    return _cluster_levels(histogram, classes, memberships, max_iterations, m=m)


@global_method(splits_two_levels=True, on_vectors=cluster_vectors)
def khm(
    histogram: Histogram,
    *,
    classes: Classes = 2,
    p: Power = 3.5,
    vector: Vector = False,
    memberships: Memberships = False,
    max_iterations: Cap = 1000,
) -> Decision:
    """k-harmonic means: the least sum of each pixel's harmonic mean distance from the centres.

    It minimises ``Σ 1 / Σ d⁻ᵖ``, over pixels and then centres, from the result of `kmeans`. With
    ``p=2`` that is `fcm`; a higher power gives more weight to pixels far from every centre.
    Memberships go as ``d`` to the power ``−p − 2``. From Zhang, *Generalized K-harmonic means*
    (2000). His update can swing ever wider when ``p`` is above 3, so each step here is
    ``1 / (p − 1)`` of it.

    Examples
    --------
    >>> gs.threshold(np.array([[1, 3, 10, 12]]), "khm")
    3
    """
    return _cluster_levels(histogram, classes, memberships, max_iterations, p=p)


def _cluster_levels(
    histogram: Histogram,
    classes: int,
    memberships: bool,
    cap: int,
    m: float | None = None,
    p: float | None = None,
) -> Decision:
    counts = histogram.counts
    (occupied,) = counts.nonzero()
    clustering = Clustering(occupied[None].astype(np.float32), counts[occupied].astype(float), m, p)
    fit = clustering.fit(optimal_centres(histogram, classes), _TOLERANCE * len(counts), cap)
    centres = np.sort(fit.centres[:, 0])
    # A level that is halfway between two centres, rounding aside, goes to the darker.
    middles = (centres[:-1] + centres[1:]) / 2 + 1e-9
    splits = occupied[occupied.searchsorted(middles, "right") - 1]
    decision = Decision(splits.tolist(), fit.details(histogram.bins.value(centres)))
    if memberships:
        every_level = Clustering(histogram.levels[None].astype(np.float32), None, m, p)
        decision.memberships = every_level.memberships(centres).T
    return decision
