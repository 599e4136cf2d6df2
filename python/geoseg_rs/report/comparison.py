"""The outcome of a comparison: its tables, its ranking and its figures."""

import os
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geoseg_rs.metrics.pair import mean
from geoseg_rs.metrics.scoring import METRICS
from geoseg_rs.report import wording
from geoseg_rs.report.entries import Entry
from geoseg_rs.report.study import Study, Trial

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Row = dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `geoseg_rs.compare` found. In Jupyter it shows as its figure, or as its ranking.

    Examples
    --------
    >>> comparison = gs.compare(np.array([[1, 2, 8, 9]]), ["otsu", "geostat:lags=1"])
    >>> comparison.thresholds
    [{'image': 'image', 'otsu': 2, 'geostat:lags=1': 2}]
    >>> comparison.figure().savefig("figure.pdf")
    """

    entries: tuple[Entry, ...]
    studies: tuple[Study, ...]
    rank_by: str | None = None

    @property
    def rows(self) -> list[Row]:
        """One dict for each image and method, which ``pandas.DataFrame`` takes."""
        return [
            {
                "image": study.name,
                "method": trial.label,
                "threshold": _threshold(trial),
                "foreground": trial.foreground,
                "foreground_share": trial.share,
                **{name: trial.scores.get(name) for name in METRICS if self._scored},
                "status": trial.status,
                "message": trial.error,
            }
            for study in self.studies
            for trial in study.trials
        ]

    @property
    def thresholds(self) -> list[Row]:
        """One dict for each image, with each method's threshold, or None if it gave none."""
        return [
            {"image": study.name} | {trial.label: _threshold(trial) for trial in study.trials}
            for study in self.studies
        ]

    @cached_property
    def metric(self) -> str:
        """The metric that ranks the methods."""
        natural = [study.natural_metric for study in self._scored]
        return self.rank_by or (natural[0] if len(set(natural)) == 1 else "dice")

    @cached_property
    def ranking(self) -> list[Row]:
        """Each method's mean scores, the best first. Empty without truth.

        A mean leaves out the images that a method failed on, so fewer failures rank first.
        """
        sign = -1 if METRICS[self.metric].higher_is_better else 1
        rows: list[tuple[tuple[int, float], Row]] = []
        for index, entry in enumerate(self.entries if self._scored else ()):
            done = [study.trials[index].scores for study in self._scored]
            done = [scores for scores in done if scores]
            means = {
                name: mean([each[name] for each in done]) if done else None for name in METRICS
            }
            failures = len(self._scored) - len(done)
            row = {"method": entry.label, "images": len(done), "failures": failures, **means}
            rows.append(((failures, sign * (means[self.metric] or 0)), row))
        rows.sort(key=lambda pair: pair[0])
        order = [key for key, _ in rows]
        return [{"rank": order.index(key) + 1, **row} for key, row in rows]

    @property
    def best(self) -> str | None:
        """The method that ranks first, or None without truth."""
        return str(self.ranking[0]["method"]) if self.ranking else None

    @property
    def command(self) -> str | None:
        """The command that runs the best method as it was run here, on the whole of each image."""
        entry = next((entry for entry in self.entries if entry.label == self.best), None)
        if entry is None or not isinstance(entry.method, str):
            return None
        words = ["geoseg-rs", "segment", "IN", "-o", "OUT", "-m", entry.method]
        words += [word for option in entry.options for word in ("-p", option)]
        trials = (trial for study in self._scored for trial in study.trials)
        sides = {trial.foreground for trial in trials if trial.label == self.best and trial.scores}
        return shlex.join(words + (["--foreground", str(*sides)] if len(sides) == 1 else []))

    def figure(self, image: int | str = 0, *, detail: bool = False) -> "Figure":
        """Return the matplotlib figure of an image, by place or name; or of its enlarged region."""
        from geoseg_rs.report.figures import comparison_figure, detail_figure

        names = [study.name for study in self.studies]
        if image not in (*names, *range(-len(names), len(names))):
            raise ValueError(f"image must be a place below {len(names)} or a name, not {image!r}")
        study = self.studies[names.index(image) if isinstance(image, str) else image]
        if study.view is None or (detail and study.view.zoom is None):
            raise ValueError("there is no such figure; a detail needs compare(..., zoom=region)")
        draw = detail_figure if detail else comparison_figure
        return draw(study, study.view, self.rank_by or study.natural_metric)

    def ranking_figure(self) -> "Figure":
        """Return the matplotlib figure of each method's scores, the best method first."""
        from geoseg_rs.report.plots import ranking_figure

        if not self.ranking:
            raise ValueError("there is no ranking; it needs compare(..., truth=...)")
        scores: dict[str, list[float]] = {row["method"]: [] for row in self.ranking}
        for trial in (trial for study in self._scored for trial in study.trials if trial.scores):
            scores[trial.label].append(trial.scores[self.metric])
        return ranking_figure(scores, self.metric)

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the page, the tables and the figures into a folder, and return the page's path."""
        from geoseg_rs.report.saving import save

        return save(self, Path(folder), overwrite)

    @cached_property
    def _scored(self) -> list[Study]:
        return [study for study in self.studies if any(trial.scores for trial in study.trials)]

    def __repr__(self) -> str:
        size = f"{len(self.entries)} methods on {len(self.studies)} image(s)"
        if not self.ranking:
            return f"<Comparison of {size}>"
        top = wording.result((), self.ranking[0], self.metric)
        return f"<Comparison of {size}; best: {self.best}, {top}>"

    def _repr_png_(self) -> bytes:
        from geoseg_rs.report.display import SCREEN_DPI
        from geoseg_rs.report.figures import png_of

        many = len(self._scored) > 1
        return png_of(self.ranking_figure() if many else self.figure(), SCREEN_DPI)


def _threshold(trial: Trial) -> float | tuple[float, ...] | None:
    return trial.thresholds[0] if len(trial.thresholds) == 1 else trial.thresholds or None
