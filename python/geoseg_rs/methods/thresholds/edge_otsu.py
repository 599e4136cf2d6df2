"""Otsu's threshold of the pixels near edges."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import numpy as np

from geoseg_rs.arrays import Array
from geoseg_rs.errors import SettingError
from geoseg_rs.methods.thresholds.otsu import class_means, otsu
from geoseg_rs.registry.method import Decision, global_method
from geoseg_rs.registry.settings import Setting
from geoseg_rs.selection.plane import Plane
from geoseg_rs.steps.gradient import gradient_of
from geoseg_rs.summaries.bins import MAX_LEVELS, Bins
from geoseg_rs.summaries.levels import Histogram, count_levels
from geoseg_rs.summaries.source import Source

Steepness = Annotated[
    float, Setting("An edge's least gradient, as a multiple of the median gradient.", minimum=0)
]


@dataclass(eq=False)
class _EdgeHistogram(Histogram):
    """A histogram, with a second count of the pixels near edges."""

    near_edges: Array

    _BY_LEVEL = ("counts", "near_edges")


def _edge_histogram(source: Source, steepness: float) -> _EdgeHistogram:
    whole = source.histogram()
    # No gradient is steeper than the range of the levels.
    slope_bins = Bins(0.0, whole.bins.size / MAX_LEVELS, MAX_LEVELS)
    running = source.reduce(partial(_count_slopes, whole.bins, slope_bins), reach=1).counts.cumsum()
    median = int(np.searchsorted(running, running[-1] / 2)) * slope_bins.width
    near = source.reduce(partial(_count_steep, whole.bins, steepness * median), reach=1)
    on_same_levels = near + replace(whole, counts=np.zeros_like(whole.counts))
    return _EdgeHistogram(whole.bins, whole.counts, on_same_levels.counts)


@global_method(summary=_edge_histogram)
def edge_otsu(histogram: Histogram, *, steepness: Steepness = 4) -> Decision:
    """Otsu's threshold of the pixels near edges, where the classes are of like size.

    It suits objects that are too small to show in the whole histogram. A pixel is near an edge if
    its Sobel gradient is above ``steepness`` times the median, which at the default leaves out
    nearly all noise. Other pixels join the class with the nearer mean. If there are no edges, the
    threshold is Otsu's. From section 5.1 of Kerwin's thesis, after Gonzalez and Woods, *Digital
    Image Processing*.

    Examples
    --------
    >>> ramp_and_step = np.array([[*range(40), 55, 56]])
    >>> gs.threshold(ramp_and_step, "otsu"), gs.threshold(ramp_and_step, "edge_otsu")
    (22, 39)
    """
    if not isinstance(histogram, _EdgeHistogram):
        raise SettingError("edge_otsu needs an image, not a histogram")
    near = Histogram(histogram.bins, histogram.near_edges)
    details = {"edge_pixels": int(near.counts.sum())}
    if np.count_nonzero(near.counts) < 2:
        return Decision(otsu(histogram).splits, {**details, "status": "no edges: plain Otsu"})
    found = otsu(near)
    # The few pixels near edges leave a gap between their classes, which the others may fill.
    middle = int(class_means(near, found.splits)[1].mean())
    split = np.flatnonzero(histogram.counts[: middle + 1])[-1]
    return Decision([split], details | found.details)


def _count_slopes(bins: Bins, slope_bins: Bins, block: Plane) -> Histogram:
    return count_levels(gradient_of(block.by_rows().levels(bins)), slope_bins)


def _count_steep(bins: Bins, above: float, block: Plane) -> Histogram:
    block = block.by_rows()
    steep = Plane(block.pixels, gradient_of(block.levels(bins)).classify([above]).pixels)
    steep.core = block.core
    return count_levels(steep, bins)
