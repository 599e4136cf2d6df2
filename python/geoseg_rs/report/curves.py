"""Histograms and objective curves, thinned to what a plot can show."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from geoseg_rs.arrays import Array
from geoseg_rs.summaries.levels import Histogram

_POINTS = 256
_TAIL = 1e-3
"""This share of the pixels, at each end, may be left out of a plot."""


class Bars(NamedTuple):
    """Counts between edges, which are pixel values."""

    edges: Array
    counts: Array


class Curve(NamedTuple):
    """A method's criterion at candidate thresholds."""

    candidates: Array
    values: Array


def bars_of(histogram: Histogram) -> Bars:
    """Return bars that each hold equally many levels, without far outliers."""
    counts, bins = histogram.counts, histogram.bins
    running = np.cumsum(counts)
    low, high = np.searchsorted(running, running[-1] * np.array([_TAIL, 1 - _TAIL])).tolist()
    margin = max((high - low) // 2, _POINTS)
    occupied = np.flatnonzero(counts)
    occupied = occupied[(occupied >= low - margin) & (occupied <= high + margin)]
    first, span = int(occupied[0]), int(occupied[-1] - occupied[0]) + 1
    # Levels that are used at regular steps, as in 8 bits stretched to 16, must not make a comb.
    step = max(round(float(np.median(np.diff(occupied)))), 1) if len(occupied) > 16 else 1
    width = step * math.ceil(span / step / _POINTS)
    bars = np.bincount((occupied - first + step // 2) // width, counts[occupied])
    levels = first - step // 2 - 0.5 + width * np.arange(len(bars) + 1)
    return Bars(bins.value(levels), bars)


def curve_of(details: Mapping[str, Any]) -> Curve | None:
    """Return the objective curve of a result, if it has one."""
    x, y = (np.asarray(details.get(name, ()), float) for name in ("candidates", "objective"))
    if x.ndim != 1 or x.shape != y.shape or (finite := np.isfinite(y)).sum() < 2:
        return None
    x, y = x[finite], y[finite]
    # Where no level is occupied the curve is flat, so spend the points where it changes.
    changes = np.flatnonzero(np.diff(y))
    spread = changes[:: len(changes) // _POINTS + 1]
    kept = np.unique([0, *spread, *(spread + 1), y.argmin(), y.argmax(), len(y) - 1])
    return Curve(x[kept], y[kept])
