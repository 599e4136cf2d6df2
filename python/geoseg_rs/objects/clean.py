"""Filling holes and dropping specks."""

import math

import numpy as np

from geoseg_rs.arrays import Array
from geoseg_rs.image import ImageLike
from geoseg_rs.metrics.pair import Spacing
from geoseg_rs.objects.labelled import Objects, labelled, require_number

_ROUNDING = 1e-6
"""Files hold spacings to about this share, so areas that differ by less are equal."""
_SPECK = 1 / 50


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
    from scipy import ndimage

    gaps, count = ndimage.label(labels == 0)
    axes = [axis for axis, length in enumerate(labels.shape) if length > 1]
    closed = np.arange(count + 1) > 0
    for axis in axes:
        closed[gaps.take([0, -1], axis)] = False
    at = np.nonzero(closed[gaps] & bool(axes))
    hole, shown = gaps[at], valid[at]
    closed &= np.bincount(hole[shown], minlength=count + 1) <= most

    lowest, highest = (np.full(count + 1, end, labels.dtype) for end in (labels.max(), 0))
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
        numbers, _ = given.objects(labels)
        inside = numbers > 0
        pixels = np.bincount(numbers[inside], minlength=1)
        if min_area is None:
            ascending = np.sort(pixels)
            least = _SPECK * ascending[np.searchsorted(np.cumsum(ascending), pixels.sum() / 2)]
        else:
            least = min_area / math.prod(given.steps) * (1 - _ROUNDING)
        kept = labels.copy()
        kept[inside] *= (pixels >= least)[numbers[inside]]
        return kept

    return given.result(objects, (without_small(labels) for labels, _ in given.planes()))
