"""The summaries that count by level: the histogram and the pair sums."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.summaries.bins import MAX_LEVELS, Bins

if TYPE_CHECKING:
    from geoseg_rs.selection.plane import Plane

_LIMB = 2**32


@dataclass(eq=False)
class Histogram:
    """The number of valid pixels at each level. Add two to merge them.

    For whole numbers, level 0 is the least value present and the last level the greatest, so the
    histogram of a picture is the same in every dtype.

    Attributes
    ----------
    bins : Bins
        What each level stands for.
    counts : ndarray of int64
        One count for each level.

    Examples
    --------
    >>> both = gs.histogram(np.array([[3, 4]])) + gs.histogram(np.array([[4, 6]]))
    >>> both.values, both.counts
    (array([3., 4., 5., 6.]), array([1, 2, 0, 1]))
    >>> gs.threshold(both, "otsu")
    4
    """

    bins: Bins
    counts: Array = field(repr=False)

    _BY_LEVEL: ClassVar[tuple[str, ...]] = ("counts",)

    @property
    def levels(self) -> Array:
        """The level numbers, from 0."""
        return np.arange(self.bins.size)

    @property
    def values(self) -> Array:
        """The pixel value of each level."""
        return np.asarray(self.bins.value(self.levels))

    def __add__(self, other: Self) -> Self:
        if type(other) is not type(self):
            return NotImplemented
        bins = _joint_bins(self.bins, other.bins)
        sums = {}
        for name in self._BY_LEVEL:
            total = sums[name] = np.zeros((*getattr(self, name).shape[:-1], bins.size), np.int64)
            for part in (self, other):
                start = int(part.bins.origin - bins.origin) if part.bins.size else 0
                total[..., start : start + part.bins.size] += getattr(part, name)
        return replace(self, bins=bins, **sums)


@dataclass(eq=False)
class PairSums(Histogram):
    """A histogram with the sums over pairs that `geostat` needs. Add two to merge them.

    A pair is two valid pixels that lie one of `lags` apart along an axis.

    Attributes
    ----------
    lags : tuple of int
        The distances, in pixels.
    pairs : ndarray of int64, shape (groups, 2, levels)
        The number of pairs by their higher level, then by their lower level. There is one group,
        or one for each lag.
    limbs : ndarray of int64, shape (groups, 2, 2, levels)
        `squares` held exactly, as multiples of 2**32 and remainders.

    Examples
    --------
    >>> sums = gs.pair_sums(np.array([[0, 2, 2]]), lags=1)
    >>> sums.pairs[0]
    array([[0, 0, 2],
           [1, 0, 1]])
    >>> (sums + sums).squares[0]
    array([[0., 0., 8.],
           [8., 0., 0.]])
    """

    lags: tuple[int, ...]
    pairs: Array = field(repr=False)
    limbs: Array = field(repr=False)

    _BY_LEVEL = ("counts", "pairs", "limbs")

    @property
    def squares(self) -> Array:
        """The summed squared differences of the pairs, in levels, shaped like `pairs`."""
        return np.asarray(self.limbs[:, 0] * float(_LIMB) + self.limbs[:, 1])

    def __add__(self, other: Self) -> Self:
        if isinstance(other, PairSums) and (
            (self.lags, len(self.pairs)) != (other.lags, len(other.pairs))
        ):
            raise ValueError(f"only pair sums of the same lags merge: {self.lags}, {other.lags}")
        total = super().__add__(other)
        if total is not NotImplemented:
            total.limbs[:, 0] += total.limbs[:, 1] >> 32
            total.limbs[:, 1] &= _LIMB - 1
        return total


def count_levels(block: "Plane", bins: Bins) -> Histogram:
    """Return the histogram of one block."""
    first, counts = _core.histogram(block.along_memory(), bins, bins.exact)
    return Histogram(Bins(bins.origin + first, bins.width, len(counts)), counts)


def count_pairs(block: "Plane", bins: Bins, lags: tuple[int, ...], by_lag: bool) -> PairSums:
    """Return the pair sums of one block."""
    groups = [(lag,) for lag in lags] if by_lag else [lags]
    found = [_core.pair_sums(block.along_memory(), bins, group, bins.exact) for group in groups]
    first, counts, pairs, limbs = found[0]
    if by_lag:
        pairs, limbs = np.stack([one[2] for one in found]), np.stack([one[3] for one in found])
    else:
        pairs, limbs = pairs[None], limbs[None]
    return PairSums(Bins(bins.origin + first, bins.width, len(counts)), counts, lags, pairs, limbs)


def _joint_bins(first: Bins, second: Bins) -> Bins:
    if first == second or not second.size:
        return first
    if not first.size:
        return second
    origin = min(first.origin, second.origin)
    size = int(max(first.origin + first.size, second.origin + second.size) - origin)
    if first.exact and second.exact and size <= MAX_LEVELS:
        return Bins(origin, 1.0, size)
    raise ValueError(
        f"only summaries with the same bins merge, not {first} and {second}: pass bins="
    )
