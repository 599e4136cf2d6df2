"""The smooth shading that keeps an image's classes from being even."""

from itertools import product

import numpy as np
from numpy.polynomial import legendre

from geoseg_rs.arrays import Array
from geoseg_rs.methods.clustering.iteration import (
    PIXEL_TOLERANCE,
    Clustering,
    optimal_centres,
    spread,
)
from geoseg_rs.selection.plane import Plane

_SAMPLE = 8192
_MOST_ROUNDS = 200


def fit_bias_field(plane: Plane, degree: int, classes: int, m: float) -> tuple[Array, bool]:
    """Return the polynomial whose removal suits fuzzy c-means best, and whether it settled.

    It is fitted to a sample of the valid pixels, over which its mean is 0.
    """
    picked = spread(plane.valid_pixels(), _SAMPLE)
    flat = picked if plane.valid is None else np.flatnonzero(plane.valid)[picked]
    places = np.unravel_index(flat, plane.shape)
    axes = [
        2 * (np.arange(length) - at.min()) / max(np.ptp(at), 1) - 1
        for length, at in zip(plane.shape, places, strict=True)
    ]
    tables = [legendre.legvander(axis[at], degree).T for axis, at in zip(axes, places, strict=True)]
    orders = [one for one in product(range(degree + 1), repeat=len(axes)) if 0 < sum(one) <= degree]
    terms = np.prod(
        [table[order] for table, order in zip(tables, np.transpose(orders), strict=True)], axis=0
    )
    means = terms.mean(axis=1)
    terms -= means[:, None]

    # Strong shading misleads a start with no field; large objects mislead a fit to the image.
    values = plane.pixels[places].astype(np.float64)
    starts = np.zeros(len(terms)), _least_squares(terms, values, np.ones(len(values)))
    _, weights, settled = min(
        (_alternate(terms, values, start, classes, m) for start in starts), key=lambda run: run[0]
    )

    field = np.zeros((degree + 1,) * len(axes))
    field[tuple(np.transpose(orders))] = weights
    field.flat[0] = -(weights * means).sum()
    for axis in axes:
        field = legendre.legval(axis, field)
    return field.astype(np.float32), settled


def starting_centres(values: Array, classes: int) -> Array:
    """Return the k-means optimum of some numbers; too few distinct ones are repeated."""
    histogram = Plane(values[None]).histogram()
    found = optimal_centres(histogram, min(classes, int(np.count_nonzero(histogram.counts))))
    return np.resize(histogram.bins.value(found), classes)


def _alternate(
    terms: Array, values: Array, weights: Array, classes: int, m: float
) -> tuple[float, Array, bool]:
    """Fit centres and field in turn; return the objective, the weights and whether they settled."""
    tolerance = PIXEL_TOLERANCE * np.ptp(values)
    centres = starting_centres(values - np.einsum("t,tn->n", weights, terms), classes)[:, None]
    for _ in range(_MOST_ROUNDS):
        corrected = values - np.einsum("t,tn->n", weights, terms)
        clustering = Clustering(corrected[None].astype(np.float32), m=m)
        centres = clustering.fit(centres, tolerance, _MOST_ROUNDS).centres
        pulls = clustering.memberships(centres) ** m
        mass = pulls.sum(axis=0)
        step = _least_squares(terms, corrected - (pulls * centres).sum(axis=0) / mass, mass)
        weights = weights + step
        if settled := bool(np.abs(step).max() <= tolerance):
            break
    return (pulls * (corrected - centres) ** 2).sum(), weights, settled


def _least_squares(terms: Array, values: Array, mass: Array) -> Array:
    # Unlike a matrix product, einsum adds in one order on any number of threads.
    weighted = terms * mass
    normal, right = np.einsum("sn,tn->st", weighted, terms), np.einsum("tn,n->t", weighted, values)
    return np.asarray(np.linalg.lstsq(normal, right, rcond=1e-10)[0])
