"""A semivariogram with its nugget, sill and range."""

from typing import NamedTuple

from geoseg_rs.report.wording import number
from geoseg_rs.selection.select import Selection
from geoseg_rs.steps.survey import Survey
from geoseg_rs.summaries.source import Pooled
from geoseg_rs.summaries.variogram import Semivariogram, lag_list, variogram_of

_FEWEST_LAGS, _MOST_LAGS = 32, 256


class Described(NamedTuple):
    """A curve, its nugget and total sill in squared grey values, and its range in pixels."""

    curve: Semivariogram
    nugget: float
    sill: float
    range: int | None

    @property
    def summary(self) -> str:
        """The three numbers in words."""
        reach = "no range" if self.range is None else f"range {self.range} px"
        return f"nugget {number(self.nugget)}, sill {number(self.sill)}, {reach}"


def describe(selection: Selection, lags: int | None = None, axis: str | None = None) -> Described:
    """Return the semivariogram of all planes, and the structure that `auto` finds in the first."""
    planes = list(selection.planes())
    survey = Survey(planes[0], outlier=None)
    nugget, rise, reach = survey.structure
    if lags is None:
        wanted = min(max(_FEWEST_LAGS, 3 * (reach or 0) // 2), _MOST_LAGS)
        lags = max(min(wanted, max(planes[0].shape) - 1), 1)
    curve = variogram_of(Pooled.of(planes), lag_list(lags), selection.spatial_axes)
    unit = survey.units.width**2
    return Described(
        curve.along(axis) if axis else curve, nugget * unit, (nugget + rise) * unit, reach
    )
