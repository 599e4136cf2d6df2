"""The definitions, written as slowly and plainly as they read, in exact fractions."""

from fractions import Fraction
from itertools import combinations

import numpy as np


def pairs(image, valid, lag, axes=None):
    for first in np.ndindex(image.shape):
        for axis in range(image.ndim) if axes is None else axes:
            second = tuple(at + lag * (i == axis) for i, at in enumerate(first))
            if second[axis] < image.shape[axis] and valid[first] and valid[second]:
                yield image[first].item(), image[second].item()


def geostat_curve(image, valid, lags, estimator):
    """V at each threshold that leaves neither class empty."""
    values = image[valid].tolist()
    by_lag = [list(pairs(image, valid, lag)) for lag in lags]
    groups = [[pair for group in by_lag for pair in group]] if estimator == "pooled" else by_lag

    def class_term(member):
        gammas = []
        for group in groups:
            squares = [int(a - b) ** 2 for a, b in group if member(a) and member(b)]
            divisor = len(values) if estimator == "image" else len(squares)
            gammas.append(Fraction(sum(squares), 2 * divisor) if divisor else Fraction(0))
        return sum(map(member, values)) * sum(gammas) / len(gammas)

    return {
        t: class_term(lambda v, t=t: v <= t) + class_term(lambda v, t=t: v > t)
        for t in sorted(set(values))[:-1]
    }


def within_class_squares(values, thresholds):
    classes = np.searchsorted(thresholds, values)
    groups = ([int(v) for v in values[classes == c]] for c in range(len(thresholds) + 1))
    return sum(
        sum(v * v for v in group) - Fraction(sum(group) ** 2, len(group)) for group in groups
    )


def otsu_thresholds(values, classes):
    candidates = combinations(np.unique(values)[:-1].tolist(), classes - 1)
    return min(candidates, key=lambda thresholds: within_class_squares(values, thresholds))


def fcm_centres(values, centres, m):
    for _ in range(2000):
        distances = np.abs(values[:, None] - centres) + 1e-300
        shares = 1 / ((distances[:, :, None] / distances[:, None]) ** (2 / (m - 1))).sum(axis=2)
        centres = (shares**m * values[:, None]).sum(axis=0) / (shares**m).sum(axis=0)
    return centres
