"""Clustering of colours, or of the channels of each pixel."""

import numpy as np

from geoseg_rs.arrays import Array
from geoseg_rs.methods.clustering.iteration import (
    PIXEL_TOLERANCE,
    Clustering,
    optimal_centres,
    valid_values,
)
from geoseg_rs.methods.regions.partition import bins_of
from geoseg_rs.pipeline.decide import require_distinct_values
from geoseg_rs.registry.method import Outcome
from geoseg_rs.selection.plane import Plane

_TRIAL_POINTS = 4096
_TRIALS = 8
_TRIAL_ITERATIONS = 50
_LUMINANCE = (0.299, 0.587, 0.114)


def cluster_vectors(
    plane: Plane,
    *,
    classes: int,
    max_iterations: int,
    m: float | None = None,
    p: float | None = None,
    memberships: bool = False,
    vector: bool = True,
) -> Outcome:
    """Cluster the channels of a plane by Euclidean distance; see `Clustering` for the rule."""
    channels = [plane.like(channel.pixels) for channel in plane.channels or [plane]]
    all_bins = [bins_of(channel) for channel in channels]
    # Levels do not depend on the dtype. One unit for all channels keeps their distances true.
    unit = max((bins.width for bins in all_bins if bins.size > 1), default=1.0)
    scales = np.array([min(bins.width / unit, 1.0) for bins in all_bins])
    points = np.empty((len(channels), plane.valid_pixels()), np.float32)
    for row, channel, bins, scale in zip(points, channels, all_bins, scales, strict=True):
        np.multiply(valid_values(channel.levels(bins).pixels, plane), np.float32(scale), out=row)

    tolerance = PIXEL_TOLERANCE * max(scales * [bins.size for bins in all_bins])
    if len(channels) == 1:
        require_distinct_values(classes, np.count_nonzero(channels[0].histogram().counts))
        start = optimal_centres(channels[0].histogram(), classes)[:, None]
    else:
        start = _best_start(Clustering(points), classes, tolerance)
    clustering = Clustering(points, m=m, p=p)
    fit = clustering.fit(start, tolerance, max_iterations)

    brightness = (fit.centres * (_LUMINANCE if len(channels) == 3 else 1)).sum(axis=1)
    centres = fit.centres[np.lexsort([*fit.centres.T, brightness])]
    outcome = clustering.label(plane, centres, memberships)
    values = np.transpose([bins.value(0) for bins in all_bins]) + centres * unit
    outcome.details |= fit.details(values)
    return outcome


def _best_start(everything: Clustering, classes: int, tolerance: float) -> Array:
    """Return the best of a few runs of k-means on a sample, with draws that never change."""
    random, sample = np.random.default_rng(0), everything.sample(_TRIAL_POINTS)
    draws = random.random((_TRIALS, classes))
    starts = [_scattered(sample.points, row) for row in draws]
    if len(starts[0]) < classes:
        # The sample may have missed a rare colour.
        start = _scattered(everything.points, draws[0])
        require_distinct_values(classes, len(start))
        return start
    fits = (sample.fit(start, tolerance, _TRIAL_ITERATIONS) for start in starts)
    return min(fits, key=lambda fit: fit.inertia).centres


def _scattered(points: Array, draws: Array) -> Array:
    """k-means++: draw each centre by squared distance from those before, while any is above 0."""
    centres = [points[:, int(draws[0] * points.shape[1])]]
    least = np.full(points.shape[1], np.inf, np.float32)
    for draw in draws[1:]:
        np.minimum(least, np.square(points - centres[-1][:, None]).sum(axis=0), out=least)
        running = np.cumsum(least, dtype=np.float64)
        if not running[-1]:
            break
        centres.append(points[:, np.searchsorted(running, (1 - draw) * running[-1])])
    return np.array(centres, np.float64)
