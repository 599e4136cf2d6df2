"""``geoseg-rs variogram``."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import typer
from typer import Option

from geoseg_rs.batch.failure import Failure
from geoseg_rs.batch.jobs import find_jobs, protect_inputs
from geoseg_rs.cli import options
from geoseg_rs.cli.output import print_rows, printable, say
from geoseg_rs.errors import SettingError
from geoseg_rs.io.atomic import check_free, whole_file
from geoseg_rs.report.variograms import Described, describe
from geoseg_rs.summaries.variogram import MAX_LAGS
from geoseg_rs.threads import ThreadLimit

_FORMATS = (".png", ".pdf", ".svg")
_BAR_LENGTH = 40


def variogram(
    context: typer.Context,
    inputs: options.Inputs,
    out: Annotated[
        Path | None, Option("-o", "--out", help="Save the plot as .png, .pdf or .svg.")
    ] = None,
    lags: Annotated[
        int | None,
        Option(help="Lags 1 to N. The default reaches past the range.", min=1, max=MAX_LAGS),
    ] = None,
    axis: Annotated[
        Literal["Z", "Y", "X"] | None,
        Option(help="Only pairs along this axis.", case_sensitive=False),
    ] = None,
    format: options.OutputFormat = "table",
    overwrite: options.Overwrite = False,
    mask: options.Mask = None,
    crop: options.Crop = None,
    channel: options.Channel = None,
    axes: options.Axes = None,
    series: options.Series = None,
    threads: options.Threads = None,
    lazy: options.Lazy = None,
) -> None:
    """Print and plot the semivariogram of images, with its nugget, sill and range."""
    loading, sources = options.parse_loading(context.params)
    jobs = find_jobs(inputs, sources)
    if out:
        if out.suffix.lower() not in _FORMATS:
            raise SettingError(f"-o takes a file ending in {', '.join(_FORMATS)}, not {out}")
        protect_inputs(jobs, [out])
        check_free(out, overwrite=overwrite)
    found: dict[str, Described] = {}
    for job in jobs:
        try:
            job.check()
            with ThreadLimit(threads):
                selection = loading.select(job.found.path, job.partners)
                found[str(job.found.path)] = describe(selection, lags, axis)
        except (ValueError, OSError) as error:
            say(f"error: {Failure.of(error).about(job.found.path)}")
    if out and found:
        from geoseg_rs.report.figures import DPI
        from geoseg_rs.report.plots import variogram_figure

        names = {str(job.found.path): printable(job.found.relative) for job in jobs}
        figure = variogram_figure({names[path]: each for path, each in found.items()})
        with whole_file(out, overwrite=overwrite) as partial:
            figure.savefig(partial, format=out.suffix[1:].lower(), dpi=DPI)
    if format == "table":
        for name, each in found.items():
            _print_with_bars(name, each)
    elif format == "json":
        print_rows([_summary(name, each) | _curve(each) for name, each in found.items()], format)
    else:
        print_rows(
            [_summary(n, each) | row for n, each in found.items() for row in _rows(each)], format
        )
    if len(found) < len(jobs):
        raise typer.Exit(1)


def _summary(name: str, each: Described) -> dict[str, Any]:
    return {"file": name, "nugget": each.nugget, "sill": each.sill, "range": each.range}


def _curve(each: Described) -> dict[str, Any]:
    return {"lags": each.curve.lags, "gamma": each.curve.gamma, "pairs": each.curve.pairs}


def _rows(each: Described) -> list[dict[str, Any]]:
    columns = (column.tolist() for column in _curve(each).values())
    return [
        dict(zip(("lag", "gamma", "pairs"), row, strict=True)) for row in zip(*columns, strict=True)
    ]


def _print_with_bars(name: str, each: Described) -> None:
    print(f"{printable(name)}: {each.summary} (less any trend of brightness)")
    top = np.nan_to_num(each.curve.gamma).max() or 1
    rows = [row for row in _rows(each) if math.isfinite(row["gamma"])]
    print_rows([row | {"": "#" * round(_BAR_LENGTH * row["gamma"] / top)} for row in rows], "table")
    print()
