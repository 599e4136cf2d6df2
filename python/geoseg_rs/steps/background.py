"""Takes the background away from a plane: first the trend, then what is too wide for an object."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from geoseg_rs import filters
from geoseg_rs.arrays import Array
from geoseg_rs.filters import Floats, Grid
from geoseg_rs.selection.plane import Plane
from geoseg_rs.summaries.transects import Layout, Units
from geoseg_rs.summaries.trend import Trend

_CELLS_IN_RADIUS = 6


class Window(NamedTuple):
    """A box of coarse cells. Cells grow with the box, so its cost does not."""

    cell: tuple[int, ...]
    radius: tuple[int, ...]
    """In cells."""
    anchor: tuple[int, ...]

    @classmethod
    def of(cls, layout: Layout, radius: float, cells: int) -> Self:
        """Return a box of about this radius in pixels, and about that in cells."""
        radius = min(radius, max(np.multiply(layout.shape, layout.spacing)))
        width = max(2, radius / cells)
        cell = tuple(max(1, round(width / step)) for step in layout.spacing)
        steps = np.multiply(cell, layout.spacing)
        return cls(cell, filters.box_reach(max(radius, min(steps)), steps.tolist()), layout.start)

    def means(self, block: Plane | Floats) -> Grid:
        """Return the mean of each cell."""
        return filters.shrink(block, self.cell, self.anchor)

    def reach(self, cells: Sequence[int] | Array) -> Array:
        """Return the pixels behind a surface whose cells each depend on so many to either side."""
        return np.asarray(np.multiply(np.add(cells, 2), self.cell))


def contrast(
    plane: Plane, units: Units, trend: Trend, *, sign: int, sigma: float, radius: float | None
) -> Plane:
    """Return how far each smoothed pixel rises above the background, or sinks if ``sign`` is -1."""
    sigma = min(sigma, max(plane.shape))
    reach, window = np.array(filters.gaussian_reach(sigma, plane.spacing)), None
    if radius is not None:
        window = Window.of(trend.layout, radius, _CELLS_IN_RADIUS)
        reach += window.reach(np.multiply(2, window.radius))
    each = partial(_contrast, units=units, trend=trend, sign=sign, sigma=sigma, window=window)
    return plane.map(each, reach=reach.tolist(), dtype=np.float32)


def _contrast(
    block: Plane, units: Units, trend: Trend, sign: int, sigma: float, window: Window | None
) -> Array:
    values = filters.gaussian(units.view(block, sign, trend.under(block, sign)), sigma)
    if window is not None:
        smooth = Plane(values)
        smooth.origin = block.origin
        means, cells = window.means(smooth)
        filters.subtract(Grid(filters.opening(Plane(means), window.radius), cells), values)
    return values
