"""Filling holes and dropping specks."""

import math

import numpy as np

from geoseg_rs.arrays import Array
from geoseg_rs.image import ImageLike
from geoseg_rs.metrics.pair import Spacing
from geoseg_rs.objects.labelled import SPECK, Objects, labelled, require_number, typical_size
from geoseg_rs.pieces import pieces

_ROUNDING = 1e-6
"""Files hold spacings to about this share, so areas that differ by less are equal."""


def fill_holes(
    objects: Objects,
    *,
    max_area: float = math.inf,
    spacing: Spacing = None,
    mask: ImageLike | None = None,
    axes: str | None = None,
) -> Objects:
    """Fill the background that an object encloses.

    In a label image, a gap between several objects is no hole. Excluded pixels stay 0.

    Parameters
    ----------
    objects : Segmentation, Image or ndarray
        A mask, or a label for each object.
    max_area : float, optional
        Leave larger holes. It is in the spacing's unit, squared or cubed.
    spacing, mask, axes
        As for `measure`.

    Returns
    -------
    Segmentation, Image or ndarray
        The same kind as ``objects``.

    Examples
    --------
    >>> gs.fill_holes(np.array([[7, 7, 7, 7], [7, 0, 7, 0], [7, 7, 7, 7]]))
    array([[7, 7, 7, 7],
           [7, 7, 7, 0],
           [7, 7, 7, 7]])
    """
    require_number("max_area", max_area)
    given = labelled(objects, spacing, mask, axes)
    most = max_area / math.prod(given.steps) * (1 + _ROUNDING)
    return given.result(
        objects, (_filled(*plane, most, given.numbered) for plane in given.planes())
    )


def _filled(labels: Array, valid: Array, most: float, numbered: bool) -> Array:
    gaps, sizes = pieces(labels == 0, diagonal=False)
    axes = [axis for axis, length in enumerate(labels.shape) if length > 1]
    closed = sizes > 0
    for axis in axes:
        closed[gaps.take([0, -1], axis)] = False
    at = np.unravel_index(np.flatnonzero((closed & bool(axes)).take(gaps)), gaps.shape)
    hole, shown = gaps[at], valid[at]
    closed &= np.bincount(hole[shown], minlength=len(sizes)) <= most

    lowest, highest = (np.full(len(sizes), end, labels.dtype) for end in (labels.max(), 0))
    for axis in axes:
        for side in (-1, 1):
            beside = labels[(*at[:axis], at[axis] + side, *at[axis + 1 :])]
            np.minimum.at(lowest, hole[beside != 0], beside[beside != 0])
            np.maximum.at(highest, hole, beside)
    if numbered:
        closed &= lowest == highest
    filled = labels.copy()
    filled[at] = lowest[hole] * (closed[hole] & shown)
    return filled


def drop_small(
    objects: Objects,
    min_area: float | None = None,
    *,
    spacing: Spacing = None,
    mask: ImageLike | None = None,
    axes: str | None = None,
) -> Objects:
    """Remove small objects. The others keep their labels.

    Parameters
    ----------
    objects : Segmentation, Image or ndarray
        A mask, or a label for each object.
    min_area : float, optional
        The least area that is kept, in the spacing's unit, squared or cubed. The default is a
        fiftieth of each plane's typical object: half of its foreground lies in larger ones.
    spacing, mask, axes
        As for `measure`.

    Returns
    -------
    Segmentation, Image or ndarray
        The same kind as ``objects``.

    Examples
    --------
    >>> gs.drop_small(np.array([[1, 0, 1, 1, 0, 1, 1, 1]]), 2)
    array([[0, 0, 1, 1, 0, 1, 1, 1]])
    """
    if min_area is not None:
        require_number("min_area", min_area)
    given = labelled(objects, spacing, mask, axes)

    def without_small(labels: Array) -> Array:
        found = given.objects(labels)
        least = (
            SPECK * typical_size(found.sizes)
            if min_area is None
            else min_area / math.prod(given.steps)
        )
        small = found.sizes < least * (1 - _ROUNDING)
        kept, inside = labels.copy(), np.flatnonzero(labels != 0)
        kept.put(inside[small.take(found.numbers.take(inside))], 0)
        return kept

    return given.result(objects, (without_small(labels) for labels, _ in given.planes()))
