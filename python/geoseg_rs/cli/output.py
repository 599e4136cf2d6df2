"""What the command prints. Names of files are shown as text, whatever they hold."""

import json
import math
import sys
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

Format: TypeAlias = Literal["table", "csv", "json"]


def printable(text: object) -> str:
    """Spell out the characters that would break a line or steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def say(line: str) -> None:
    """Print one line for the user, apart from the data on standard output."""
    print(printable(line), file=sys.stderr)


def print_rows(rows: Sequence[Mapping[str, Any]], format: Format) -> None:
    """Print rows, which need not all have every column. A table leaves out empty columns."""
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
        table = [column for column in table if any(column[1:])]
        widths = [max(map(len, column)) for column in table]
        for cells in zip(*table, strict=True):
            print("  ".join(map(str.ljust, cells, widths)).rstrip())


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
