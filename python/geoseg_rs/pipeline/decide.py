"""Decide: from a summary to thresholds, by the rules that all global methods share."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from geoseg_rs.errors import MethodError, NoValidPixelError
from geoseg_rs.registry.method import Decision, GlobalMethod
from geoseg_rs.summaries.levels import Histogram
from geoseg_rs.summaries.source import Source

ONE_LEVEL = "one grey level: nothing to separate"


@dataclass(slots=True)
class Verdict:
    """Thresholds as pixel values, and what led to them. Given thresholds have no summary."""

    thresholds: tuple[float, ...]
    decision: Decision
    summary: Histogram | None = None

    @property
    def one_level(self) -> bool:
        """Whether there was nothing to separate."""
        return self.decision.details.get("status") == ONE_LEVEL


def decide(method: GlobalMethod, source: Source | Histogram, settings: dict[str, Any]) -> Verdict:
    """Summarise a source, unless it is a summary already, and pick its thresholds."""
    if method.summary is None:
        return Verdict(tuple(sorted(method.function(**settings))), Decision(()))
    if isinstance(source, Histogram):
        decision = _decision(method, source, settings)
        return Verdict(tuple(map(source.bins.upper_edge, decision.splits)), decision, source)
    summary = method.summary(source, **{name: settings[name] for name in method.summary_settings})
    decision = _decision(method, summary, settings)
    thresholds = [source.threshold_at(summary.bins, split) for split in decision.splits]
    return Verdict(tuple(thresholds), decision, summary)


def _decision(method: GlobalMethod, summary: Histogram, settings: dict[str, Any]) -> Decision:
    occupied = np.count_nonzero(summary.counts)
    if not occupied:
        raise NoValidPixelError
    if occupied == 1:
        return Decision([int(summary.counts.argmax())], {"status": ONE_LEVEL})
    require_distinct_values(settings.get("classes", 2), occupied)
    if occupied == 2 and not method.splits_two_levels:
        found = Decision((), {"status": "two grey levels"})
    else:
        found = method.function(summary, **settings)
    decision = found if isinstance(found, Decision) else Decision([found])
    if occupied == 2:
        decision.splits = np.flatnonzero(summary.counts)[:1].tolist()
    try:
        decision.splits = sorted(map(math.floor, decision.splits))
    except (TypeError, ValueError, OverflowError):
        raise MethodError(f"{method.name} gave {decision.splits!r} where levels belong") from None
    return decision


def require_distinct_values(classes: int, distinct: int | np.integer[Any]) -> None:
    """Raise if there are too few distinct values to fill the classes."""
    if classes > distinct:
        raise MethodError(
            f"classes={classes} needs {classes} distinct values, but the image has {distinct}"
        )
