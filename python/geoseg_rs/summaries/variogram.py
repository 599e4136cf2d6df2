"""The experimental semivariogram, with the covariance and the correlogram."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Self

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.errors import SettingError
from geoseg_rs.summaries.source import Source

if TYPE_CHECKING:
    from geoseg_rs.selection.plane import Plane

MAX_LAGS = 4096
_UNIT_BITS = 25
"""The kernel takes values from 0 to 2**25."""


def lag_list(lags: int | Sequence[int]) -> tuple[int, ...]:
    """Return the lags that ``lags=`` stands for: 1 to n, or those named."""
    listed = range(1, int(lags) + 1) if isinstance(lags, Integral) else lags
    if (
        isinstance(listed, Sequence | np.ndarray)
        and 0 < len(listed) <= MAX_LAGS
        and all(isinstance(lag, Integral) and 0 < int(lag) < 2**31 for lag in listed)
    ):
        return tuple(dict.fromkeys(map(int, listed)))
    raise SettingError(
        f"lags must be a count from 1 to {MAX_LAGS} or a list of positive integers, not {lags!r}"
    )


@dataclass(frozen=True, eq=False)
class Semivariogram:
    """How unlike two pixels are, by their distance. A lag with no pair gives NaN.

    Attributes
    ----------
    lags : ndarray of int
        The distances, in pixels.
    axes : str
        The axes whose pairs are pooled.

    Examples
    --------
    >>> stripes = np.array([[0, 4, 0, 4], [0, 4, 0, 4]])
    >>> found = gs.semivariogram(stripes, lags=2)
    >>> found.pairs, found.gamma
    (array([10,  4]), array([4.8, 0. ]))
    >>> found.along("X").correlogram
    array([-1.,  1.])
    """

    lags: Array
    axes: str
    sums: Array = field(repr=False)
    """Python integers, by axis and lag; see ``LagSums`` in the core."""
    scale: float = field(repr=False)

    @property
    def pairs(self) -> Array:
        """The number of pairs at each lag."""
        return np.asarray(self._pooled[0], dtype=np.int64)

    @property
    def gamma(self) -> Array:
        """Half the mean squared difference of the pairs."""
        pairs, differences = self._pooled[:2]
        return _ratio(differences, 2 * pairs) / self.scale / self.scale

    @property
    def covariance(self) -> Array:
        """The covariance of the first and the second pixels of the pairs."""
        return self._spreads()[0] / self.scale / self.scale

    @property
    def correlogram(self) -> Array:
        """The correlation of the first and the second pixels of the pairs."""
        both, first, second = self._spreads()
        return _ratio(both, np.sqrt(np.maximum(first * second, 0)))

    def along(self, axis: str) -> Self:
        """Return the semivariogram of the pairs along one axis, such as ``"X"``."""
        if axis not in tuple(self.axes):
            raise ValueError(f"axis must be one of {', '.join(self.axes)}, not {axis!r}")
        return replace(self, axes=axis, sums=self.sums[[self.axes.index(axis)]])

    @property
    def _pooled(self) -> Array:
        return np.asarray(self.sums.sum(axis=0).T)

    def _spreads(self) -> list[Array]:
        """Return the covariance and both variances, subtracting in exact integers."""
        pairs, differences, a, b, aa, bb = self._pooled
        unit = 4**_UNIT_BITS
        twice = [(aa + bb - differences, a * b), (2 * aa, a * a), (2 * bb, b * b)]
        return [
            _ratio(products * pairs * unit - 2 * means, 2 * unit * pairs * pairs)
            for products, means in twice
        ]

    def _repr_png_(self) -> bytes | None:
        from geoseg_rs.report.display import semivariogram_png

        return semivariogram_png(self)


def variogram_of(source: Source, lags: tuple[int, ...], axes: str, every: int = 1) -> Semivariogram:
    """Return the semivariogram of a source whose spatial axes are ``axes``.

    With ``every=n``, only pairs that start in every n-th row are counted.
    """
    extent = source.extent()
    # A power of two keeps whole numbers exact.
    exponent = math.frexp(extent.high / 2 - extent.low / 2)[1] + 1
    scale = 2.0 ** min(_UNIT_BITS - exponent, 1000)
    each = partial(_block_sums, scaling=(extent.low, scale), lags=lags, every=every)
    return Semivariogram(np.array(lags), axes, source.reduce(each, max(lags))[-len(axes) :], scale)


def _block_sums(
    block: "Plane", scaling: tuple[float, float], lags: tuple[int, ...], every: int
) -> Array:
    steps = [(axis, lag) for axis in range(3) for lag in lags]
    sums = _core.lag_sums(block, scaling, steps, every, sum(block.origin[:-1]))
    return np.array(sums, dtype=object).reshape(3, len(lags), -1)


def _ratio(above: Array, below: Array) -> Array:
    return np.array([a / b if b else math.nan for a, b in zip(above, below, strict=True)])
