"""A sample of whole rows and columns, from which the settings of filters are estimated."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from geoseg_rs.arrays import Array
from geoseg_rs.filters import Floats, Grid, floats
from geoseg_rs.selection.plane import Plane

_SAMPLES = 1 << 16
"""About this many valid pixels are sampled along each axis."""
_FEWEST_LINES = 32
_MOST_SAMPLES = 1 << 21
_GOLDEN = (math.sqrt(5) - 1) / 2
_GLARE = 20
_ROUNDEST = 64
"""An image with fewer steps than this from dark to bright is drawn so, and not rounded."""


class Units(NamedTuple):
    """The values that filters work on: the plane's levels, whatever its dtype, not rounded."""

    origin: float
    width: float
    limits: tuple[float, float] | None
    """Where far outliers are held, if there are any."""
    step: float
    """The levels from one value that the image can take to the next."""

    @classmethod
    def of(cls, plane: Plane) -> Self:
        """Return the units of a plane."""
        bins, occupied = plane.bins, np.flatnonzero(plane.histogram().counts)
        gap = int(np.diff(occupied).min(initial=bins.size))
        step = max(1.0, min(gap, bins.size / _ROUNDEST))
        extent = plane.extent()
        held = extent.low < bins.origin or extent.high > bins.value(bins.size)
        return cls(bins.origin, bins.width, (0, bins.size - 1) if held else None, step)

    def view(self, block: Plane, sign: int = 1, less: Grid | None = None) -> Floats:
        """Return a block in these units; ``sign=-1`` turns it upside down."""
        limits = self.limits and (self.limits if sign > 0 else (-self.limits[1], -self.limits[0]))
        return Floats(block, self.origin, sign / self.width, limits, less)


AS_THEY_ARE = Units(0, 1.0, None, 1.0)


