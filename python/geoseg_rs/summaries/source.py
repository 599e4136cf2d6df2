"""Anything whose pixels can be summarised block by block: a plane, its chunks, or many planes."""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.errors import NoValidPixelError
from geoseg_rs.summaries.bins import Bins, Extent, bins_for, range_without_outliers
from geoseg_rs.summaries.levels import Histogram, PairSums, count_levels, count_pairs

if TYPE_CHECKING:
    from geoseg_rs.selection.plane import Plane

T = TypeVar("T")
Counted = TypeVar("Counted", bound=Histogram)
Reach: TypeAlias = int | Sequence[int]
"""How far a computation looks, in pixels: for all axes, or for each."""

_MOST_RANGE_PASSES = 4


class Source(ABC):
    """Summaries of pixels, all built on `reduce`, and so the same however the pixels are split."""

    _bins: Bins | None = None
    _extent: Extent | None = None
    _histogram: Histogram | None = None
    _counts: Array | None = None

    @abstractmethod
    def reduce(
        self,
        summarise: Callable[["Plane"], T],
        reach: Reach = 0,
        merge: Callable[[T, T], T] = operator.add,
    ) -> T:
        """Summarise each block and merge the results.

        A block holds its own pixels, ``block.core``, and those within ``reach`` of them.
        """

    @abstractmethod
    def planes(self) -> Iterator["Plane"]:
        """Yield the planes one by one."""

    def extent(self) -> Extent:
        """Return the range and number of the valid pixels; raise if there is none."""
        if self._extent is None:
            self._extent = self._extent_within(None, None)
        if not self._extent.pixels:
            raise NoValidPixelError
        return self._extent

    def valid_pixels(self) -> int:
        """Return the number of valid pixels; raise if there is none."""
        return self.extent().pixels if self._counts is None else int(self._counts.sum())

    @property
    def bins(self) -> Bins:
        """The levels of these pixels, which do not depend on their dtype."""
        return self.histogram().bins

    def histogram(self) -> Histogram:
        """Return the histogram of the valid pixels."""
        if self._histogram is None:
            self._histogram = self.count(count_levels)
        return self._histogram

    def pair_sums(self, lags: tuple[int, ...], by_lag: bool = False) -> PairSums:
        """Return the pair sums, pooled over the lags or for each."""
        return self.count(partial(count_pairs, lags=lags, by_lag=by_lag), max(lags))

    def count(self, counter: Callable[..., Counted], reach: Reach = 0) -> Counted:
        """Merge ``counter(block, bins)`` over the blocks, choosing the bins on first use."""
        if self._bins is not None:
            summary = self.reduce(partial(counter, bins=self._bins), reach)
            if not summary.bins.size:
                raise NoValidPixelError
            self._counts = summary.counts
            return summary
        bins = bins_for(self.extent())
        summary = self.reduce(partial(counter, bins=bins), reach)
        above, up_to = -math.inf, math.inf
        for _ in range(_MOST_RANGE_PASSES):
            if bins.exact or not (kept := range_without_outliers(bins, summary.counts)):
                break
            above, up_to = max(above, kept[0]), min(up_to, kept[1])
            rest = self._extent_within(above, up_to)
            if rest.low == rest.high or bins_for(rest) == bins:
                break
            bins = bins_for(rest)
            summary = self.reduce(partial(counter, bins=bins), reach)
        self._bins = bins
        return summary

    def threshold_at(self, bins: Bins, level: int) -> float:
        """Return the lowest ``t`` for which ``pixel > t`` picks the levels above ``level``."""
        if level == bins.size - 1:
            return self.extent().high
        if bins.exact:
            return bins.origin + level
        edge = bins.upper_edge(level)
        below = self._extent_within(None, edge)
        return below.high if below.pixels else edge

    def _extent_within(self, above: float | None, up_to: float | None) -> Extent:
        return self.reduce(partial(block_extent, above=above, up_to=up_to), merge=Extent.merge)


def block_extent(block: "Plane", above: float | None = None, up_to: float | None = None) -> Extent:
    """Return the extent of one block's valid pixels within ``(above, up_to]``; it may have none."""
    return Extent(*_core.extent(block.along_memory(), above, up_to) or (0, 0, 0, True))


class Pooled(Source):
    """The planes of several images as one source. No pair spans two planes.

    Each of ``loaders`` returns some planes, and is called anew for each pass, so files need not
    stay in memory. ``mapper`` is a ``map``, which may be parallel.
    """

    def __init__(
        self,
        loaders: Sequence[Callable[[], Iterable[Source]]],
        mapper: Callable[..., Iterator[Any]] = map,
    ) -> None:
        self._loaders, self._mapper = loaders, mapper

    @classmethod
    def of(cls, planes: Sequence[Source]) -> Source:
        """Pool planes that are at hand."""
        return planes[0] if len(planes) == 1 else cls([partial(iter, planes)])

    def reduce(
        self,
        summarise: Callable[["Plane"], T],
        reach: Reach = 0,
        merge: Callable[[T, T], T] = operator.add,
    ) -> T:
        """Summarise each plane and merge the results."""
        each = partial(_reduce_loaded, summarise=summarise, reach=reach, merge=merge)
        parts: Iterator[T] = self._mapper(each, self._loaders)
        return reduce(merge, parts)

    def planes(self) -> Iterator["Plane"]:
        """Load the planes one by one."""
        return (plane for load in self._loaders for part in load() for plane in part.planes())


def _reduce_loaded(
    load: Callable[[], Iterable[Source]],
    summarise: Callable[["Plane"], T],
    reach: Reach,
    merge: Callable[[T, T], T],
) -> T:
    return reduce(merge, (plane.reduce(summarise, reach, merge) for plane in load()))
