"""Read any box of a TIFF without the rest, from any thread or any machine that sees the file."""

from collections.abc import Callable
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from tifffile import TiffFile, TiffPageSeries

from geoseg_rs.io.formats.blocks import as_blocks
from geoseg_rs.io.stored import Array

Box = tuple[slice, ...]


def can_read_in_blocks(series: TiffPageSeries) -> bool:
    """Whether the series is a grid of flat pages, or one run of plain samples."""
    page = series.keyframe
    is_grid = page.imagedepth == 1 and series.shape[-page.ndim :] == page.shape
    return series.transform is None and (is_grid or series.dataoffset is not None)


def read_in_blocks(path: Path, series: TiffPageSeries, axes: str) -> Array:
    """Return the samples of a series as a Dask array."""
    if series.dataoffset is not None:
        return as_blocks(_Run(path.absolute(), series), axes, (1,) * len(axes))
    grid = _Grid(path.absolute(), series)
    unit = dict(zip("YX", grid.segment, strict=True))
    if "S" in grid.axes:
        unit[axes[grid.pages.ndim + grid.axes.index("S")]] = series.keyframe.samplesperpixel
    return as_blocks(grid, axes, [unit.get(axis, 1) for axis in axes])


class _Source:
    def __init__(self, path: Path, series: TiffPageSeries) -> None:
        self.path, self.shape, self.dtype, self.ndim = path, series.shape, series.dtype, series.ndim


class _Run(_Source):
    """Uncompressed samples in one piece."""

    def __init__(self, path: Path, series: TiffPageSeries) -> None:
        super().__init__(path, series)
        self.offset = series.dataoffset or 0
        self.stored = self.dtype.newbyteorder(series.keyframe.parent.byteorder)
        if self.offset + series.nbytes > path.stat().st_size:
            raise ValueError("the file is truncated")

    def __getitem__(self, box: Box) -> Array:
        # A map that stayed open would hold every page that it had touched.
        mapped = np.memmap(self.path, self.stored, "r", self.offset, self.shape)
        return np.array(mapped[box], self.dtype)


class _Grid(_Source):
    """Pages of tiles or strips. tifffile's Zarr store would decode them all on one thread."""

    def __init__(self, path: Path, series: TiffPageSeries) -> None:
        super().__init__(path, series)
        key, pages = series.keyframe, [page for page in series if page is not None]
        self.key = path, path.stat().st_mtime_ns, key.index
        self.axes, self.fill, self.header = key.axes, key.nodata, key.jpegheader
        self.planes, _, height, width, self.samples = key.shaped
        self.segment = (
            (key.tilelength, key.tilewidth) if key.is_tiled else (key.rowsperstrip, width)
        )
        self.pages = np.arange(len(pages)).reshape(self.shape[: -key.ndim])
        self.tables = [page.jpegtables for page in pages]
        grid = (self.planes, -(-height // self.segment[0]), -(-width // self.segment[1]))
        self.offsets = np.reshape([page.dataoffsets for page in pages], (len(pages), *grid))
        self.counts = np.reshape([page.databytecounts for page in pages], (len(pages), *grid))

    def __getitem__(self, box: Box) -> Array:
        within = dict(zip(self.axes, box[self.pages.ndim :], strict=True))
        pages = self.pages[box[: self.pages.ndim]]
        y, x = within["Y"], within["X"]
        shape = (pages.size, self.planes, y.stop - y.start, x.stop - x.start, self.samples)
        block = np.empty(shape, self.dtype)
        with self.path.open("rb") as file:
            for page, out in zip(pages.flat, block, strict=True):
                self._read_page(file, int(page), y, x, out)
        return block.reshape([part.stop - part.start for part in box])

    def _read_page(self, file: BinaryIO, page: int, y: slice, x: slice, out: Array) -> None:
        decode = _decoder(*self.key)
        rows, columns = (
            range(part.start // side, -(-part.stop // side))
            for part, side in zip((y, x), self.segment, strict=True)
        )
        for place in product(range(self.planes), rows, columns):
            file.seek(self.offsets[page][place])
            data = file.read(self.counts[page][place]) or None
            index = int(np.ravel_multi_index(place, self.offsets.shape[1:]))
            tile, at, shape = decode(
                data, index, jpegtables=self.tables[page], jpegheader=self.header
            )
            if tile is None:
                tile = np.full(shape, self.fill, self.dtype)
            top, left = at[2] - y.start, at[3] - x.start
            part = tile[0, max(-top, 0) : y.stop - at[2], max(-left, 0) : x.stop - at[3]]
            out[place[0], max(top, 0) :, max(left, 0) :][: len(part), : part.shape[1]] = part


@lru_cache(maxsize=8)
def _decoder(path: Path, modified: int, index: int) -> Callable[..., Any]:
    """Parse a page once in each process, and again if the file has been `modified`."""
    with TiffFile(path) as tiff:
        return tiff.pages[index].aspage().decode
