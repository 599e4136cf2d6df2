"""``geoseg-rs compare``."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer
from typer import Option

from geoseg_rs.batch.failure import Failure
from geoseg_rs.batch.jobs import Job, find_jobs, protect_inputs
from geoseg_rs.batch.progress import file_progress
from geoseg_rs.batch.recipe import Loading
from geoseg_rs.cli import options, truths
from geoseg_rs.cli.output import print_rows, printable, say
from geoseg_rs.cli.running import workers_for
from geoseg_rs.errors import SettingError
from geoseg_rs.io.finding import StemIndex, is_one_image
from geoseg_rs.metrics.scoring import metric_names
from geoseg_rs.metrics.truth import as_ids, is_mostly_white, read_truth
from geoseg_rs.registry.discovery import find_method
from geoseg_rs.report import saving
from geoseg_rs.report.comparison import Comparison
from geoseg_rs.report.entries import Entry, checked, unchecked
from geoseg_rs.report.page import Section
from geoseg_rs.report.study import Study, study
from geoseg_rs.selection.exclusion import Crop

_SHOWN = (
    *("dice", "jaccard", "rand_index", "variation_of_information"),
    *("global_consistency_error", "boundary_displacement_error"),
)
_STAND_IN = np.zeros((1, 1), np.uint8)
"""Takes the place of a setting's label image until each file's own is read."""


def compare(
    context: typer.Context,
    inputs: options.Inputs,
    out: Annotated[Path, Option("-o", "--out", help="The folder for the report.", metavar="DIR")],
    truth: Annotated[
        list[Path] | None,
        Option(help="An image or BSDS .mat file, or a folder matched by name; may be repeated."),
    ] = None,
    method: Annotated[
        list[str] | None,
        Option(
            "-m",
            "--method",
            help="NAME, NAME:KEY=VALUE, thesis or all; may be repeated. The default is 13 methods.",
            autocompletion=options.complete_method,
        ),
    ] = None,
    param: options.Settings = None,
    foreground: Annotated[
        truths.Side,
        Option(help="Which side the objects are on. The default is the truth's, or the method's."),
    ] = None,
    truth_foreground: truths.TruthSide = None,
    rank_by: Annotated[
        str | None, Option(help="The metric that ranks. The default is dice.", metavar="NAME")
    ] = None,
    zoom: Annotated[
        str | None, Option(help="Also show this region enlarged.", metavar="Y0:Y1,X0:X1")
    ] = None,
    overwrite: options.Overwrite = False,
    mask: options.Mask = None,
    crop: options.Crop = None,
    channel: options.Channel = None,
    axes: options.Axes = None,
    series: options.Series = None,
    threads: options.Threads = None,
) -> None:
    """Try several methods, and write figures, tables and a page. With truth, rank them."""
    loading, sources = options.parse_loading(context.params)
    entries, files = _entries(method, param)
    metric_names(rank_by)
    work = _Work(entries, replace(loading, lazy=False), truth_foreground, _region(zoom), rank_by)
    if out.exists() and not out.is_dir():
        raise SettingError(f"-o takes a folder, not the file {out}")
    indexes = truths.truth_indexes(truth or [])
    tasks = _tasks(find_jobs(inputs, sources | files, exclude=out), indexes, out)
    figures = [task.figure for task in tasks]
    protect_inputs([task.with_truths for task in tasks], saving.outputs(out, figures))
    saving.claim(out, figures, overwrite)

    results: dict[Path, _Result | Failure] = {}
    with workers_for(threads, None) as workers, file_progress(wanted=len(tasks) > 1) as show:
        for task, result in workers.map(work, tasks):
            results[task.figure] = result
            show(len(results), len(tasks))
    done = []
    for task in tasks:
        if isinstance(result := results[task.figure], Failure):
            say(f"error: {result.about(task.job.found.path)}")
            result = _Result(Study.failed(task.name, entries, result.message), None, [])
        done.append(result)
    if all(result.study.error for result in done):
        raise typer.Exit(1)
    comparison = Comparison(tuple(entries), tuple(result.study for result in done), rank_by)
    page = saving.save_summaries(comparison, [result.section for result in done], out)
    selecting = {"--mask": mask, "--crop": crop, "--channel": channel}
    print_comparison(comparison, selecting | {"--axes": axes, "--series": series})
    truths.warn_of_white([path for result in done for path in result.white], "truth")
    say(f"the report is {page}")
    if any(result.study.error for result in done):
        raise typer.Exit(1)


def print_comparison(comparison: Comparison, given: Mapping[str, object] | None = None) -> None:
    """Print the ranking or, without truth, the thresholds. `given` holds the command's options."""
    if comparison.ranking:
        shown = dict.fromkeys(["rank", "method", comparison.metric, *_SHOWN])
        truths.print_scores(
            [
                {name: row[name] for name in shown} | {"failures": row["failures"] or None}
                for row in comparison.ranking
            ]
        )
        pairs = [pair for pair in (given or {}).items() if pair[1] is not None]
        more = shlex.join(str(word) for pair in pairs for word in pair)
        print(printable(f"To use the first: {comparison.command} {more}".rstrip()))
    elif len(comparison.studies) == 1:
        columns = ("method", "threshold", "foreground_share", "message")
        print_rows([{name: row[name] for name in columns} for row in comparison.rows], "table")
    else:
        print_rows(comparison.thresholds, "table", keys=1)


