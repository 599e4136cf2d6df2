"""The last two steps of `auto`: how much contrast makes an object, and where its outline runs."""

from functools import partial
from typing import NamedTuple, Self

import numpy as np

from geoseg_rs import _core, filters
from geoseg_rs.arrays import Array
from geoseg_rs.filters import Floats, Grid
from geoseg_rs.methods.thresholds.otsu import best_split
from geoseg_rs.selection.plane import Plane
from geoseg_rs.steps.background import Window
from geoseg_rs.steps.survey import Survey
from geoseg_rs.summaries.transects import Layout, Transects
from geoseg_rs.summaries.trend import Trend

MARGIN = 1.25
"""An object's brightest part clears Otsu's split by this factor; a smudge just reaches it."""
_SEPARATED = 2.0
"""In pure noise, Otsu's split lies about 1.1 spreads above the median of the darker class."""
_NOISE_CEILING = 7.5
"""In spreads: six standard deviations of normal noise."""
_GLARING = 22
"""In spreads. Anything brighter is plainly no background, and need not count for more."""
_CAPTURED = 4.5
"""Otsu's split is this many times too high when it parts a few glaring objects from the rest."""
_OF_PEAK, _OF_FLOOR = 0.39, 0.3
"""An outline lies at these shares of the highest and the lowest contrast nearby, added up."""
_NEARBY = 0.3
"""As a share of the scale: enough to see from an outline into its object."""
_SLIGHT, _DIMMEST = 0.1, 0.4
"""Shares of the light: a shadow that takes less is ignored, and none counts as leaving less."""
_CLEAR = 12
"""In spreads. A shadow lowers the contrast no further, or the grain of a stain would pass."""
_FARTHEST = 96
"""In pixels. It bounds the halo of a chunk."""


class Split(NamedTuple):
    """The background's level, the contrast over it that makes an object, and if all is noise."""

    level: float
    contrast: float
    in_noise: bool
    spread: float
    """Of the background."""


def split(transects: Transects, sigma: float, structured: bool) -> Split:
    """Choose the contrast that makes an object, from transects of the flattened plane."""
    values = np.sort(transects.values())
    if not values.size:
        return Split(0.0, 0.0, True, 0.0)
    threshold = _otsu(values)
    level, spread = _background(values[values <= threshold])
    noise = transects.spread(max(4, int(3 * sigma)))
    if not structured or (threshold - level < _SEPARATED * spread and spread < noise):
        level, spread = _background(values)
        return Split(level, _NOISE_CEILING * spread, True, spread)
    ceiling = level + max(_GLARING * spread, (threshold - level) / 300)
    lower = _otsu(np.minimum(values, ceiling))
    if lower - level < (threshold - level) / _CAPTURED:
        glaring, objects = (np.count_nonzero(values > cut) for cut in (threshold, lower))
        # If the bright ones are the majority, look for dimmer ones, but not for every smudge.
        threshold = lower if 2 * glaring < objects else level + (threshold - level) / 3
    return Split(level, MARGIN * (threshold - level), False, spread)


def _otsu(values: Array, levels: int = 1024) -> float:
    """Return the middle of the gap, if there is one, at Otsu's split of sorted values."""
    edges = np.linspace(values[0], values[-1], levels + 1, dtype=values.dtype)[1:]
    ends = np.searchsorted(values, edges, "right")
    curve, _ = _core.between_class_variance(np.diff(ends, prepend=0))
    end = ends[best_split(curve)]
    return float(values[end - 1 : end + 1].mean())


def _background(values: Array) -> tuple[float, float]:
    """Return the median of sorted values, and the spread below it, where objects add nothing."""
    middle = len(values) // 2
    return float(values[middle]), float((values[middle] - values[: middle + 1]).mean())


class Shadow(NamedTuple):
    """The trend, with its value and the background's level where the light is typical."""

    trend: Trend
    middle: float
    ground: float

    @classmethod
    def of(cls, survey: Survey) -> Self | None:
        """Return the shadow on a ground of dark objects, unless it is slight."""
        trend, values = survey.trend, survey.transects.values()
        ground = float(np.median(values)) if values.size else 0
        if not 0 < _SLIGHT * ground < trend.span:
            return None
        middle = np.median(values - trend.removed_from(survey.transects).values())
        return cls(trend, float(middle), ground)

    def light(self, block: Plane, window: Window) -> Array:
        """Return each cell's share of the typical light, at most 1."""
        values, cells = self.trend.under(block)
        shares = np.clip(1 + (values - self.middle) / self.ground, _DIMMEST, 1)
        return window.means(Floats(block, scale=0, less=Grid(-shares, cells))).values


def outline(
    plane: Plane,
    contrast: Plane,
    layout: Layout,
    found: Split,
    *,
    sign: int,
    scale: float,
    shadow: Shadow | None,
) -> Plane:
    """Label ``sign * contrast``. Each object is cut at a share of its own height."""
    window = Window.of(layout, min(_NEARBY * scale, _FARTHEST), cells=2)
    spacing = [max(window.radius) / max(radius, 0.1) for radius in window.radius]
    blur = filters.gaussian_reach(max(window.radius) / 2, spacing)
    each = partial(_outline, found=found, sign=sign, window=window, spacing=spacing, shadow=shadow)
    reach = window.reach(np.add(window.radius, blur)).tolist()
    return plane.map(each, contrast, reach=reach, dtype=np.uint8)


def _outline(
    _: Plane,
    block: Plane,
    found: Split,
    sign: int,
    window: Window,
    spacing: list[float],
    shadow: Shadow | None,
) -> Array:
    view = Floats(block, sign * found.level, sign)
    means, cells = window.means(view)
    peak = filters.maximum(Plane(means), window.radius)
    floor = filters.minimum(
        Floats(Plane(means), scale=_OF_FLOOR, limits=(0, np.inf)), window.radius
    )
    least: Array = np.asarray(found.contrast, np.float32)
    if shadow:
        clear = np.float32(_CLEAR * found.spread)
        least = np.minimum(least, np.maximum(least * shadow.light(block, window), clear))
    cut = np.where(peak <= least, least, _OF_PEAK * peak + floor)
    # Cells thin out a fine line, whose peak then seems lower than it is.
    np.maximum(cut, least / 2, out=cut)
    surface = filters.gaussian(Plane(cut, None, spacing), max(window.radius) / 2)
    return filters.above(view._replace(less=Grid(surface, cells)))
