"""Find the images that files, folders and patterns stand for, and pair them by name."""

import glob
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, TypeAlias

StrPath: TypeAlias = str | os.PathLike[str]

SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".pbm", ".pgm", ".ppm", ".pnm", ".npy"),
    *(".tif", ".tiff", ".btf", ".tf8", ".svs", ".stk", ".lsm", ".zarr"),
)

OUTPUT_MARK = Path(".geoseg", "only-outputs")
"""A batch leaves this in a folder that it made, which is then no input to a later search."""


class Found(NamedTuple):
    """An image file, and its place among the inputs."""

    path: Path
    relative: Path

    @property
    def stem(self) -> str:
        """The relative name less its extension, such as ``plate1/a`` for ``plate1/a.ome.tif``."""
        bare = self.relative.with_suffix("")
        return (bare.with_suffix("") if bare.suffix.lower() == ".ome" else bare).as_posix()


def find_images(
    inputs: Iterable[StrPath], *, exclude: StrPath | None = None, suffixes: Sequence[str] = SUFFIXES
) -> list[Found]:
    """List the images that files, folders and patterns stand for, each once.

    Folders are searched to any depth, in the order of the names. Hidden files, files of other
    kinds and the output folders of batches are passed over.

    Parameters
    ----------
    inputs : iterable of str or path
        Files, folders, and patterns such as ``plate*/**/*.tif``.
    exclude : str or path, optional
        A subfolder not to search.
    suffixes : sequence of str, optional
        The extensions to look for, in lower case.

    Returns
    -------
    list of Found
        Each `path`, and its name `relative` to the folder that was given. Several folders, or
        files of one name, are told apart by their path from the parent that they share.

    Raises
    ------
    FileNotFoundError
        If an input does not exist, or there is no image at all.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for name in ["b.TIF", "a.png", "notes.txt", "._a.png"]:
    ...         Path(folder, name).touch()
    ...     [found.stem for found in find_images([folder])]
    ['a', 'b']
    """
    given = [Path(name) for name in inputs]
    if len(given) == 1 and is_one_image(given[0]):
        return [Found(given[0], Path(given[0].name))]

    def is_wanted(path: Path) -> bool:
        is_image = path.suffix.lower() in suffixes or is_zarr(path)
        return is_image and not path.name.startswith(".")

    excluded = set() if exclude is None else {os.path.realpath(exclude)}
    roots: dict[str, tuple[Path, Path]] = {}
    for name in given:
        root, paths = _expand(name, excluded)
        for path in filter(is_wanted, paths):
            roots.setdefault(_absolute(path), (path, root))
    if not roots:
        names = ", ".join(map(str, given[:3]))
        raise FileNotFoundError(f"no image in {names}; looked for {' '.join(suffixes)}")

    found = [Found(path, path.relative_to(root)) for path, root in roots.values()]
    folders = {_absolute(root) for _, root in roots.values()}
    if len(folders) > 1 and (
        any(map(_is_folder, given)) or len({each.stem for each in found}) < len(found)
    ):
        base = os.path.commonpath(list(folders))
        return [Found(path, Path(full).relative_to(base)) for full, (path, _) in roots.items()]
    return found


class StemIndex:
    """The images of a folder or pattern, looked up by the name of another image.

    Parameters
    ----------
    source : str or path
        A folder or pattern of masks or truths. One file is the partner of every image.
    suffixes : sequence of str, optional
        As for `find_images`.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Path(folder, "a.png").touch()
    ...     StemIndex(folder).match(Found(Path("in/a.tif"), Path("a.tif"))).name
    'a.png'
    """

    def __init__(self, source: StrPath, *, suffixes: Sequence[str] = SUFFIXES) -> None:
        self.source = Path(source)
        self.files = find_images([source], suffixes=suffixes)
        self._single = is_one_image(self.source)
        self._by_name: dict[str, list[Found]] = defaultdict(list)
        for each in self.files:
            self._by_name[Path(each.stem).name.casefold()].append(each)

    def match(self, image: Found) -> Path:
        """Return the file with the stem of `image`, or raise `ValueError` if not just one.

        Subfolders must agree as far as both names have them. Among several files, the closest
        wins: more subfolders, then the same letter case, then the same extension.
        """
        if self._single:
            return self.source
        ranked: dict[tuple[int, bool, bool], list[Path]] = defaultdict(list)
        name = Path(image.stem).name
        for each in self._by_name.get(name.casefold(), ()):
            pairs = list(zip(*(f.relative.parent.parts[::-1] for f in (image, each)), strict=False))
            if all(ours == theirs for ours, theirs in pairs):
                same_depth = len(image.relative.parts) == len(each.relative.parts)
                same_case = Path(each.stem).name == name
                rank = len(pairs) + same_depth, same_case, each.path.name == image.path.name
                ranked[rank].append(each.path)
        if not ranked:
            raise ValueError(f"{self.source} has no image named {image.stem} for {image.path}")
        best = ranked[max(ranked)]
        if len(best) > 1:
            raise ValueError(f"both {best[0]} and {best[1]} match {image.path}; keep one")
        return best[0]


def is_one_image(path: Path) -> bool:
    """Tell a file or a Zarr store from a folder or a pattern."""
    return path.exists() and not _is_folder(path)


def is_zarr(path: Path) -> bool:
    """Whether the path is a Zarr group or array."""
    return any((path / name).is_file() for name in ("zarr.json", ".zgroup", ".zarray"))


def _absolute(path: Path) -> str:
    """Unlike `resolve`, keep links as they are named: that is the name of the result."""
    return os.path.abspath(path)  # noqa: PTH100


def _is_folder(path: Path) -> bool:
    return path.is_dir() and path.suffix.lower() != ".zarr" and not is_zarr(path)


def _expand(name: Path, excluded: set[str]) -> tuple[Path, Iterable[Path]]:
    """Return the folder that names are relative to, and the files."""
    if _is_folder(name):
        return name, _walk(name, excluded)
    if name.exists():
        return name.parent, [name]
    matches = sorted(map(Path, glob.glob(str(name), recursive=True)))  # noqa: PTH207
    if not matches:
        raise FileNotFoundError(f"no such file or folder: {name}")
    root = Path(*takewhile(lambda part: not glob.has_magic(part), name.parts))
    wanted = (
        path
        for path in matches
        if not any(_is_output(root / up, excluded) for up in path.relative_to(root).parents[:-1])
    )
    return root, (image for path in wanted for image in _visit(path, excluded))


def _walk(folder: Path, excluded: set[str]) -> Iterator[Path]:
    # Not entering a folder from inside itself ends any loop of links.
    excluded = excluded | {os.path.realpath(folder)}
    for path in sorted(folder.iterdir(), key=str):
        yield from _visit(path, excluded)


def _visit(path: Path, excluded: set[str]) -> Iterator[Path]:
    if not _is_folder(path):
        yield path
    elif not path.name.startswith(".") and not _is_output(path, excluded):
        yield from _walk(path, excluded)


def _is_output(folder: Path, excluded: set[str]) -> bool:
    return os.path.realpath(folder) in excluded or (folder / OUTPUT_MARK).exists()
