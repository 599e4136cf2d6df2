"""Write a file whole or not at all."""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from geoseg_rs.io.finding import StrPath, is_zarr

_PARTIAL = ".geoseg-partial"


@contextmanager
def whole_file(path: StrPath, *, overwrite: bool = False) -> Iterator[Path]:
    """Give a hidden name to write to, and rename it to `path` if all goes well.

    Missing folders are made. After an error, `path` is as it was before.

    Parameters
    ----------
    path : str or path
        The final name.
    overwrite : bool
        Replace what is there. Otherwise that is a `FileExistsError`.

    Yields
    ------
    Path
        Where to write. Its extension is not that of `path`, so name the format.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     with whole_file(f"{folder}/notes.txt") as partial:
    ...         _ = partial.write_text("done")
    ...     os.listdir(folder)
    ['notes.txt']
    """
    path = Path(path)
    check_free(path, overwrite=overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _hidden_name(path)
    try:
        yield partial
        put_in_place(partial, path, overwrite=overwrite)
    except BaseException:
        _remove(partial)
        raise


def put_in_place(finished: Path, path: Path, *, overwrite: bool) -> None:
    """Rename a finished file or Zarr store to `path`."""
    check_free(path, overwrite=overwrite)
    if finished.is_dir() and path.is_dir():
        # A folder cannot be renamed over another, so they change places.
        old = path.rename(_hidden_name(path))
        finished.rename(path)
        _remove(old)
    else:
        finished.replace(path)


def remove_partials(path: Path) -> None:
    """Remove what killed attempts to write `path` left beside it."""
    for leftover in path.parent.glob(f".{_tag(path)}-*{_PARTIAL}"):
        _remove(leftover)


def check_free(path: Path, *, overwrite: bool) -> None:
    """Raise unless `path` may be written. No folder but a Zarr store is ever replaced."""
    if not os.path.lexists(path):
        return
    if path.is_dir() and not is_zarr(path):
        raise IsADirectoryError(f"{path} is a folder, and will not be replaced")
    if not overwrite:
        raise FileExistsError(f"{path} exists; pass overwrite=True (--overwrite) to replace it")


def _tag(path: Path) -> str:
    """Stand for the name, which may be too long to extend."""
    return f"{zlib.crc32(os.fsencode(path.name)):08x}"


def _hidden_name(path: Path) -> Path:
    return path.with_name(f".{_tag(path)}-{os.urandom(4).hex()}{_PARTIAL}")


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
