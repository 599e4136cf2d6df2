"""The iteration that k-means, fuzzy c-means, k-harmonic means and their variants share."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.methods.thresholds.otsu import class_means
from geoseg_rs.registry.method import Outcome
from geoseg_rs.registry.settings import Setting
from geoseg_rs.selection.plane import Plane
from geoseg_rs.summaries.levels import Histogram

Fuzziness = Annotated[float, Setting("The fuzziness exponent.", above=1, maximum=100)]
Memberships = Annotated[bool, Setting("Also give each pixel's share in each class.")]
Cap = Annotated[int, Setting("The most iterations.", minimum=1, maximum=1_000_000)]

PIXEL_TOLERANCE = 1e-4
"""An iteration over pixels has settled when no centre moves by this share of the range."""
_REHEARSAL = 32_768
"""An iteration over many more pixels than this first settles on so many."""
_GOLDEN = (5**0.5 - 1) / 2


class Fit(NamedTuple):
    """Where an iteration stopped. ``centres`` has a row for each class."""

    centres: Array
    iterations: int
    converged: bool
    inertia: float

    def details(self, centres: Array) -> dict[str, Any]:
        """Return what a method reports, given the centres as pixel values."""
        values = centres.tolist()
        return {
            "centres": tuple(map(tuple, values) if centres.ndim == 2 else values),
            "iterations": self.iterations,
            "converged": self.converged,
            "status": "ok" if self.converged else "stopped at max_iterations",
        }


@dataclass(slots=True)
class Clustering:
    """Points, and how they are shared among centres. With neither ``m`` nor ``p`` it is k-means."""

    points: Array
    """Float32, with a row for each dimension."""
    counts: Array | None = None
    """Float64: how many pixels each point stands for."""
    m: float | None = None
    """The exponent of fuzzy c-means."""
    p: float | None = None
    """The power of k-harmonic means."""
    views: tuple[float, ...] | None = None
    """Weights of the dimensions, if all are views of one value and so share their centres."""
    bandwidth: float | None = None
    """The width of a Gaussian kernel that replaces the squared distance."""

    def fit(self, start: Array, tolerance: float, cap: int) -> Fit:
        """Move centres from ``start`` until none moves by ``tolerance``."""
        if self.counts is None and self.points.shape[1] > 2 * _REHEARSAL:
            start = self.sample(_REHEARSAL).fit(start, tolerance / 10, cap).centres
        found = _core.fit_centres(self, start.ravel().tolist(), tolerance, cap)
        return Fit(np.array(found[0]).reshape(len(start), -1), *found[1:])

    def sample(self, size: int) -> "Clustering":
        """Return the same clustering of at most ``size`` points."""
        return replace(self, points=self.points.take(spread(self.points.shape[1], size), axis=1))

    def nearest(self, centres: Array) -> Array:
        """Return the first of the nearest centres of each point."""
        labels = np.empty(self.points.shape[1], np.uint8)
        _core.nearest_centres(self, centres.ravel().tolist(), labels)
        return labels

    def memberships(self, centres: Array) -> Array:
        """Return a row of memberships for each centre."""
        shares = np.empty((len(centres), self.points.shape[1]))
        _core.memberships(self, centres.ravel().tolist(), shares)
        return shares

    def label(self, plane: Plane, centres: Array, memberships: bool) -> Outcome:
        """Label a plane whose valid pixels are the points."""
        details = {"memberships": _put(self.memberships(centres), plane)} if memberships else {}
        return Outcome(_put(self.nearest(centres), plane), details)


def optimal_centres(histogram: Histogram, classes: int) -> Array:
    """Return the exact k-means optimum, in levels."""
    return class_means(histogram, _core.best_splits(histogram.counts, classes))[1]


def spread(count: int, size: int) -> Array:
    """Return at most ``size`` indices below ``count``, evenly spread but with no period."""
    if count <= size:
        return np.arange(count)
    steps = np.arange(size)
    turns = steps * _GOLDEN
    return np.asarray((steps + turns - np.floor(turns)) * (count / size), np.intp)


def valid_values(values: Array, plane: Plane) -> Array:
    """Return the values at a plane's valid pixels, in reading order."""
    return values.ravel() if plane.valid is None else values[plane.valid]


def _put(values: Array, plane: Plane) -> Array:
    shape = (*values.shape[:-1], *plane.shape)
    if plane.valid is None:
        return values.reshape(shape)
    images = np.zeros(shape, values.dtype)
    for image, row in zip(images.reshape(-1, *plane.shape), np.atleast_2d(values), strict=True):
        image[plane.valid] = row
    return images
