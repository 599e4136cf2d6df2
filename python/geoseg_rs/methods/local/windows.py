"""The window around each pixel, and the thresholds that its mean and deviation give."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.errors import SettingError
from geoseg_rs.filters import box_reach
from geoseg_rs.registry.settings import Setting
from geoseg_rs.selection.plane import Plane
from geoseg_rs.summaries.bins import Bins, bins_for

Window = Annotated[
    int | Sequence[int],
    Setting(
        "The odd side of the window in pixels: along the finest axis, or one for each axis.",
        minimum=1,
        maximum=1e9,
    ),
]


class Rule(NamedTuple):
    """``T = m + offset + deviations·s + b·(k·(s/r - 1) + p·exp(-q·b))``, in levels.

    m and s are a window's mean and standard deviation, and b is ``m - anchor``. The foreground is
    above T, or below it if ``dark``, and holds T itself if ``inclusive``.
    """

    offset: float = 0
    deviations: float = 0
    anchor: float = 0
    k: float = 0
    r: float = 1
    p: float = 0
    q: float = 0
    dark: bool = False
    inclusive: bool = False


class Windows(NamedTuple):
    """The levels of a plane, a window's reach along each axis, and whether all pixels are valid."""

    bins: Bins
    reach: tuple[int, ...]
    complete: bool

    @classmethod
    def of(cls, plane: Plane, window: int | Sequence[int]) -> "Windows":
        """Return the windows of a plane, or raise if their size is not odd on each axis."""
        axes = len(plane.shape)
        sides = window if isinstance(window, Sequence) else [window] * axes
        if len(sides) != axes or any(side % 2 == 0 for side in sides):
            raise SettingError(f"window must be an odd number, or {axes} of them, not {window}")
        radius = [side // 2 for side in sides] if isinstance(window, Sequence) else window // 2
        reach = tuple(map(min, box_reach(radius, plane.spacing), plane.shape))
        extent = plane.extent()
        # Whole numbers need no histogram to find their levels.
        bins = whole if (whole := bins_for(extent)).exact else plane.bins
        return cls(bins, reach, extent.pixels == np.prod(plane.shape).item())

    def threshold(self, plane: Plane, rule: Rule) -> Plane:
        """Return the foreground by a rule."""
        return plane.map(partial(self._foreground, rule), reach=self.reach, dtype=np.uint8)

    def greatest_deviation(self, plane: Plane) -> float:
        """Return the greatest standard deviation in any window, in levels."""
        return plane.reduce(self._greatest_deviation, self.reach, max)

    def _foreground(self, rule: Rule, block: Plane) -> Array:
        out = np.empty(block.shape, np.uint8)
        _core.local_threshold(block, self, rule, out)
        return out

    def _greatest_deviation(self, block: Plane) -> float:
        return _core.greatest_deviation(block, self)