@dataclass(frozen=True, eq=False)
class Layout:
    """Where the transects run: across the box that holds the valid pixels, along every axis."""

    start: tuple[int, ...]
    shape: tuple[int, ...]
    spacing: tuple[float, ...]
    places: tuple[Array, ...]
    """For each axis, a row for each line along it: where in the box it starts."""

    @classmethod
    def of(cls, plane: Plane) -> Self:
        """Lay out the transects of a plane."""
        pixels, start, shape = plane.valid_pixels(), (0,) * len(plane.shape), plane.shape
        if pixels < math.prod(shape):
            first, negated_end = plane.reduce(_bounds, merge=lambda a, b: np.minimum(a, b))
            start, shape = tuple(first.tolist()), tuple((-negated_end - first).tolist())
        samples = min(_SAMPLES * math.prod(shape) // pixels, _MOST_SAMPLES)
        places = tuple(_places(shape, axis, samples) for axis in range(len(shape)))
        return cls(start, shape, plane.spacing, places)

    @property
    def axes(self) -> list[int]:
        """The axes that show the size of things: the two longest of those with fine steps."""
        axes = sorted(range(len(self.shape)), key=lambda axis: (self.shape[axis], axis))
        return [axis for axis in axes if self.spacing[axis] < 1.5 * min(self.spacing)][-2:]

    @property
    def length(self) -> int:
        """The length of the longest of `axes`."""
        return self.shape[self.axes[-1]]

    def is_filled_by(self, scale: float) -> bool:
        """Tell whether objects of this scale are too large to be seen with their surroundings."""
        return 8 * scale >= self.length

    def sample(self, plane: Plane, units: Units = AS_THEY_ARE) -> "Transects":
        """Read the transects. Blocks only contribute pieces, so any tiling gives the same."""
        lines = [
            np.full((len(places), length), np.nan, np.float32)
            for places, length in zip(self.places, self.shape, strict=True)
        ]
        for axis, which, span, values in plane.reduce(partial(self._pieces, units=units)):
            lines[axis][which, span] = values
        return Transects(self, tuple(lines))

    def _pieces(self, block: Plane, units: Units) -> list[tuple[int, Array, slice, Array]]:
        origin = np.subtract(block.origin, self.start)
        own = np.array(block.core or [(0, length) for length in block.shape]).T + origin
        low, high = np.maximum(own[0], 0), np.minimum(own[1], self.shape)
        pieces = []
        for axis, places in enumerate(self.places if (low < high).all() else ()):
            others = np.arange(len(low)) != axis
            which = np.flatnonzero(((low <= places) & (places < high))[:, others].all(axis=1))
            span = slice(low[axis] - origin[axis], high[axis] - origin[axis])
            index = (*(places[which] - origin)[:, others].T, span)
            pixels = np.moveaxis(block.pixels, axis, -1)[index]
            mask = None if block.mask is None else np.moveaxis(block.mask, axis, -1)[index]
            values = floats(units.view(Plane(pixels, mask)))
            pieces.append((axis, which, slice(low[axis], high[axis]), values))
        return pieces


@dataclass(frozen=True, eq=False)
class Transects:
    """For each axis, the values of the lines along it, with NaN for an excluded pixel."""

    layout: Layout
    lines: tuple[Array, ...]

    @property
    def fine(self) -> list[Array]:
        """The lines along `Layout.axes`."""
        return [self.lines[axis] for axis in self.layout.axes]

    def values(self) -> Array:
        """Return the valid values of the `fine` lines."""
        return _valid(self.fine)

    def bends(self, lag: int) -> Array:
        """Return twice each pixel less the two that lie ``lag`` to either side: 0 on any slope."""
        return _valid(_bends(lines, lag) for lines in self.fine)

    def spread(self, lag: int) -> float:
        """Return the deviation of white noise with the same median bend. Edges barely move it."""
        sizes = np.abs(self.bends(lag))
        if not sizes.size:
            return 0.0
        sizes.partition(sizes.size // 2)
        return float(sizes[sizes.size // 2]) / (0.6745 * math.sqrt(6))

    def without_glare(self) -> Self | None:
        """Return the lines less their extreme 2% at each end, if those would drown out the rest."""
        values = self.values()
        if not values.size:
            return None
        low, high = np.quantile(values[:: 1 + values.size // 10_000], [0.02, 0.98]).tolist()
        if np.ptp(values) <= _GLARE * (high - low):
            return None
        return self.with_lines(lines.clip(low, high) for lines in self.lines)

    def with_lines(self, lines: Iterable[Array]) -> Self:
        """Return other values along the same lines."""
        return replace(self, lines=tuple(lines))


def _bends(lines: Array, lag: int) -> Array:
    middle = lines[:, lag:-lag]
    bends = middle + middle
    bends -= lines[:, : -2 * lag]
    bends -= lines[:, 2 * lag :]
    return bends


def _valid(parts: Iterable[Array]) -> Array:
    values = np.concatenate([part.ravel() for part in parts])
    return values[~np.isnan(values)] if np.isnan(values.max(initial=0)) else values


def _bounds(block: Plane) -> Array:
    """Return the start and the negated end of the valid pixels, so that minima merge both."""
    valid = np.broadcast_to(True, block.shape) if block.valid is None else block.valid
    bounds = np.full((2, valid.ndim), np.iinfo(np.int64).max)
    for axis, origin in enumerate(block.origin):
        others = tuple(other for other in range(valid.ndim) if other != axis)
        if (found := origin + np.flatnonzero(valid.any(axis=others))).size:
            bounds[:, axis] = found[0], -found[-1] - 1
    return bounds


def _places(shape: tuple[int, ...], axis: int, samples: int) -> Array:
    """Spread lines evenly but not regularly, so that no pattern can hide between them."""
    across = (*shape[:axis], 1, *shape[axis + 1 :])
    available = math.prod(across)
    count = min(available, max(_FEWEST_LINES, samples // shape[axis]))
    edges = np.arange(count + 1) * available // count
    chosen = edges[:-1] + (np.diff(edges) * ((np.arange(count) + 1) * _GOLDEN % 1)).astype(int)
    return np.stack(np.unravel_index(chosen, across), axis=1)
