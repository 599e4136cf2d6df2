"""Grey values as a surface to smooth, open and bend: what `vessels` and `spots` share."""

import math
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np

from geoseg_rs import _core, filters
from geoseg_rs.arrays import Array
from geoseg_rs.selection.plane import Plane

Box: TypeAlias = tuple[slice, ...]

_FEWEST_SLICES = 8
"""A thinner stack shows no shape in depth, and is taken slice by slice."""
_SAMPLE = 20_000
_LEAST_WEIGHT = 1e-4
_NORMAL_MEDIAN = 0.6745
"""The median size of a standard normal variable."""


@dataclass(frozen=True)
class Surface:
    """Heights on a grid with gaps. Lengths are in the unit of `steps`."""

    heights: Array
    """As float32. Those in the gaps take part in nothing."""
    valid: Array
    steps: tuple[float, ...]
    """The distance between pixels along each axis; infinite between slices that stand alone."""

    @property
    def axes(self) -> list[int]:
        """The axes along which pixels are neighbours."""
        return [axis for axis, step in enumerate(self.steps) if step < math.inf]

    @property
    def plane(self) -> Plane:
        """The surface as the filters take it."""
        return Plane(self.heights, self.valid, self.steps)

    def __neg__(self) -> Self:
        return self.like(-self.heights)

    def like(self, heights: Array) -> Self:
        """Return other heights on the same grid."""
        return replace(self, heights=heights)

    def pixels(self, length: float) -> list[int]:
        """Return a length in whole pixels along each axis, at most the axis itself."""
        sides = zip(self.steps, self.valid.shape, strict=True)
        return [min(int(length / step + 0.5), side) for step, side in sides]

    def quantile(self, share: float) -> float:
        """Return a quantile of the valid heights, from an even sample of them."""
        heights = self.heights[self.valid]
        some = heights[:: len(heights) // _SAMPLE | 1]
        rank = int(share * len(some))
        return float(np.partition(some, rank)[rank]) if len(some) else 0.0

    def noise(self) -> float:
        """Return the deviation of white noise, from the median second difference along rows."""
        whole = self.valid[..., 2:] & self.valid[..., 1:-1] & self.valid[..., :-2]
        bends = Surface(abs(np.diff(self.heights, 2)), whole, self.steps)
        return bends.quantile(1 / 2) / (_NORMAL_MEDIAN * math.sqrt(6))

    def smoothed(self, sigma: float) -> Self:
        """Return the Gaussian mean of the valid heights, also in gaps; NaN if none is in reach."""

        def blurred(values: Array) -> Array:
            return filters.gaussian(Plane(values, None, self.steps), sigma)

        if self.valid.all():
            return self.like(blurred(self.heights))
        weights = blurred(self.valid)
        weights[weights < _LEAST_WEIGHT] = np.nan
        return self.like(blurred(np.where(self.valid, self.heights, 0)) / weights)

    def highest(self, radius: float) -> Array:
        """Return the greatest valid height in the box round each pixel."""
        return filters.maximum(self.plane, self.pixels(radius))

    def opened(self, radius: float) -> Self:
        """Cut off the peaks in which no box fits.

        A box may hang over the frame or a gap, so that a slope that ends there is no peak.
        """
        radii, high = self.pixels(radius), np.finfo(np.float32).max
        margins = [(r, r) for r in radii]
        padded = np.pad(np.where(self.valid, self.heights, high), margins, constant_values=high)
        inner = tuple(slice(r, r + side) for r, side in zip(radii, self.valid.shape, strict=True))
        return self.like(np.where(self.valid, filters.opening(Plane(padded), radii)[inner], 0))

    def curvatures(self) -> Array:
        """Return the principal curvatures, ascending along a new first axis; a peak's are > 0.

        It reads the heights in the gaps too, so they must come from `smoothed`.
        """
        *rows, width = self.valid.shape
        out = np.empty((*rows, len(self.axes), width), np.float32)
        steps = (math.inf, *self.steps)[-3:]
        _core.curvatures(np.ascontiguousarray(self.heights), steps, out.reshape(*rows, -1))
        return np.moveaxis(out, -2, 0)

    def binned(self, step: float) -> "Surface":
        """Return the means of cells of pixels that are about ``step`` wide."""
        size = [max(pixels, 1) for pixels in self.pixels(step)]
        if max(size) == 1:
            return self
        means = filters.shrink(self.plane, size).values
        steps = tuple(own * pixels for own, pixels in zip(self.steps, size, strict=True))
        return Surface(means, np.isfinite(means), steps)

    def cell_size(self, finer: "Surface") -> tuple[int, ...]:
        """Return how many pixels of the surface that this one was binned from make a cell."""
        pairs = zip(self.steps, finer.steps, strict=True)
        return tuple(round(own / fine) if fine < math.inf else 1 for own, fine in pairs)

    def on_grid_of(self, finer: "Surface") -> Array:
        """Interpolate at the pixels of the surface that this one was binned from. Gaps are 0."""
        cells = filters.Cells(self.cell_size(finer), (0,) * self.valid.ndim)
        out = np.zeros(finer.valid.shape, np.float32)
        filters.subtract(filters.Grid(np.where(self.valid, -self.heights, 0), cells), out)
        return out

    def local_mean(self, sigma: float) -> Array:
        """Return the Gaussian mean over a wide region, at a cost that does not grow with it."""
        means = self.binned(sigma / 2).smoothed(sigma)
        return replace(means, valid=np.isfinite(means.heights)).on_grid_of(self)


def surface_of(plane: Plane, dark: bool, steps: tuple[float, ...]) -> tuple[Surface, Box]:
    """Return a plane's levels with the foreground high, and the box that they come from.

    It is the least box round the valid pixels, so that a mask gives what the same crop gives.
    """
    pixels = plane.levels().pixels
    valid = np.ones(plane.shape, bool) if plane.valid is None else plane.valid
    others = (tuple({*range(valid.ndim)} - {axis}) for axis in range(valid.ndim))
    used = (np.flatnonzero(valid.any(axis=axes)) for axes in others)
    box = tuple(slice(places[0], places[-1] + 1) for places in used)
    levels = pixels[box].astype(np.float32)
    if levels.ndim == 3 and len(levels) < _FEWEST_SLICES:
        steps = (math.inf, *steps[1:])
    return Surface(plane.bins.size - 1 - levels if dark else levels, valid[box], steps), box


def level_step(plane: Plane) -> float:
    """Return the step, in levels, to which the values were rounded.

    A drawing in a few far-apart values was not rounded: its step is taken to be a small part of
    its range.
    """
    used = np.flatnonzero(plane.histogram().counts)
    if len(used) < 2:
        return 1.0
    step = min(np.diff(used).min(), (used[-1] - used[0]) / 8)
    return float(max(step, 1) if len(used) > 2 else step)
