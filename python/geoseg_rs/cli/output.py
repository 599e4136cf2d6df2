"""What the command prints. Names of files are shown as text, whatever they hold."""

import json
import math
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, TypeAlias

Format: TypeAlias = Literal["table", "csv", "json"]
Column: TypeAlias = list[str]

_GAP = "  "


def printable(text: object) -> str:
    """Spell out the characters that would break a line or steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def say(line: str) -> None:
    """Print one line for the user, apart from the data on standard output."""
    print(printable(line), file=sys.stderr)


def print_rows(rows: Sequence[Mapping[str, Any]], format: Format, *, keys: int = 0) -> None:
    """Print rows, which need not all have every column.

    A table leaves out empty columns. If its first `keys` columns name the rows, one that is wider
    than the terminal is folded into parts, each of which repeats them.
    """
    columns = list(dict.fromkeys(name for row in rows for name in row))
    if format == "json":
        plain = [{name: _plain(value) for name, value in row.items()} for row in rows]
        print(json.dumps(plain, indent=2))
    elif format == "csv":
        from geoseg_rs.io.tables import csv_line

        lines = [columns, *([_plain(row.get(name)) for name in columns] for row in rows)]
        sys.stdout.writelines(map(csv_line, lines))
    else:
        table = [[name, *(_cell(row.get(name)) for row in rows)] for name in columns]
        room = shutil.get_terminal_size((sys.maxsize, 1)).columns if keys else sys.maxsize
        for place, part in enumerate(_folded(_padded(table[:keys]), _padded(table[keys:]), room)):
            if place:
                print()
            for cells in zip(*part, strict=True):
                print(_GAP.join(cells).rstrip())


def _padded(columns: list[Column]) -> list[Column]:
    """Drop the empty columns, and give all cells of a column one width."""
    filled = ((column, max(map(len, column))) for column in columns if any(column[1:]))
    return [[cell.ljust(width) for cell in column] for column, width in filled]


def _folded(keys: list[Column], others: list[Column], room: int) -> Iterator[list[Column]]:
    part = keys
    for column in others:
        if part is not keys and len(_GAP.join(each[0] for each in [*part, column])) > room:
            yield part
            part = keys
        part = [*part, column]
    yield part


def _plain(value: Any) -> Any:
    """Return plain Python values, with None for what JSON has no number for."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(_cell, value))
    return "" if value is None else f"{value:.7g}" if isinstance(value, float) else printable(value)
