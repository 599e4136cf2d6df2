"""``geoseg-rs segment``."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from geoseg_rs.batch.failure import Failure
from geoseg_rs.batch.jobs import Job, find_jobs, output_names, protect_inputs
from geoseg_rs.batch.progress import file_progress
from geoseg_rs.batch.recipe import Recipe
from geoseg_rs.batch.work import Row, segment_file
from geoseg_rs.batch.workers import Workers
from geoseg_rs.cli import options
from geoseg_rs.cli.output import print_rows, say
from geoseg_rs.cli.running import workers_for
from geoseg_rs.errors import SettingError
from geoseg_rs.io.atomic import check_free, remove_partials
from geoseg_rs.io.finding import SUFFIXES, Found
from geoseg_rs.io.tables import write_csv
from geoseg_rs.io.writing import output_suffix
from geoseg_rs.pipeline.segment import DEFAULT_METHOD
from geoseg_rs.pipeline.threshold import require_global
from geoseg_rs.registry.discovery import find_method
from geoseg_rs.threads import ThreadLimit

_AFTER = "After the method"


def _flag(name: str, help: str) -> Any:
    return Option(name, help=help, rich_help_panel=_AFTER)


def segment(
    context: typer.Context,
    inputs: options.Inputs,
    out: Annotated[
        Path, Option("-o", "--out", help="A file for one image, or a folder.", metavar="OUT")
    ],
    method: Annotated[
        str,
        Option("-m", "--method", help="See `methods`.", autocompletion=options.complete_method),
    ] = DEFAULT_METHOD,
    param: options.Settings = None,
    foreground: options.Polarity = None,
    shared: options.Shared = None,
    suffix: Annotated[str, Option(help="The format of the outputs in a folder.")] = ".tif",
    overwrite: options.Overwrite = False,
    mask: options.Mask = None,
    crop: options.Crop = None,
    channel: options.Channel = None,
    axes: options.Axes = None,
    series: options.Series = None,
    hot_pixels: options.HotPixels = False,
    denoise: options.Denoise = None,
    flatten: options.Flatten = None,
    fill_holes: Annotated[bool, _flag("--fill-holes", "Fill the holes in objects.")] = False,
    split: Annotated[bool, _flag("--split", "Split touching objects, and number all.")] = False,
    min_area: Annotated[
        float | None, _flag("--min-area", "Drop smaller objects; in the file's unit, if any.")
    ] = None,
    table: Annotated[
        bool, _flag("--table", "Count the objects, and measure each in a CSV file.")
    ] = False,
    invert: Annotated[
        bool, _flag("--invert", "Write the mask in black on white, as for a page.")
    ] = False,
    threads: options.Threads = None,
    lazy: options.Lazy = None,
    max_size: options.MaxSize = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Segment images and write their masks or labels.

    A folder as OUT also gets results.csv, and the same command resumes an interrupted run.
    """
    loading, sources = options.parse_loading(context.params)
    chosen = find_method(method)
    (settings,), files = options.parse_settings([chosen], param)
    resolved = chosen.resolve(settings | {name: [[0]] for name in files})
    if shared:
        require_global(chosen, resolved)
    if loading.has_steps and settings.get("vector"):
        raise SettingError("vector=true needs colours, but the steps before a method give grey")
    if min_area is not None and not 0 <= min_area < math.inf:
        raise SettingError(f"--min-area takes a number from 0, not {min_area}")
    if invert and split:
        raise SettingError("--invert is for masks, but --split numbers the objects")
    loading = replace(loading, foreground=foreground or chosen.foreground)
    after = fill_holes, split, min_area, table, invert
    recipe = Recipe(method, settings, loading, shared, None, *after)

    to_file = out.suffix.lower() in SUFFIXES
    name = out if to_file else Path(f"output.{suffix.lstrip('.')}")
    try:
        output_suffix(name)
    except ValueError as error:
        raise SettingError(str(error)) from None
    jobs = find_jobs(inputs, sources | files, exclude=out, absolute=scheduler is not None)
    if to_file and len(jobs) > 1:
        raise SettingError(f"{len(jobs)} images need a folder as -o, not the file {out}")
    if not to_file and out.exists():
        _check_folder(out, inputs)
    if scheduler and len(jobs) == 1 and lazy is None and recipe.suits_blocks(name):
        recipe = replace(recipe, loading=replace(loading, lazy=True))
    with workers_for(threads, scheduler) as workers:
        if to_file:
            _to_file(recipe, jobs[0], out, workers, overwrite)
        else:
            names = output_names(jobs, "".join(name.suffixes))
            _to_folder(recipe, dict(zip(names, jobs, strict=True)), out, workers, overwrite)


def _check_folder(out: Path, inputs: Sequence[Path]) -> None:
    if not out.is_dir():
        raise SettingError(f"-o takes a folder or the name of an image, not the file {out}")
    if any(given.is_dir() and given.samefile(out) for given in inputs):
        raise SettingError(
            f"{out} holds the inputs; give a folder of its own, such as {out / 'masks'}"
        )


def _to_file(recipe: Recipe, job: Job, out: Path, workers: Workers, overwrite: bool) -> None:
    table = out.with_name(f"{Found(out, Path(out.name)).stem}.csv")
    outputs = [out, table] if recipe.table else [out]
    protect_inputs([job], outputs)
    for path in outputs:
        check_free(path, overwrite=overwrite)
        remove_partials(path)
    recipe = replace(recipe, shared=recipe.shared and "planes")
    with ThreadLimit(workers.threads):
        report = segment_file(recipe, job, out, overwrite=overwrite)
    if report.objects is not None:
        rows = zip(*report.objects.values(), strict=True)
        write_csv(table, list(report.objects), rows, overwrite=overwrite)
    shown = ("plane", "thresholds", "polarity", "foreground_share", "objects", "message")
    head: Row = {"output": str(out), "method": recipe.method}
    print_rows([head | {name: plane[name] for name in shown} for plane in report.planes], "table")


def _to_folder(
    recipe: Recipe, jobs: Mapping[str, Job], out: Path, workers: Workers, overwrite: bool
) -> None:
    from geoseg_rs.batch.results import OBJECTS, RESULTS
    from geoseg_rs.batch.run import run_batch

    with file_progress(wanted=len(jobs) > 1) as show:

        def watch(finished: int, total: int, job: Job, failure: Failure | None) -> None:
            if failure:
                say(f"failed: {failure.about(job.found.path)}")
            show(finished, total)

        try:
            tally = run_batch(recipe, jobs, out, workers, overwrite=overwrite, watch=watch)
        except KeyboardInterrupt:
            say("interrupted; the same command will finish the rest")
            raise
    kept = f", {tally.kept} already done" if tally.kept else ""
    tables = f"{out / RESULTS} and {out / OBJECTS}" if recipe.table else out / RESULTS
    say(f"{tally.done} segmented{kept}, {tally.failed} failed; see {tables}")
    if tally.failed:
        raise typer.Exit(1)
