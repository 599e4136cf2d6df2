"""One grey 2-D or 3-D image with its mask: what every method works on."""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from geoseg_rs import _core
from geoseg_rs.arrays import Array, by_rows, for_kernels
from geoseg_rs.summaries.bins import NATIVE_BINS, Bins
from geoseg_rs.summaries.source import Reach, Source

T = TypeVar("T")


class Plane(Source):
    """A grey 2-D or 3-D image, already cropped, with its mask.

    A method that uses only `map`, `reduce` and the summaries runs on Dask arrays too, with the
    same result. One that reads `pixels` needs the image in memory.

    Attributes
    ----------
    data : ndarray or Dask array
        The values, in the image's own dtype. Never write to it.
    mask : ndarray of uint8, or None
        0 where a pixel is masked. NaN and infinite pixels are excluded too; see `valid`.
    spacing : tuple of float
        The step along each axis, relative to the finest.
    channels : tuple of Plane
        Red, green and blue, or the C axis with ``vector=True``. Empty for a grey image.
    origin : tuple of int
        Where a block starts in the whole plane.
    core : tuple of (start, stop), or None
        The part of a block that is its own; the rest is halo. None means all of it.

    Examples
    --------
    >>> plane = gs.Plane(np.array([[1.0, 5.0, np.nan]]))
    >>> plane.extent().high, plane.valid
    (5.0, array([[ True,  True, False]]))
    >>> plane.map(lambda block: block.pixels > 2, dtype=bool).pixels
    array([[0, 1, 0]], dtype=uint8)
    """

    channels: tuple["Plane", ...] = ()
    core: tuple[tuple[int, int], ...] | None = None

    def __init__(
        self, data: Array, mask: Array | None = None, spacing: Sequence[float] | None = None
    ) -> None:
        self.data = self._prepared(data)
        self.mask = mask if mask is None or mask.dtype == np.uint8 else mask.view(np.uint8)
        self.spacing = tuple(spacing or (1.0,) * data.ndim)
        self.origin = (0,) * data.ndim
        self._bins = NATIVE_BINS.get(self.data.dtype)

    _prepared = staticmethod(for_kernels)

    @property
    def pixels(self) -> Array:
        """The values, in memory."""
        return self.data

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return self.data.shape

    @property
    def own(self) -> tuple[slice, ...]:
        """`core` as an index."""
        return tuple(slice(*ends) for ends in self.core or ())

    @cached_property
    def valid(self) -> Array | None:
        """True where a pixel is finite and inside the mask, or None if all are."""
        valid = None if self.mask is None else self.mask != 0
        if self._may_hold_nan():
            finite: Array = np.isfinite(self.data)
            return finite if valid is None else finite & valid
        return valid

    def valid_pixels(self) -> int:
        """Return the number of valid pixels; raise if there is none."""
        complete = self.mask is None and self.core is None and self.data.dtype.kind != "f"
        return self.data.size if complete else super().valid_pixels()

    def _may_hold_nan(self) -> bool:
        if self.data.dtype.kind != "f":
            return False
        return self.core is not None or self._extent is None or self._extent.pixels < self.data.size

    def reduce(
        self,
        summarise: Callable[..., T],
        reach: Reach = 0,
        merge: Callable[[T, T], T] = operator.add,
        others: Sequence["Plane"] = (),
    ) -> T:
        """Merge ``summarise(block, *blocks_of_others)`` over the blocks.

        A block holds the pixels within ``reach`` of its `core`, and only the core may be counted.
        In memory, the plane is the only block.
        """
        return summarise(self, *others)

    def planes(self) -> Iterator["Plane"]:
        """Yield this plane."""
        yield self

    def map(
        self,
        compute: Callable[..., Array],
        *others: "Plane",
        reach: Reach = 0,
        dtype: DTypeLike,
    ) -> "Plane":
        """Return the plane of ``compute(block, *blocks_of_others)``, with the same valid pixels.

        ``compute`` returns an array of ``dtype`` in the block's shape. Each of its values may
        depend on pixels up to ``reach`` away, and on nothing else that differs between blocks.
        """
        return self.like(self._mapped(compute, others, reach, dtype))

    def _mapped(
        self,
        compute: Callable[..., Array],
        others: Sequence["Plane"],
        reach: Reach,
        dtype: DTypeLike,
    ) -> Array:
        return compute(self, *others)

    def like(self, data: Array) -> "Plane":
        """Return a plane of other values with the same valid pixels and geometry."""
        mask = self.valid if self._may_hold_nan() else self.mask
        plane = type(self)(data, mask, self.spacing)
        plane.origin, plane.core = self.origin, self.core
        return plane

    def along_memory(self) -> "Plane":
        """Return the plane, turned over if it is stored by columns: for work that ignores axes."""
        if not self.pixels.flags.fnc:
            return self
        turned = Plane(self.pixels.T, None if self.mask is None else self.mask.T)
        turned.core = self.core and self.core[::-1]
        return turned

    def by_rows(self) -> "Plane":
        """Return the plane, copied if it is stored by columns: for work that follows the rows."""
        data, mask = by_rows(self.data), None if self.mask is None else by_rows(self.mask)
        if data is self.data and mask is self.mask:
            return self
        plane = Plane(data, mask, self.spacing)
        plane.origin, plane.core, plane.channels = self.origin, self.core, self.channels
        return plane

    def levels(self, bins: Bins | None = None) -> "Plane":
        """Return the level of each pixel as uint16: the same for a picture in any dtype."""
        return self.map(partial(_levels, bins=bins or self.bins), dtype=np.uint16)

    def classify(self, thresholds: Sequence[float], foreground: str = "bright") -> "Plane":
        """Return the class of each pixel as uint8, from 0 for background and excluded pixels."""
        each = partial(_classify, thresholds=list(thresholds), dark=foreground == "dark")
        return type(self)(self._mapped(each, (), 0, np.uint8), self.mask, self.spacing)


def _filled(kernel: Callable[..., None], block: Plane, dtype: DTypeLike, *settings: Any) -> Array:
    out = np.empty(block.shape, dtype)
    kernel(block, *settings, out)
    return out


def _levels(block: Plane, bins: Bins) -> Array:
    return _filled(_core.levels, block, np.uint16, bins)


def _classify(block: Plane, thresholds: list[float], dark: bool) -> Array:
    turned = block.along_memory()
    labels = _filled(_core.classify, turned, np.uint8, thresholds, dark)
    return labels if turned is block else labels.T
