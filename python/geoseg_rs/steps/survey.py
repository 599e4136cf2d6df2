"""What the steps and `auto` measure before they filter a plane."""

import math
from contextlib import suppress
from functools import cached_property, partial
from statistics import median_low
from typing import Literal

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.errors import NoValidPixelError
from geoseg_rs.selection.plane import Plane
from geoseg_rs.summaries.source import Source
from geoseg_rs.summaries.structure import Structure, polarity, structure_of
from geoseg_rs.summaries.transects import Layout, Transects, Units
from geoseg_rs.summaries.trend import DEGREE, Trend

Auto = Literal["auto"]

_LEAST_SIGMA = 0.6
"""Evens out single pixels, and still leaves a line of one pixel two thirds of its contrast."""
_LEAST_RADIUS, _MOST_RADIUS = 12, 512
"""The upper limit bounds the halo of a chunk. Round wider objects, the trend has to do."""


class Survey:
    """The measurements of one plane, each made when first needed.

    ``outlier`` is the tolerance for hot pixels in pixel values, or None to keep them; ``degree`` is
    that of the trend. Everything else is in `units`.
    """

    def __init__(
        self, plane: Plane, outlier: float | Auto | None = "auto", degree: int | Auto = "auto"
    ) -> None:
        self.plane, self.units, self.layout = plane, Units.of(plane), Layout.of(plane)
        self.outlier = self._tolerance() if outlier == "auto" else outlier
        self.degree = DEGREE[len(plane.shape)] if degree == "auto" else degree

    @cached_property
    def cleaned(self) -> Plane:
        """The plane with each hot or dead pixel replaced by a neighbour."""
        if self.outlier is None:
            return self.plane
        units, tolerance = self.units._replace(limits=None), self.outlier / self.units.width
        each = partial(_without_outliers, units=units, tolerance=tolerance)
        return self.plane.map(each, reach=2, dtype=self.plane.data.dtype)

    @cached_property
    def transects(self) -> Transects:
        """The transects of the `cleaned` plane."""
        return self.layout.sample(self.cleaned, self.units)

    @cached_property
    def trend(self) -> Trend:
        """The slow change of brightness."""
        return Trend.fit(self.transects, self.degree)

    @property
    def structure(self) -> Structure:
        """The nugget, sill and range of what the trend leaves."""
        return self._measured[1]

    def polarity(self, scale: float | None) -> int:
        """Return 1 if objects of this scale are bright, and -1 if they are dark."""
        return polarity(self._measured[0], scale or math.inf)

    def sigma(self, noise: float, scale: float | None) -> float:
        """Return the smoothing that suits this much noise on objects of this scale.

        Noise roughens an outline and smoothing rounds it off, so the width grows with the noise
        against the sill, and with the size of the objects.
        """
        if scale is None:
            return 1.0
        sill = max(self.structure.sill, 1e-6)
        return round(max(_LEAST_SIGMA, min(scale / 5, 0.3 * noise * math.sqrt(scale / sill))), 2)

    def radius(self, scale: float | None) -> int | None:
        """Return the radius of a box that no clump of objects fills, or None if none would fit."""
        if scale is None or self.layout.is_filled_by(scale):
            return None
        radius = max(_LEAST_RADIUS, round(1.75 * scale))
        return radius if radius <= _MOST_RADIUS else None

    def in_pixel_values(self, levels: float) -> float:
        """Return a difference of levels as one of pixel values, to four digits."""
        return float(f"{levels:.4g}") * self.units.width

    @cached_property
    def _measured(self) -> tuple[Transects, Structure]:
        """Measure without a few glaring pixels, unless they are all the objects there are."""
        measure = partial(structure_of, step=self.units.step, lighting=self.trend.span)
        residuals = self.trend.removed_from(self.transects)
        dimmed = residuals.without_glare()
        if dimmed and (found := measure(dimmed)).range and found.sill > found.nugget:
            return dimmed, found
        return residuals, measure(residuals)

    def _tolerance(self) -> float:
        """Beyond the reach of noise, and a visible part of the image's contrast."""
        transects, counts = (
            self.layout.sample(self.plane, self.units),
            self.plane.histogram().counts,
        )
        low, high = np.searchsorted(np.cumsum(counts), np.multiply([0.005, 0.995], counts.sum()))
        noise = max(transects.spread(1), self.units.step / 3)
        return self.in_pixel_values(max(6 * noise, (high - low) / 10))


def automatic_lags(source: Source) -> tuple[int, ...]:
    """Return three lags, up to a quarter of the range: beyond the noise, yet inside the objects."""
    ranges = []
    for plane in source.planes():
        with suppress(NoValidPixelError):
            ranges.append(Survey(plane).structure.range)
    scale = median_low([found for found in ranges if found] or [0])
    return max(1, scale // 16), max(2, scale // 8), max(3, scale // 4)


def _without_outliers(block: Plane, units: Units, tolerance: float) -> Array:
    outliers, replacements = _core.filter_outliers(units.view(block), tolerance).T.astype(np.intp)
    if not outliers.size:
        return block.pixels
    pixels = block.pixels.copy()
    pixels.flat[outliers] = pixels.flat[replacements]
    return pixels
