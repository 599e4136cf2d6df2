"""The report as one HTML page, which needs no other file and runs no script."""

import base64
import math
import re
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

import jinja2
import numpy as np

from geoseg_rs import __version__
from geoseg_rs.metrics.scoring import METRICS
from geoseg_rs.report import wording
from geoseg_rs.report.comparison import Comparison
from geoseg_rs.report.curves import Bars
from geoseg_rs.report.pictures import decoded, encoded
from geoseg_rs.report.study import Study, Trial, View

_FIGURE_WIDTH = 1500
_PLOT_WIDTH, _PLOT_HEIGHT = 300, 60


class Plot(NamedTuple):
    """An objective curve in the coordinates of its SVG, and the values at the ends of its axes."""

    points: str
    marks: list[float]
    thresholds: tuple[str, str]
    values: tuple[str, str]


class Card(NamedTuple):
    """One method's part of a section."""

    label: str
    note: str
    error: str | None
    outline: str | None
    plot: Plot | None


class Section(NamedTuple):
    """One image's pictures, as data addresses."""

    original: str
    truth: str | None
    figures: list[str]
    cards: list[Card]
    aspect: float
    place: str


def section(study: Study, view: View, figures: Sequence[bytes], metric: str) -> Section:
    """Return an image's part of the page."""
    cards = [
        Card(
            trial.label,
            wording.result(trial.marks, trial.scores, metric),
            trial.error,
            trial.pictures and _address(trial.pictures.outline),
            _plot(trial, view.histogram),
        )
        for trial in study.trials
    ]
    original = encoded(decoded(view.original.whole), "JPEG", quality=85)
    truth = view.truth and _address(view.truth.outline)
    shown = list(map(_for_screen, figures))
    return Section(_address(original, "jpeg"), truth, shown, cards, view.aspect, view.place)


def page(comparison: Comparison, sections: Sequence[Section | None], ranking: bytes | None) -> str:
    """Return the page."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"score": wording.score, "listed": wording.listed}
    template = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))
    return template.render(
        comparison=comparison,
        images=list(zip(comparison.studies, sections, strict=True)),
        shades=[_shades(study, comparison.metric) for study in comparison.studies],
        ranking_figure=ranking and _address(ranking),
        metrics=METRICS,
        decimals={
            name: wording.decimals(row[name] for row in comparison.ranking) for name in METRICS
        },
        version=__version__,
    )


def _shades(study: Study, metric: str) -> list[float]:
    """Return for each method the share of the others that do not beat it on this image."""
    sign = 1 if METRICS[metric].higher_is_better else -1
    scores = [sign * trial.scores.get(metric, -sign * math.inf) for trial in study.trials]
    return [1 - sum(other > own for other in scores) / len(scores) for own in scores]


def _plot(trial: Trial, histogram: Bars) -> Plot | None:
    """Draw all curves of an image over the values of its histogram, so that they line up."""
    if trial.curve is None:
        return None
    x, y = trial.curve
    low, high = min([histogram.edges[0], *trial.marks]), max([histogram.edges[-1], *trial.marks])
    x, y = x[(x >= low) & (x <= high)], y[(x >= low) & (x <= high)]
    if len(x) < 2:
        return None
    across = (np.append(x, trial.marks) - low) / (high - low) * _PLOT_WIDTH
    down = (y.max() - y) / (np.ptp(y) or 1) * _PLOT_HEIGHT
    points = " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(across, down, strict=False))
    ends = (math.ceil(low), math.floor(high)) if high - low > 10 else (low, high)
    thresholds = wording.number(ends[0]), wording.number(ends[1])
    return Plot(
        points,
        across[len(x) :].round(1).tolist(),
        thresholds,
        (_compact(y.min()), _compact(y.max())),
    )


def _compact(value: float) -> str:
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.3g}")


def _for_screen(figure: bytes) -> str:
    picture = decoded(figure).convert("RGB")
    picture.thumbnail((_FIGURE_WIDTH, picture.height))
    return _address(encoded(picture, "WEBP", quality=75, method=1), "webp")


def _address(data: bytes | None, kind: str = "png") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data or b'').decode()}"
