"""Numbers and names as figures, the page and the terminal show them."""

import math
from collections.abc import Iterable, Sequence

from geoseg_rs.metrics.scoring import METRICS


def number(value: float) -> str:
    """Return a pixel value: a whole number in full, and any other to four digits."""
    return f"{value:.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def decimals(scores: Iterable[float | None]) -> int:
    """Return the decimals that line up a column of scores: three, or fewer if any is large."""
    return 2 if any(value is not None and 10 <= abs(value) < math.inf for value in scores) else 3


def score(value: float | None, places: int | None = None) -> str:
    """Return a score to so many decimals, by default those that suit it."""
    if value is None:
        return ""
    return "∞" if value == math.inf else f"{value:.{places or decimals([value])}f}"


def listed(thresholds: Sequence[float]) -> str:
    """Return the first few thresholds."""
    return ", ".join(map(number, thresholds[:3])) + ", …" * (len(thresholds) > 3)


def result(thresholds: Sequence[float], scores: dict[str, float], metric: str) -> str:
    """Return a line such as ``t = 88, Dice 0.931``."""
    shown = listed(thresholds)
    parts = [
        shown and f"t = {shown}",
        scores and f"{METRICS[metric].title} {score(scores[metric])}",
    ]
    return "; ".join(part for part in parts if isinstance(part, str) and part)


def shortened(text: str, length: int) -> str:
    """Return text that fits, less its middle if need be."""
    return text if len(text) <= length else f"{text[: length // 2]}…{text[1 - length // 2 :]}"
