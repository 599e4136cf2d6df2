"""What ``evaluate`` and ``compare`` share: finding, reading and showing truths and scores."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from geoseg_rs.cli.output import print_rows, say
from geoseg_rs.io.finding import SUFFIXES, StemIndex
from geoseg_rs.metrics.scoring import METRICS

LABEL_SUFFIXES = (*SUFFIXES, ".mat")

Side = Literal["bright", "dark"] | None
TruthSide = Annotated[Side, Option(help="dark: the truth is drawn in black on white.")]


def truth_indexes(sources: Sequence[Path]) -> list[StemIndex]:
    """Return an index of each file or folder of truths."""
    return [StemIndex(source, suffixes=LABEL_SUFFIXES) for source in sources]


def name_unused(indexes: Sequence[StemIndex], used: Collection[Path], partner: str) -> None:
    """Name each truth that nothing was scored against."""
    for each in (each for index in indexes for each in index.files):
        if each.path not in used:
            say(f"warning: no {partner} matches the truth {each.path}")


def warn_of_white(paths: Sequence[Path], role: str) -> None:
    """Say once that some masks may have been read the wrong way round."""
    if paths:
        more = f" (and {len(paths) - 1} more)" if paths[1:] else ""
        say(
            f"warning: the {role} {paths[0]}{more} is mostly white, and white counts as "
            f"foreground; if the objects are black, pass --{role}-foreground dark"
        )


def print_scores(rows: Sequence[Mapping[str, Any]]) -> None:
    """Print a table with the metrics' short titles, so that it fits a terminal."""

    def cell(name: str, value: Any) -> tuple[str, Any]:
        if name not in METRICS:
            return name, value
        return METRICS[
            name
        ].title, value if value is None else f"{value:.{4 if value < 10 else 2}f}"

    print_rows([dict(cell(*item) for item in row.items()) for row in rows], "table")
