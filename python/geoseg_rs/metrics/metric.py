"""Turns a score of one pair into a public function of a prediction and its truths."""

import inspect
from collections.abc import Callable
from typing import Protocol

from geoseg_rs.image import ImageLike
from geoseg_rs.metrics.pair import Labels, Pair, Spacing, Truth, mean, pairs_of
from geoseg_rs.threads import ThreadLimit

_SHARED_DOCS = """Parameters
----------
prediction, truth, mask, ignore, spacing, axes, threads
    As for `geoseg_rs.evaluate`.

Returns
-------
float
    With several truths, the mean.

Examples
"""

SCORES: dict[str, Callable[[Pair], float]] = {}
"""Each metric's score of one pair, by name."""


class MetricFunction(Protocol):
    """The signature that the metrics share."""

    def __call__(
        self,
        prediction: Labels,
        truth: Truth,
        *,
        mask: ImageLike | None = None,
        ignore: int | None = None,
        spacing: Spacing = None,
        axes: str | None = None,
        threads: int | None = None,
    ) -> float:
        """Return the score, or its mean over several truths."""


def public(score: Callable[[Pair], float]) -> MetricFunction:
    """Give a score the shared arguments, and their place in its docstring."""

    def metric(
        prediction: Labels,
        truth: Truth,
        *,
        mask: ImageLike | None = None,
        ignore: int | None = None,
        spacing: Spacing = None,
        axes: str | None = None,
        threads: int | None = None,
    ) -> float:
        with ThreadLimit(threads):
            pairs = pairs_of(prediction, truth, mask, ignore, spacing, axes)
            return mean([score(pair) for pair in pairs])

    SCORES[score.__name__] = score
    for name in ("__module__", "__name__", "__qualname__"):
        setattr(metric, name, getattr(score, name))
    metric.__doc__ = inspect.cleandoc(score.__doc__ or "").replace("Examples\n", _SHARED_DOCS)
    return metric
