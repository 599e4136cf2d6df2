"""Apply: from a verdict or an image method to the labels of one plane."""

from typing import Any

import numpy as np

from geoseg_rs.arrays import Array, as_array
from geoseg_rs.errors import MethodError, NotChunkableError
from geoseg_rs.pipeline.decide import ONE_LEVEL, Verdict, require_distinct_values
from geoseg_rs.registry.method import Foreground, ImageMethod, Outcome
from geoseg_rs.selection.plane import Plane


def apply_verdict(verdict: Verdict, plane: Plane, foreground: Foreground) -> Outcome:
    """Label a plane by thresholds."""
    decision, summary = verdict.decision, verdict.summary
    details = dict(decision.details)
    if summary is not None and "objective" in details:
        details["candidates"] = summary.values[: len(details["objective"])]
    if decision.memberships is not None and summary is not None:
        levels = plane.levels(summary.bins)
        shares = [
            levels.map(_Lookup(column), dtype=float).data for column in decision.memberships.T
        ]
        details["memberships"] = _by_label(np.stack(shares), plane, foreground == "dark")
    labels = plane.classify(() if verdict.one_level else verdict.thresholds, foreground)
    return Outcome(labels.data, details, decision.params, verdict.thresholds)


def apply_method(
    method: ImageMethod, plane: Plane, settings: dict[str, Any], foreground: Foreground | None
) -> Outcome:
    """Label a plane by an image method, under the conventions that all methods share."""
    extent = plane.extent()
    seeded = any(isinstance(value, np.ndarray) for value in settings.values())
    vector = plane.channels if settings.get("vector") else ()
    if not seeded and all(one.extent().low == one.extent().high for one in vector or [plane]):
        return Outcome(
            plane.classify(()).data, {"status": ONE_LEVEL}, {}, [extent.low] * (not vector)
        )
    classes = settings.get("classes", 2)
    if classes > 2 and not vector:
        require_distinct_values(classes, np.count_nonzero(plane.histogram().counts))

    polarity = {"foreground": foreground} if method.sets_polarity else {}
    try:
        found = method.function(plane, **settings, **polarity)
    except NotChunkableError as error:
        raise NotChunkableError(f"{method.name}: {error}") from None
    outcome = found if isinstance(found, Outcome) else Outcome(found)
    labels = _unsigned(method, outcome.labels, plane)
    reverse = foreground == "dark" and not (method.sets_polarity or method.partitions)
    if reverse:
        labels = labels.dtype.type(classes - 1) - labels
    outcome.labels = labels if plane.valid is None else labels * plane.valid
    if "memberships" in outcome.details:
        outcome.details["memberships"] = _by_label(outcome.details["memberships"], plane, reverse)
    return outcome


class _Lookup:
    def __init__(self, table: Array) -> None:
        self.table = table

    def __call__(self, block: Plane) -> Array:
        return self.table[block.pixels]


def _by_label(memberships: Array, plane: Plane, reverse: bool) -> Array:
    ordered = memberships[::-1] if reverse else memberships
    return ordered if plane.valid is None else np.where(plane.valid, ordered, 0)


def _unsigned(method: ImageMethod, found: Array | Plane, plane: Plane) -> Array:
    labels = found.data if isinstance(found, Plane) else as_array(found)
    if labels.shape != plane.shape or labels.dtype.kind not in "bui":
        raise MethodError(
            f"{method.name} gave {labels.dtype} of shape {labels.shape}; "
            f"labels must be bool or integers of shape {plane.shape}"
        )
    return labels.view(f"u{labels.dtype.itemsize}")
