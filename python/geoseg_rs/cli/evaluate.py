"""``geoseg-rs evaluate``."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from typer import Argument, Option

from geoseg_rs import metrics
from geoseg_rs.batch.failure import Failure
from geoseg_rs.batch.recipe import Loading
from geoseg_rs.cli import options, truths
from geoseg_rs.cli.output import Format, print_rows, say
from geoseg_rs.cli.running import workers_for
from geoseg_rs.errors import SettingError
from geoseg_rs.io.finding import StemIndex, find_images, is_one_image
from geoseg_rs.metrics.pair import mean
from geoseg_rs.metrics.scoring import METRICS, metric_names
from geoseg_rs.metrics.truth import is_mostly_white

Row = dict[str, Any]


class _Job(NamedTuple):
    prediction: Path
    truths: tuple[Path, ...]
    mask: Path | None


def evaluate(
    context: typer.Context,
    prediction: Annotated[Path, Argument(help="A label image, or a folder.", readable=False)],
    truth: Annotated[
        list[Path],
        Argument(
            help="Images or BSDS .mat files, or folders matched by name. Several give the mean.",
            readable=False,
        ),
    ],
    format: options.OutputFormat = "table",
    metric: Annotated[
        list[str] | None, Option(help="Only this metric; may be repeated.", metavar="NAME")
    ] = None,
    truth_foreground: truths.TruthSide = None,
    prediction_foreground: Annotated[truths.Side, Option(help="The same for predictions.")] = None,
    spacing: Annotated[
        str | None, Option(help="The pixel size, in place of the file's.", metavar="[Z,]Y,X")
    ] = None,
    mask: Annotated[
        Path | None,
        Option(
            help="Only where a file is not 0. A folder is matched by name.",
            rich_help_panel=options.SELECT,
        ),
    ] = None,
    ignore: Annotated[
        int | None,
        Option(help="Not where the truth has this label.", rich_help_panel=options.SELECT),
    ] = None,
    axes: options.Axes = None,
    threads: options.Threads = None,
    lazy: options.Lazy = None,
) -> None:
    """Score segmentations against the truth."""
    loading, _ = options.parse_loading(context.params)
    asked = {
        "metrics": metric and metric_names(metric),
        "ignore": ignore,
        "spacing": _steps(spacing),
    }
    indexes, masks = truths.truth_indexes(truth), mask and StemIndex(mask)
    jobs, failed = [], []
    for found in find_images([prediction], suffixes=truths.LABEL_SUFFIXES):
        try:
            matches = tuple(index.match(found) for index in indexes)
            jobs.append(_Job(found.path, matches, masks.match(found) if masks else None))
        except ValueError as error:
            failed.append(str(error))
    sides = {"prediction": prediction_foreground, "truth": truth_foreground}
    with workers_for(threads, None) as workers:
        results = dict(workers.map(partial(_score, loading, sides, asked), jobs))

    rows: list[Row] = []
    white: dict[str, list[Path]] = {role: [] for role in sides}
    for job in jobs:
        if isinstance(result := results[job], Failure):
            failed.append(result.about(job.prediction))
            continue
        rows += result[0]
        for role, path in result[1]:
            white[role].append(path)
    _print(rows, format)
    if not metric and any(METRICS.keys() - row.keys() for row in rows):
        say("warning: large images are read in blocks, so have no distances; see --in-memory")
    for role, paths in white.items():
        truths.warn_of_white(paths, role)
    if not is_one_image(prediction):
        truths.name_unused(indexes, {path for job in jobs for path in job.truths}, "prediction")
    for message in failed:
        say(f"error: {message}")
    if failed:
        raise typer.Exit(1)


def _score(
    loading: Loading, sides: Mapping[str, truths.Side], asked: Mapping[str, Any], job: _Job
) -> tuple[list[Row], list[tuple[str, Path]]]:
    """Return the rows of one prediction, and the files that look drawn in black on white."""
    white = []

    def read(role: str, path: Path) -> list[Any]:
        side = sides[role] or "bright"
        found = metrics.read_truth(path, foreground=side, axes=loading.axes, lazy=loading.lazy)
        if sides[role] is None and is_mostly_white(found[0]):
            white.append((role, path))
        return found

    predictions = read("prediction", job.prediction)
    truth = [one for path in job.truths for one in read("truth", path)]
    mask = loading.read_labels(job.mask, predictions[0]) if job.mask else None
    rows = [
        {"file": f"{job.prediction}#{place}" if predictions[1:] else str(job.prediction)}
        | metrics.evaluate(each, truth, mask=mask, **asked)
        for place, each in enumerate(predictions, 1)
    ]
    return rows, white


def _print(rows: list[Row], format: Format) -> None:
    if format != "table":
        print_rows(rows, format)
    elif len(rows) == 1:
        print_rows([{"metric": n, "score": rows[0][n]} for n in METRICS if n in rows[0]], format)
    elif rows:
        shared = [name for name in METRICS if all(name in row for row in rows)]
        means = {name: mean([row[name] for row in rows]) for name in shared}
        truths.print_scores([*rows, {"file": "mean", **means}])


def _steps(text: str | None) -> float | list[float] | None:
    if text is None:
        return None
    try:
        steps = [float(part) for part in text.split(",")]
    except ValueError:
        raise SettingError(f"--spacing takes numbers such as 0.3,0.1,0.1, not {text!r}") from None
    return steps if steps[1:] else steps[0]
