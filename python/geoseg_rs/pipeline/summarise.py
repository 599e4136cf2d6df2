"""The calls that stop at a summary."""

from collections.abc import Sequence
from functools import partial

from geoseg_rs.image import ImageLike
from geoseg_rs.selection.exclusion import Crop, MaskLike
from geoseg_rs.selection.select import select
from geoseg_rs.summaries.bins import Bins
from geoseg_rs.summaries.levels import Histogram, PairSums, count_levels, count_pairs
from geoseg_rs.summaries.source import Pooled
from geoseg_rs.summaries.variogram import Semivariogram, lag_list, variogram_of
from geoseg_rs.threads import ThreadLimit


def histogram(
    image: ImageLike,
    *,
    bins: Bins | None = None,
    mask: MaskLike = None,
    crop: Crop = None,
    channel: int | str | None = None,
    axes: str | None = None,
    threads: int | None = None,
) -> Histogram:
    """Count the valid pixels at each level, over all planes.

    Parameters
    ----------
    image, mask, crop, channel, axes, threads
        As for `segment`.
    bins : Bins, optional
        Give the same bins to summaries of fractional values that are to be merged.

    Returns
    -------
    Histogram
        `threshold` takes it in place of an image.

    Examples
    --------
    >>> gs.histogram(np.array([[0.1, 0.2, 0.9]]), bins=gs.Bins(0.0, 0.25, 4)).counts
    array([2, 0, 0, 1])
    """
    with ThreadLimit(threads):
        selection = select(image, mask=mask, crop=crop, channel=channel, axes=axes)
        source = Pooled.of(list(selection.planes()))
        return source.reduce(partial(count_levels, bins=bins)) if bins else source.histogram()


def pair_sums(
    image: ImageLike,
    lags: int | Sequence[int] = 3,
    *,
    by_lag: bool = False,
    bins: Bins | None = None,
    mask: MaskLike = None,
    crop: Crop = None,
    channel: int | str | None = None,
    axes: str | None = None,
    threads: int | None = None,
) -> PairSums:
    """Sum the pairs of valid pixels by level, over all planes.

    Parameters
    ----------
    image, mask, crop, channel, axes, threads
        As for `segment`.
    lags : int or sequence of int, optional
        ``n`` means 1 to n.
    by_lag : bool, optional
        Keep the lags apart, as ``estimator="per_lag"`` needs.
    bins : Bins, optional
        As for `histogram`.

    Returns
    -------
    PairSums
        `threshold` takes it in place of an image.

    Examples
    --------
    >>> left, right = np.array([[1, 2, 8, 9]]), np.array([[2, 1, 9, 8]])
    >>> gs.threshold(gs.pair_sums(left) + gs.pair_sums(right), "geostat")
    2
    """
    with ThreadLimit(threads):
        listed = lag_list(lags)
        selection = select(image, mask=mask, crop=crop, channel=channel, axes=axes)
        source = Pooled.of(list(selection.planes()))
        if bins is None:
            return source.pair_sums(listed, by_lag)
        return source.reduce(
            partial(count_pairs, bins=bins, lags=listed, by_lag=by_lag), max(listed)
        )


def semivariogram(
    image: ImageLike,
    lags: int | Sequence[int] = 32,
    *,
    axis: str | None = None,
    mask: MaskLike = None,
    crop: Crop = None,
    channel: int | str | None = None,
    axes: str | None = None,
    threads: int | None = None,
) -> Semivariogram:
    """Return half the mean squared difference of valid pixels at each distance along an axis.

    Parameters
    ----------
    image, mask, crop, channel, axes, threads
        As for `segment`. The planes of a stack are pooled.
    lags : int or sequence of int, optional
        The distances in pixels. ``n`` means 1 to n.
    axis : {"Z", "Y", "X"}, optional
        Use the pairs along this axis only. The default pools all spatial axes.

    Returns
    -------
    Semivariogram
        With ``lags``, ``gamma``, ``pairs``, ``covariance`` and ``correlogram``.

    Examples
    --------
    >>> ramp = np.tile(np.arange(8), (4, 1))
    >>> gs.semivariogram(ramp, lags=3, axis="X").gamma
    array([0.5, 2. , 4.5])
    """
    with ThreadLimit(threads):
        listed = lag_list(lags)
        selection = select(image, mask=mask, crop=crop, channel=channel, axes=axes)
        found = variogram_of(Pooled.of(list(selection.planes())), listed, selection.spatial_axes)
    return found if axis is None else found.along(axis)
