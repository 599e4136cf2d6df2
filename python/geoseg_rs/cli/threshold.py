"""``geoseg-rs threshold``."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from geoseg_rs.batch.failure import Failure
from geoseg_rs.batch.jobs import Job, find_jobs
from geoseg_rs.batch.pooling import pool_files
from geoseg_rs.batch.recipe import Loading
from geoseg_rs.batch.work import Row, in_blocks_or_whole, plane_name, remark
from geoseg_rs.cli import options
from geoseg_rs.cli.output import print_rows, printable, say
from geoseg_rs.cli.running import workers_for
from geoseg_rs.errors import NotChunkableError
from geoseg_rs.image import Image
from geoseg_rs.pipeline.decide import decide
from geoseg_rs.pipeline.threshold import require_global
from geoseg_rs.registry.discovery import all_methods, find_method
from geoseg_rs.registry.method import GlobalMethod, Method
from geoseg_rs.selection.select import select
from geoseg_rs.summaries.source import Pooled, Source

Asked = Mapping[str, dict[str, Any]]
"""The settings of each method, by its name."""


def threshold(
    context: typer.Context,
    inputs: options.Inputs,
    method: Annotated[
        list[str] | None,
        Option(
            "-m",
            "--method",
            help="May be repeated. The default is all global methods.",
            autocompletion=options.complete_method,
        ),
    ] = None,
    param: options.Settings = None,
    format: options.OutputFormat = "table",
    shared: options.Shared = None,
    mask: options.Mask = None,
    crop: options.Crop = None,
    channel: options.Channel = None,
    axes: options.Axes = None,
    series: options.Series = None,
    threads: options.Threads = None,
    lazy: options.Lazy = None,
    max_size: options.MaxSize = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Print global thresholds: the bright class is every pixel above the threshold."""
    loading, sources = options.parse_loading(context.params)
    asked = _asked(method, param)
    jobs = find_jobs(inputs, sources, absolute=scheduler is not None)
    failed: dict[Path, Failure] = {}
    rows: list[Row] = []
    with workers_for(threads, scheduler) as workers:
        if shared == "files":
            pooled = pool_files(jobs, loading, workers, failed)
            rows += _rows(asked, pooled, {"file": "all", "plane": ""})
        else:
            work = partial(_file_rows, asked, loading, shared == "planes")
            found = {job.found.path: result for job, result in workers.map(work, jobs)}
            for path in (job.found.path for job in jobs):
                if isinstance(result := found[path], Failure):
                    failed[path] = result
                else:
                    rows += result
    if format == "table":
        _print_table(rows)
    else:
        print_rows(rows, format)
    for path, failure in failed.items():
        say(f"error: {failure.about(path)}")
    # That one method of several has no answer is itself a result.
    answered = {row["file"] for row in rows if row["threshold"] is not None}
    if failed or any(row["file"] not in answered for row in rows):
        raise typer.Exit(1)


def _print_table(rows: list[Row]) -> None:
    """Print a row for each plane and a column for each method, and then what methods had to say."""
    table: dict[tuple[str, str], Row] = {}
    remarks: dict[tuple[str, str, str], list[str]] = {}
    for row in rows:
        file, plane, value = row["file"], row["plane"], row["threshold"]
        cells = table.setdefault((file, plane), {"file": file, "plane": plane})
        cells[row["method"]] = "-" if value is None else value
        if row["message"]:
            remarks.setdefault((file, plane, row["message"]), []).append(row["method"])
    print_rows(list(table.values()), "table", keys=2)
    if remarks:
        print()
    for (file, plane, message), names in remarks.items():
        who = ", ".join(names) if len(names) < 4 else f"{len(names)} methods"
        print(printable(f"{file} {plane}".rstrip() + f", {who}: {message}"))


def _asked(names: list[str] | None, pairs: list[str] | None) -> Asked:
    methods: list[Method]
    if names:
        methods = list(map(find_method, names))
    else:
        known = all_methods().values()
        methods = [each for each in known if isinstance(each, GlobalMethod) and not each.required]
    given, _ = options.parse_settings(methods, pairs)
    asked = {each.name: each.resolve(own) for each, own in zip(methods, given, strict=True)}
    for each in methods:
        require_global(each, asked[each.name])
    return asked


def _file_rows(asked: Asked, loading: Loading, shared: bool, job: Job) -> list[Row]:
    def attempt(loading: Loading, image: Image) -> list[Row]:
        image, chosen = loading.prepare(image, job.partners)
        selection = select(image, **chosen)
        file = str(job.found.path)
        if shared or not selection.is_stack:
            source = Pooled.of(list(selection.planes()))
            return list(_rows(asked, source, {"file": file, "plane": ""}))
        return [
            row
            for at in selection.indices()
            for row in _rows(
                asked, selection.plane(at), {"file": file, "plane": plane_name(selection.axes, at)}
            )
        ]

    job.check()
    return in_blocks_or_whole(attempt, loading, job.found.path)


def _rows(asked: Asked, source: Source, head: Row) -> Iterator[Row]:
    for name, settings in asked.items():
        value: Any = None
        try:
            verdict = decide(require_global(find_method(name), settings), source, settings)
            value = verdict.thresholds[0] if len(verdict.thresholds) == 1 else verdict.thresholds
            message = remark(verdict.decision.details)
        except NotChunkableError:
            raise
        except Exception as error:
            message = Failure.of(error).message
        yield head | {"method": name, "threshold": value, "message": message}
