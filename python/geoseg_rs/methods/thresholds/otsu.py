"""Otsu's threshold."""

from typing import Annotated

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.registry.method import Decision, global_method
from geoseg_rs.registry.settings import Setting
from geoseg_rs.summaries.levels import Histogram

Classes = Annotated[int, Setting("How many classes to find.", minimum=2, maximum=256)]


@global_method(splits_two_levels=True)
def otsu(histogram: Histogram, *, classes: Classes = 2) -> Decision:
    """Otsu's threshold: the greatest variance between classes.

    The optimum is exact for any number of classes. ``details["separability"]`` is η, the share of
    the variance that lies between the classes. From Otsu, *A threshold selection method from
    gray-level histograms* (1979).

    Examples
    --------
    >>> gs.threshold(np.array([[1, 2, 3, 10, 11, 12]]), "otsu")
    3
    """
    curve, variance = _core.between_class_variance(histogram.counts)
    if classes == 2:
        split = best_split(curve)
        return Decision([split], {"objective": curve, "separability": curve.item(split) / variance})
    splits = _core.best_splits(histogram.counts, classes)
    pixels, means = class_means(histogram, splits)
    between = np.average((means - np.average(means, weights=pixels)) ** 2, weights=pixels)
    return Decision(splits, {"separability": float(between / variance)})


def best_split(scores: Array) -> int:
    """Return the lowest split with the greatest score. NaN marks a split that is not allowed."""
    return _core.first_maximum(scores) or 0


def class_means(histogram: Histogram, splits: list[int]) -> tuple[Array, Array]:
    """Return the pixels and the mean level of each class."""
    starts = [0, *(split + 1 for split in splits)]
    counts = histogram.counts.astype(float)
    pixels = np.add.reduceat(counts, starts)
    return pixels, np.add.reduceat(counts * histogram.levels, starts) / pixels
