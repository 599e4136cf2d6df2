"""The two tables of an output folder: `results.csv` and `objects.csv`."""

from collections.abc import Iterator, Mapping
from typing import Any

from geoseg_rs.batch.journal import Entry, Journal
from geoseg_rs.batch.work import Row
from geoseg_rs.io.atomic import remove_partials
from geoseg_rs.io.tables import write_csv

RESULTS, OBJECTS = "results.csv", "objects.csv"
COLUMNS = (
    *("file", "plane", "output", "status", "message", "method", "settings"),
    *("thresholds", "foreground_share", "objects", "polarity", "version"),
)


def write_tables(journal: Journal, unfinished: Mapping[str, Row]) -> None:
    """Describe every output that is as we left it, and give each unfinished one its row."""
    names = sorted({*journal.names(), *unfinished})
    columns: dict[str, None] = {}

    def entries() -> Iterator[tuple[str, Entry | None]]:
        return ((name, None if name in unfinished else journal.entry(name)) for name in names)

    def result_rows() -> Iterator[list[Any]]:
        for name, entry in entries():
            rows = entry.rows if entry else [unfinished[name]] if name in unfinished else []
            if entry and entry.objects is not None:
                columns.update(dict.fromkeys(entry.objects))
            yield from ([row.get(column) for column in COLUMNS] for row in rows)

    def object_rows() -> Iterator[list[Any]]:
        for _, entry in entries():
            if entry and entry.objects:
                for values in zip(*entry.objects.values(), strict=True):
                    row = dict(zip(entry.objects, values, strict=True))
                    yield [entry.rows[0]["file"], *map(row.get, columns)]

    _claim(journal, RESULTS)
    write_csv(journal.folder / RESULTS, COLUMNS, result_rows(), overwrite=True)
    if columns:
        _claim(journal, OBJECTS)
        write_csv(journal.folder / OBJECTS, ["file", *columns], object_rows(), overwrite=True)
    elif is_ours(journal, OBJECTS):
        (journal.folder / OBJECTS).unlink(missing_ok=True)


def is_ours(journal: Journal, table: str) -> bool:
    """Whether a batch wrote the table, so that it is brought up to date without being asked."""
    return bool(journal.recall(f"/{table}"))


def _claim(journal: Journal, table: str) -> None:
    journal.record(f"/{table}", True)
    remove_partials(journal.folder / table)
