"""What an output folder holds and how each file in it came about."""

import json
import os
import shutil
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from geoseg_rs.io.finding import OUTPUT_MARK

# The lock keeps a second run out, and the log survives a crash with no flush for each file.
_SETUP = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA cache_size = 64;
CREATE TABLE IF NOT EXISTS entries (name BLOB PRIMARY KEY, value TEXT);
"""


class Entry(NamedTuple):
    """One output: what was asked, the state of the inputs and of itself, and what was found."""

    request: str
    inputs: str
    output: str
    rows: list[dict[str, Any]]
    objects: dict[str, list[Any]] | None


class Journal:
    """The entries of one output folder, by the relative name of the output."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder, self._database = folder, database
        self.staging = folder / OUTPUT_MARK.parent / f"staging-{os.urandom(4).hex()}"

    def entry(self, name: str) -> Entry | None:
        """Return the entry of an output, if the file is still as we wrote it."""
        stored = self.recall(name)
        entry = stored and Entry(*stored)
        return entry if entry and entry.output == state_of(self.folder / name) else None

    def names(self) -> list[str]:
        """Return the name of every output that has been recorded."""
        found = self._database.execute("SELECT name FROM entries")
        return [os.fsdecode(name) for (name,) in found if not name.startswith(b"/")]

    def recall(self, name: str) -> Any:
        """Return what was recorded, or None. Names that start with a slash are not outputs."""
        query = "SELECT value FROM entries WHERE name = ?"
        found = self._database.execute(query, [os.fsencode(name)]).fetchone()
        return found and json.loads(found[0])

    def record(self, name: str, value: object) -> None:
        """Record an entry or a note."""
        text = json.dumps(value, default=lambda number: number.item())
        self._database.execute("REPLACE INTO entries VALUES (?, ?)", [os.fsencode(name), text])


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    """Take an output folder for one run, clearing away what a killed run left unfinished."""
    is_new = not folder.exists() or not any(folder.iterdir())
    private = folder / OUTPUT_MARK.parent
    private.mkdir(parents=True, exist_ok=True)
    if is_new:
        (folder / OUTPUT_MARK).touch()
    path = private / "journal.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
            database.executescript(_SETUP)
            try:
                _clear_staging(private)
                yield Journal(folder, database)
            finally:
                _clear_staging(private)
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise FileExistsError(f"another run is writing to {folder}") from None
        raise OSError(f"cannot keep the journal {path}: {error}") from None


def state_of(path: Path) -> str:
    """Return the size and time of a file or Zarr store, which a rename keeps; empty if absent."""
    try:
        status = path.stat()
    except OSError:
        return ""
    if not stat.S_ISDIR(status.st_mode):
        return f"{status.st_size} {status.st_mtime_ns}"
    size = newest = 0
    for part in filter(Path.is_file, path.rglob("*")):
        status = part.stat()
        size, newest = size + status.st_size, max(newest, status.st_mtime_ns)
    return f"{size} {newest}"


def _clear_staging(private: Path) -> None:
    for staging in private.glob("staging-*"):
        shutil.rmtree(staging, ignore_errors=True)
