"""The slow change of brightness across an image, as a polynomial.

Light changes gently, and objects begin at edges. So the polynomial is fitted to slopes, not to
values, and abrupt steps are set aside: an object of any size or polarity stays out of it.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
from numpy.polynomial.legendre import legvander

from geoseg_rs.arrays import Array
from geoseg_rs.filters import Cells, Grid
from geoseg_rs.selection.plane import Plane
from geoseg_rs.summaries.transects import Layout, Transects

DEGREE = {2: 8, 3: 4}
"""By the number of axes. Either gives about 40 terms."""
_SEGMENTS = {2: 32, 3: 16}
_BUNDLES = {2: 32, 3: 96}
_NODES = {2: 128, 3: 32}
_NEIGHBOURS = 3
_EDGE = 3.0
"""A step this many times as abrupt as the median step keeps a quarter of its weight."""
_STIFFNESS = 45
"""Holds back the high terms in a crowded field, where they would bend to the objects."""


@dataclass(frozen=True, eq=False)
class Trend:
    """Legendre coefficients, with an axis for each axis of the image, over the layout's box."""

    layout: Layout
    coefficients: Array

    @classmethod
    def fit(cls, transects: Transects, degree: int) -> Self:
        """Fit a trend of at most this total degree. A short axis gets a lower one."""
        layout = transects.layout
        limits = [min(degree, _segments(layout, axis) // 3) for axis in range(len(layout.shape))]
        coefficients = np.zeros([limit + 1 for limit in limits])
        powers = product(*map(range, coefficients.shape))
        terms = np.array([term for term in powers if 0 < sum(term) <= degree])
        if terms.size:
            slopes = [_slopes(transects, axis, terms) for axis in range(len(limits))]
            coefficients[tuple(terms.T)] = _fit_gentle_steps(slopes, terms.sum(axis=1))
        return cls(layout, coefficients)

    @property
    def span(self) -> float:
        """From the darkest to the brightest of the trend."""
        return float(np.ptp(self._grid.values))

    def under(self, block: Plane, sign: int = 1) -> Grid:
        """Return the trend as a surface under a block."""
        values, (size, offset) = self._grid
        shifted = np.add(offset, block.origin) - self.layout.start
        return Grid(sign * values, Cells(size, tuple(shifted.tolist())))

    def removed_from(self, transects: Transects) -> Transects:
        """Return the transects less the trend."""
        return transects.with_lines(
            lines - self._along(axis) for axis, lines in enumerate(transects.lines)
        )

    def _along(self, axis: int) -> Array:
        places, length = self.layout.places[axis], self.layout.shape[axis]
        by_line = np.moveaxis(self.coefficients, axis, -1)[np.newaxis]
        for other in range(places.shape[1]):
            if other != axis:
                by_line = np.einsum("lk...,lk->l...", by_line, self._basis(other, places[:, other]))
        along = self._basis(axis, np.arange(length)).T
        return np.asarray(np.einsum("lk,kx->lx", *(m.astype("f4", "C") for m in (by_line, along))))

    @cached_property
    def _grid(self) -> Grid:
        """One cell beyond the box on every side, so that the slope carries on to the frame."""
        size = tuple(-(-length // _NODES[len(self.layout.shape)]) for length in self.layout.shape)
        values = self.coefficients
        for axis, (length, cell) in enumerate(zip(self.layout.shape, size, strict=True)):
            centres = np.arange(-cell, length + cell, cell) + (cell - 1) / 2
            values = np.einsum("k...,xk->...x", values, self._basis(axis, centres))
        return Grid(values.astype(np.float32, "C"), Cells(size, size))

    def _basis(self, axis: int, pixels: Array) -> Array:
        return _legendre(pixels, self.layout.shape[axis], self.coefficients.shape[axis] - 1)


def _legendre(pixels: Array, length: int, degree: int) -> Array:
    return legvander((2 * pixels + 1) / length - 1, int(degree))


def _segments(layout: Layout, axis: int) -> int:
    """Return how many pieces a line is cut into. A strip gets few across its width."""
    extents, most = np.multiply(layout.shape, layout.spacing), _SEGMENTS[len(layout.shape)]
    in_proportion = max(4, int(1.5 * most * extents[axis] / extents.max()))
    return max(1, min(most, in_proportion, layout.shape[axis] // 2))


def _slopes(transects: Transects, axis: int, terms: Array) -> tuple[Array, Array]:
    """Return the mean of the image, and the step of each term, by bundle of lines and segment."""
    layout, lines = transects.layout, transects.lines[axis]
    bundles = _starts(len(lines), _BUNDLES[len(layout.shape)])
    segments = _starts(lines.shape[1], _segments(layout, axis))

    def cell_means(values: Array) -> Array:
        return _means(_means(values.T, segments).T, bundles)

    valid = ~np.isnan(lines)
    shares = cell_means(valid.astype(np.float32))
    # A cell that the mask cuts has its pixels off centre.
    means = cell_means(np.where(valid, lines, 0)) / np.where(shares > 0.75, shares, np.nan)
    across = np.ones((len(lines), len(terms)))
    for other, (length, powers) in enumerate(zip(layout.shape, terms.T, strict=True)):
        if other != axis:
            across *= _legendre(layout.places[axis][:, other], length, powers.max())[:, powers]
    length, powers = layout.shape[axis], terms[:, axis]
    along = _means(_legendre(np.arange(length), length, powers.max()), segments)[:, powers]
    return means, _means(across, bundles)[:, np.newaxis] * np.diff(along, axis=0)


def _starts(length: int, pieces: int) -> Array:
    return np.unique(np.arange(pieces) * length // pieces)


def _means(values: Array, starts: Array) -> Array:
    sizes = np.diff(starts, append=len(values))
    return np.asarray(np.add.reduceat(values, starts) / sizes[:, np.newaxis])


def _abruptness(steps: Array) -> Array:
    """Return how far each step lies from the median of its neighbours: much, at an edge."""
    if not steps.size:
        return steps
    padded = np.pad(np.nan_to_num(steps), [(0, 0), (_NEIGHBOURS, _NEIGHBOURS)], "reflect")
    near = np.lib.stride_tricks.sliding_window_view(padded, 2 * _NEIGHBOURS + 1, axis=1)
    ordered = np.sort(np.delete(near, _NEIGHBOURS, axis=-1))
    return np.asarray(np.abs(steps - ordered[..., _NEIGHBOURS - 1 : _NEIGHBOURS + 1].mean(axis=-1)))


def _fit_gentle_steps(slopes: list[tuple[Array, Array]], orders: Array) -> Array:
    """Least squares on the steps between segments, with Geman and McClure's weights."""
    by_axis = [np.diff(means) for means, _ in slopes]
    steps = np.concatenate([part.ravel() for part in by_axis])
    known = ~np.isnan(steps)
    if not steps[known].any():
        return np.zeros(len(orders))
    design = np.concatenate([terms.reshape(-1, len(orders)) for _, terms in slopes])
    abrupt = np.concatenate([_abruptness(part).ravel() for part in by_axis])[known]
    span = np.ptp(np.concatenate([means[~np.isnan(means)] for means, _ in slopes]))
    edge = _EDGE * np.median(abrupt) + 1e-6 * span
    rows = np.column_stack([design, steps])[known] / (1 + (abrupt[:, np.newaxis] / edge) ** 2)
    # Not a matrix product, for which BLAS would start threads of its own.
    normal = np.einsum("ni,nj->ij", rows[:, :-1], rows)
    # Noise is much the same at every step; only edges lift the mean far above the median.
    crowding = (abrupt.mean() - 0.95 * np.median(abrupt)) / span
    stiffness = np.diag(_STIFFNESS * crowding**2 * orders**4 + 1e-9)
    return np.asarray(np.linalg.solve(normal[:, :-1] + stiffness, normal[:, -1]))
