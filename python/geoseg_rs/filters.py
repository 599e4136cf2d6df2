"""Filters on one block, which skip its excluded pixels.

Each takes a `Plane` in memory, or a `Floats` view of one, and returns float32 with NaN where a
pixel is excluded. Sizes are in steps of the finest axis, and follow the spacing along the others.
Inside `Plane.map`, the matching reach makes chunks give the bits that the whole plane gives.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.selection.plane import Plane

_SIGMAS = 3
"""A Gaussian is cut off at this many standard deviations."""
_WIDEST_DIRECT = 6.0
"""A wider Gaussian is a narrow one, followed by one that skips pixels."""


class Cells(NamedTuple):
    """The size of coarse cells, and how far a block's first pixel lies inside the first of them."""

    size: tuple[int, ...]
    offset: tuple[int, ...]


class Grid(NamedTuple):
    """A surface with a float32 value at the centre of each cell, and linear between them."""

    values: Array
    cells: Cells


class Floats(NamedTuple):
    """A block seen as ``(pixel - origin) * scale``, held within ``limits``, less a surface."""

    plane: Plane
    origin: float = 0
    scale: float = 1.0
    limits: tuple[float, float] | None = None
    less: Grid | None = None


def floats(block: Plane | Floats) -> Array:
    """Return the values that a filter would read."""
    view, out = _prepared(block)
    _core.filter_floats(view, out)
    return out


def gaussian(block: Plane | Floats, sigma: float) -> Array:
    """Smooth with a Gaussian. Along each axis, valid pixels share the weight of excluded ones."""
    view, out = _prepared(block)
    first, *later = _gaussian_passes(sigma, view.plane.spacing)
    _core.filter_smooth(view, first, out)
    for kernels in later:
        view, out = _prepared(Plane(out))
        _core.filter_smooth(view, kernels, out)
    return out


def gaussian_reach(sigma: float, spacing: Sequence[float]) -> tuple[int, ...]:
    """Return how far `gaussian` looks along each axis."""
    by_axis = zip(*_gaussian_passes(sigma, spacing), strict=True)
    return tuple(sum(len(weights) * stride for weights, stride in axis) for axis in by_axis)


def minimum(block: Plane | Floats, radius: float | Sequence[int]) -> Array:
    """Return the least valid pixel in a box. A sequence gives its radius in pixels on each axis."""
    return _extreme(block, radius, greatest=False)


def maximum(block: Plane | Floats, radius: float | Sequence[int]) -> Array:
    """Return the greatest valid pixel in a box; see `minimum`."""
    return _extreme(block, radius, greatest=True)


def opening(block: Plane | Floats, radius: float | Sequence[int]) -> Array:
    """Level what is bright and narrower than a box. It looks twice as far as `box_reach`."""
    spacing = _view(block).plane.spacing
    return maximum(Plane(minimum(block, radius), None, spacing), radius)


def box_reach(radius: float | Sequence[int], spacing: Sequence[float]) -> tuple[int, ...]:
    """Return how far `minimum` and `maximum` look along each axis."""
    if isinstance(radius, Sequence):
        return tuple(radius)
    return tuple(round(radius / step) for step in spacing)


def shrink(block: Plane | Floats, size: Sequence[int], anchor: Sequence[int] | None = None) -> Grid:
    """Return the mean of each cell. One cell starts at ``anchor`` in the whole plane, or at 0."""
    view = _view(block)
    start = np.subtract(view.plane.origin, anchor or 0)
    cells = Cells(tuple(size), tuple(np.mod(start, size).tolist()))
    means = np.empty((-(-np.add(view.plane.shape, cells.offset) // size)).tolist(), np.float32)
    _core.filter_shrink(view, cells, means)
    return Grid(means, cells)


def subtract(surface: Grid, values: Array) -> None:
    """Take a surface away from float32 values, in place."""
    _core.filter_subtract(surface, values)


def above(view: Floats) -> Array:
    """Return 1 where a pixel is valid and the view is above 0, and 0 elsewhere."""
    out = np.empty(view.plane.shape, np.uint8)
    _core.filter_above(view, out)
    return out


def _view(block: Plane | Floats) -> Floats:
    return block if isinstance(block, Floats) else Floats(block)


def _prepared(block: Plane | Floats) -> tuple[Floats, Array]:
    view = _view(block)
    return view, np.empty(view.plane.shape, np.float32)


def _extreme(block: Plane | Floats, radius: float | Sequence[int], greatest: bool) -> Array:
    view, out = _prepared(block)
    _core.filter_extreme(view, box_reach(radius, view.plane.spacing), greatest, out)
    return out


def _gaussian_passes(sigma: float, spacing: Sequence[float]) -> list[list[tuple[list[float], int]]]:
    """Return the weights and stride along each axis, for each pass."""
    by_axis = [_cascade(sigma / step) for step in spacing]
    passes = range(max(map(len, by_axis)))
    return [[axis[n] if n < len(axis) else ([], 1) for axis in by_axis] for n in passes]


def _cascade(sigma: float) -> list[tuple[list[float], int]]:
    """Split a Gaussian into passes of few taps. Each leaves no detail for the next to skip."""
    if sigma <= _WIDEST_DIRECT:
        return [(_weights(sigma), 1)]
    stride = int(sigma / 3)
    return [*_cascade(stride), (_weights(math.sqrt(sigma**2 - stride**2) / stride), stride)]


def _weights(sigma: float) -> list[float]:
    taps = [math.exp(-0.5 * (tap / sigma) ** 2) for tap in range(1, round(_SIGMAS * sigma) + 1)]
    total = 1 + 2 * sum(taps)
    return [tap / total for tap in taps]
