"""CSV in which text stays text when a spreadsheet opens it."""

import csv
import io
import numbers
import re
from collections.abc import Iterable, Sequence

from geoseg_rs.io.atomic import whole_file
from geoseg_rs.io.finding import StrPath

_OPERATOR = re.compile(r"[=+\-@]")
# Spreadsheets in many locales also start a new cell at a semicolon or a tab.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])")


def csv_line(cells: Iterable[object]) -> str:
    r"""Return one CSV line, with an apostrophe before text that would run as a formula.

    Parameters
    ----------
    cells : iterable
        Numbers are written in full, and None as an empty cell.

    Returns
    -------
    str
        The line, with its ending.

    Examples
    --------
    >>> csv_line(["=1+1.tif", -2.5, None, "a,b"])
    '\'=1+1.tif,-2.5,,"a,b"\n'
    """
    line = io.StringIO()
    # The writer quotes only the line breaks that occur in its own line ending.
    csv.writer(line, lineterminator="\r\n").writerow(map(_safe, cells))
    # A file name need not be valid Unicode.
    return line.getvalue()[:-2].encode("utf-8", "backslashreplace").decode() + "\n"


def write_csv(
    path: StrPath,
    header: Sequence[str],
    rows: Iterable[Iterable[object]],
    *,
    overwrite: bool = False,
) -> None:
    """Write a UTF-8 table of `csv_line` rows, whole or not at all.

    Parameters
    ----------
    path : str or path
        The file to write.
    header : sequence of str
        The names of the columns.
    rows : iterable of iterables
        The cells, in the order of `header`.
    overwrite : bool
        Replace an existing file.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_csv(f"{folder}/t.csv", ["file", "area"], [["a.tif", 12]])
    ...     pathlib.Path(folder, "t.csv").read_text().split()
    ['file,area', 'a.tif,12']
    """
    with (
        whole_file(path, overwrite=overwrite) as partial,
        partial.open("w", encoding="utf-8", newline="") as file,
    ):
        file.write(csv_line(header))
        file.writelines(map(csv_line, rows))


def _safe(cell: object) -> object:
    if cell is None or (not isinstance(cell, str) and isinstance(cell, numbers.Number)):
        return cell
    text = str(cell)
    return _FORMULA_START.sub(r"\1'", text) if _OPERATOR.search(text) else text
