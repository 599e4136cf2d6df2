"""Metrics that compare pixel with pixel: the overlap of foregrounds, and errors of value."""

import math
from collections.abc import Callable
from functools import reduce
from numbers import Real
from typing import NamedTuple, Self, TypeVar

from geoseg_rs import _core
from geoseg_rs.errors import NoValidPixelError
from geoseg_rs.image import ImageLike
from geoseg_rs.metrics.metric import SCORES, public
from geoseg_rs.metrics.pair import NOTHING_TO_SCORE, Labels, Pair, Truth, mean, pairs_of
from geoseg_rs.selection.plane import Plane
from geoseg_rs.summaries.bins import Extent
from geoseg_rs.summaries.source import block_extent
from geoseg_rs.threads import ThreadLimit

T = TypeVar("T")


@public
def dice(pair: Pair) -> float:
    """Twice the shared foreground (``> 0``) over the sum of both. Two empty masks give 1.

    Examples
    --------
    >>> gs.metrics.dice([[0, 1, 1, 1]], [[0, 0, 0, 255]])
    0.5
    """
    return pair.overlap.dice


@public
def jaccard(pair: Pair) -> float:
    """The intersection of the foregrounds (``> 0``) over their union. Two empty masks give 1.

    Examples
    --------
    >>> gs.metrics.jaccard([[1, 1, 1, 1]], [[0, 0, 0, 1]])
    0.25
    """
    return pair.overlap.jaccard


@public
def precision(pair: Pair) -> float:
    """The share of the predicted foreground (``> 0``) that is true.

    An empty prediction gives 1 if the truth is empty too, and else 0.

    Examples
    --------
    >>> gs.metrics.precision([[0, 0, 1, 1]], [[0, 0, 0, 1]])
    0.5
    """
    return pair.overlap.precision


@public
def recall(pair: Pair) -> float:
    """The share of the true foreground (``> 0``) that is predicted.

    An empty truth gives 1 if the prediction is empty too, and else 0.

    Examples
    --------
    >>> gs.metrics.recall([[0, 0, 1, 1]], [[0, 0, 0, 1]])
    1.0
    """
    return pair.overlap.recall


@public
def mean_absolute_error(pair: Pair) -> float:
    """The mean absolute difference of the values. 0 is best.

    Masks are compared as ``> 0``, which gives the share of wrong pixels. That is so if a side is
    bool or a `Segmentation`, or if neither holds a value but 0, 1, 255 or 65,535.

    Examples
    --------
    >>> gs.metrics.mean_absolute_error([[10, 20]], [[13, 19]])
    2.0
    >>> gs.metrics.mean_absolute_error([[0, 1, 1, 1]], [[0, 0, 255, 255]])
    0.25
    """
    if not pair.are_labels and (sums := _differences(pair)).grey:
        return sums.absolute / sums.pixels
    return pair.overlap.mean_absolute_error


def psnr(
    prediction: Labels,
    truth: Truth,
    *,
    data_range: float | None = None,
    mask: ImageLike | None = None,
    ignore: int | None = None,
    axes: str | None = None,
    threads: int | None = None,
) -> float:
    """The peak signal-to-noise ratio, ``10·log10(range² / MSE)``, in dB. Equal images give inf.

    Masks, as `mean_absolute_error` recognises them, are compared as ``> 0`` with range 1.

    Parameters
    ----------
    prediction, truth, mask, ignore, axes, threads
        As for `geoseg_rs.evaluate`.
    data_range : float, optional
        The range of grey values. The default is that of an 8-bit or 16-bit dtype; otherwise 1 if
        all values lie from 0 to 1, and else the span of the values of both images.

    Returns
    -------
    float
        With several truths, the mean.

    Examples
    --------
    >>> gs.metrics.psnr([[10, 20]], [[11, 19]], data_range=100)
    40.0
    """
    if data_range is not None and not (isinstance(data_range, Real) and 0 < data_range < math.inf):
        raise ValueError(f"data_range must be a positive number, not {data_range!r}")
    with ThreadLimit(threads):
        pairs = pairs_of(prediction, truth, mask, ignore, axes=axes)
        return mean([_psnr(pair, data_range) for pair in pairs])


def _psnr(pair: Pair, data_range: float | None = None) -> float:
    if not pair.are_labels and (sums := _differences(pair)).grey:
        error, peak = sums.squared / sums.pixels, data_range or _range_of(pair)
    else:
        error, peak = pair.overlap.mean_absolute_error, 1
    return 20 * math.log10(peak) - 10 * math.log10(error) if error else math.inf


SCORES["psnr"] = _psnr


class _Differences(NamedTuple):
    pixels: int
    absolute: float
    squared: float
    grey: bool
    """Whether a value occurs that no mask holds."""

    def merge(self, other: Self) -> "_Differences":
        return _Differences(
            self.pixels + other.pixels,
            self.absolute + other.absolute,
            self.squared + other.squared,
            self.grey or other.grey,
        )


def _over_channels(
    pair: Pair, summarise: Callable[[Plane, Plane], T], merge: Callable[[T, T], T]
) -> T:
    sides = (pair.prediction, pair.truth)
    channels = max(side.shape[-1] if side.ndim > len(pair.axes) else 1 for side in sides)
    return reduce(merge, (pair.reduce(summarise, c, merge) for c in range(channels)))


def _differences(pair: Pair) -> _Differences:
    sums = _over_channels(pair, _block_differences, _Differences.merge)
    if not sums.pixels:
        raise NoValidPixelError(NOTHING_TO_SCORE)
    return sums


def _block_differences(prediction: Plane, truth: Plane) -> _Differences:
    return _Differences(*_core.differences(prediction, truth))


def _block_extent(prediction: Plane, truth: Plane) -> Extent:
    """Return the extent of both sides, where both are valid."""
    ours, theirs = (block_extent(side) for side in (prediction, truth))
    if ours.pixels == theirs.pixels == truth.pixels[truth.own].size:
        return ours.merge(theirs)
    first, second = prediction.valid, truth.valid
    valid = second if first is None else first if second is None else first & second
    return Extent.merge(*(block_extent(Plane(side.pixels, valid)) for side in (prediction, truth)))


def _range_of(pair: Pair) -> float:
    dtypes = [side.dtype for side in (pair.prediction, pair.truth)]
    if small := [dtype.itemsize for dtype in dtypes if dtype.kind in "iu" and dtype.itemsize <= 2]:
        return float(256 ** max(small) - 1)
    low, high, *_ = _over_channels(pair, _block_extent, Extent.merge)
    return 1.0 if 0 <= low <= high <= 1 else high - low