class _Task(NamedTuple):
    job: Job
    truths: list[Path]
    figure: Path
    in_page: bool

    @property
    def name(self) -> str:
        return self.job.found.relative.as_posix()

    @property
    def with_truths(self) -> Job:
        partners = {str(path): path for path in self.truths}
        return self.job._replace(partners={**self.job.partners, **partners})


class _Result(NamedTuple):
    study: Study
    section: Section | None
    white: list[Path]
    """The truths that look drawn in black on white."""


@dataclass(frozen=True)
class _Work:
    """Compares the methods on one file and draws its figures, in any process."""

    entries: Sequence[Entry]
    loading: Loading
    truth_side: truths.Side
    zoom: Crop
    rank_by: str | None

    def __call__(self, task: _Task) -> _Result:
        task.job.check()
        loading, partners, side = self.loading, task.job.partners, self.truth_side
        image, chosen = loading.prepare(loading.read(task.job.found.path), partners)
        entries = list(self.entries)
        for name in partners.keys() - {"mask"}:
            labels = as_ids(loading.read_labels(partners[name], image)).pixels
            entries = [_with(entry, {name: labels}, wins=True) for entry in entries]
        axes = loading.axes and loading.axes.replace("S", "")
        axes = axes and (axes if loading.channel is None else axes.replace("C", ""))
        read = {
            path: read_truth(path, foreground=side or "bright", axes=None if axes == "YX" else axes)
            for path in task.truths
        }
        truth = [one for found in read.values() for one in found] or None
        found = study(task.name, image, entries, chosen, truth, loading.foreground, self.zoom)
        section = saving.save_figures(found, task.figure, self.rank_by, task.in_page)
        white = [path for path in read if side is None and is_mostly_white(read[path][0])]
        return _Result(found.without_pictures(), section, white)


def _entries(
    names: list[str] | None, pairs: list[str] | None
) -> tuple[list[Entry], dict[str, Path]]:
    """Give ``-p`` to each method that has the setting, unless its name sets that already."""
    entries = unchecked(names or None)
    given, files = options.parse_settings([find_method(entry.method) for entry in entries], pairs)
    stand_ins = dict.fromkeys(files, _STAND_IN)
    return checked(
        _with(entry, own | stand_ins) for entry, own in zip(entries, given, strict=True)
    ), files


def _with(entry: Entry, settings: Mapping[str, object], *, wins: bool = False) -> Entry:
    known = find_method(entry.method).settings
    taken = {name: value for name, value in settings.items() if name in known}
    return Entry(entry.method, entry.settings | taken | ({} if wins else entry.settings))


def _tasks(jobs: Sequence[Job], indexes: Sequence[StemIndex], out: Path) -> list[_Task]:
    # Truths are often kept in a folder inside that of the images.
    taken = {each.path.resolve() for index in indexes for each in index.files}
    jobs = [job for job in jobs if job.found.path.resolve() not in taken] or jobs
    figures = saving.figure_paths(out, [job.found.relative.as_posix() for job in jobs])
    if len(jobs) > 1 and (lone := [i.source for i in indexes if is_one_image(i.source)]):
        raise SettingError(f"{len(jobs)} images need a folder as --truth, not the file {lone[0]}")
    tasks = []
    for place, (job, figure) in enumerate(zip(jobs, figures, strict=True)):
        matches = []
        for index in indexes:
            try:
                matches.append(index.match(job.found))
            except ValueError as error:
                say(f"warning: {error}")
        tasks.append(_Task(job, matches, figure, place < saving.MOST_SECTIONS))
    if indexes and not any(task.truths for task in tasks):
        raise ValueError(
            "no truth has the name of an image; the names must agree up to the extension"
        )
    if len(jobs) > 1:
        truths.name_unused(indexes, {path for task in tasks for path in task.truths}, "image")
    return tasks


def _region(zoom: str | None) -> Crop:
    with suppress(SettingError):
        if (region := options.parse_crop(zoom)) is None or len(region) == 2:
            return region  # type: ignore[return-value]
    raise SettingError(f"--zoom takes Y0:Y1,X0:X1, not {zoom!r}")
