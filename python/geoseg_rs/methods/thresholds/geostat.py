"""Kerwin's geostatistical threshold, and its hybrid with Otsu's."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.errors import SettingError
from geoseg_rs.methods.thresholds.otsu import best_split
from geoseg_rs.registry.method import Decision, global_method
from geoseg_rs.registry.settings import Setting
from geoseg_rs.summaries.levels import Histogram, PairSums
from geoseg_rs.summaries.source import Source
from geoseg_rs.summaries.variogram import lag_list

Lags = Annotated[
    int | Sequence[int] | Literal["auto"],
    Setting(
        "Pair distances in pixels: 1 to n, those named, or 'auto' to follow the size of objects.",
        minimum=1,
    ),
]
Estimator = Annotated[
    Literal["pooled", "per_lag", "image"],
    Setting("A class's semivariance: over all its pairs, averaged over lags, or per image pixel."),
]


def _pair_sums(source: Source, lags: Lags, estimator: Estimator) -> PairSums:
    if lags == "auto":
        from geoseg_rs.steps.survey import automatic_lags

        lags = automatic_lags(source)
    return source.pair_sums(lag_list(lags), by_lag=estimator == "per_lag")


@global_method(summary=_pair_sums, splits_two_levels=True)
def geostat(sums: PairSums, *, lags: Lags = 3, estimator: Estimator = "pooled") -> Decision:
    """The geostatistical threshold: the classes that are smoothest within themselves.

    A pair is two valid pixels one lag apart along an axis, and belongs to a class when both pixels
    do. The threshold minimises ``V = N_dark·γ_dark + N_bright·γ_bright``, where N counts a class's
    pixels and γ is half the mean squared difference of its pairs. From Kerwin, *Comparison of
    Traditional Image Segmentation Techniques and Geostatistical Threshold* (2006).

    Examples
    --------
    >>> gs.threshold(np.array([[1, 2, 3, 10, 11, 12]]), "geostat", lags=1)
    3
    """
    curve = within_class_semivariance(sums, estimator)
    return Decision([best_split(-curve)], {"objective": curve}, _lags_used(sums, lags))


@global_method(summary=_pair_sums, splits_two_levels=True)
def hybrid(sums: PairSums, *, lags: Lags = 3, estimator: Estimator = "pooled") -> Decision:
    """Otsu's and the geostatistical criterion together: classes far apart, and smooth within.

    The threshold maximises the variance between classes over ``V / N``, with V as in ``geostat``.
    A split with V = 0 outranks all others. From section 5.1 of Kerwin's thesis.

    Examples
    --------
    >>> gs.threshold(np.array([[1, 2, 3, 10, 11, 12]]), "hybrid")
    3
    """
    within = within_class_semivariance(sums, estimator)
    between, _ = _core.between_class_variance(sums.counts)
    with np.errstate(divide="ignore"):
        curve = between / (within / sums.counts.sum())
    ranked = np.where(within == 0, between, np.nan) if (within == 0).any() else curve
    return Decision([best_split(ranked)], {"objective": curve}, _lags_used(sums, lags))


def within_class_semivariance(sums: Histogram, estimator: Estimator) -> Array:
    """Return V at each split, in squared levels."""
    if not isinstance(sums, PairSums):
        raise SettingError("this method needs an image or pair sums, not a plain histogram")
    if len(sums.pairs) != (len(sums.lags) if estimator == "per_lag" else 1):
        needed = estimator == "per_lag"
        raise SettingError(f"estimator={estimator!r} needs pair sums made with by_lag={needed}")
    curves = [
        _core.geostat_objective(sums.counts, tuple(pairs), tuple(squares), estimator == "image")
        for pairs, squares in zip(sums.pairs, sums.squares, strict=True)
    ]
    return curves[0] if estimator == "pooled" else np.sum(curves, axis=0) / len(sums.lags)


def _lags_used(sums: PairSums, lags: Lags) -> dict[str, Any]:
    return {"lags": sums.lags} if lags == "auto" else {}
