"""Write ImageJ hyperstacks and OME-TIFF, through tifffile."""

import io
import json
import os
import shutil
import struct
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
import tifffile

from geoseg_rs.image import Image
from geoseg_rs.io.formats.blocks import TILE, compute_together, in_whole_tiles, tile_shape
from geoseg_rs.io.formats.calibration import length_symbol
from geoseg_rs.io.stored import Array

_IMAGEJ_ORDER = "TZCYXS"
# Offsets have 32 bits, and compression may gain nothing.
_CLASSIC_BYTES = 2**32 - 2**26
_STRIP_BYTES = 2**23
_PLACE = np.dtype([("file", "u8"), ("offset", "i8"), ("count", "i8")])


def encode(path: Path, image: Image, *, ome: bool) -> None:
    """Write OME if asked, or if ImageJ's dialect cannot hold the image."""
    axes = "".join(axis for axis in _IMAGEJ_ORDER if axis in image.axes)
    big = image.pixels.nbytes > _CLASSIC_BYTES
    imagej_types = "B" if "S" in axes else "BHf"
    dialect: dict[str, Any]
    if ome or big or image.dtype.char not in imagej_types:
        axes = _planes_last(image.axes)
        dialect = {"ome": True, "bigtiff": big, "metadata": _ome_metadata(image, axes)}
    else:
        dialect = {"imagej": True, "metadata": _imagej_metadata(image, axes)}
        if "X" in image.spacing and "Y" in image.spacing:
            dialect["resolution"] = 1 / image.spacing["X"], 1 / image.spacing["Y"]
    pixels, y = _in_order(image, axes), axes.index("Y")
    rows = min(max(_STRIP_BYTES // pixels[(0,) * (y + 1)].nbytes, 1), pixels.shape[y])
    strips = (
        _deflate(pixels[page][top : top + rows])
        for page in np.ndindex(pixels.shape[:y])
        for top in range(0, pixels.shape[y], rows)
    )
    with path.open("wb") as file:
        if axes == "YX" and rows == len(pixels) and "imagej" in dialect:
            strip = next(strips)
            before, after = _frame_header(
                pixels.shape, pixels.dtype, json.dumps(dialect, default=float)
            )
            file.write(b"".join([before, struct.pack("=I", len(strip)), after, strip]))
        else:
            _write(file, strips, pixels, axes, rowsperstrip=rows, **dialect)


@lru_cache(maxsize=16)
def _frame_header(
    shape: tuple[int, int], dtype: np.dtype[Any], dialect: str
) -> tuple[bytes, bytes]:
    """Return what tifffile writes before a lone strip: up to the strip's length, and after it.

    The frames of a batch differ only in that length, and composing a header is half of a write.
    """
    file, like = io.BytesIO(), np.broadcast_to(np.zeros((), dtype), shape)
    _write(file, iter([b"strip"]), like, "YX", rowsperstrip=shape[0], **json.loads(dialect))
    file.seek(0)
    with tifffile.TiffFile(file) as tiff:
        page = tiff.pages.first
        header, at = (
            file.getvalue()[: page.dataoffsets[0]],
            page.tags["StripByteCounts"].valueoffset,
        )
    return header[:at], header[at + 4 :]


def encode_in_blocks(path: Path, image: Image, alongside: Sequence[Array]) -> Sequence[Any]:
    """Write a tiled OME BigTIFF from a Dask array, and compute `alongside` in the same pass.

    Blocks finish in any order and on any worker, but tiles are written in one order. So each
    block is compressed into a file of its own, and the tiles are then copied out of those.
    """
    axes = _planes_last(image.axes)
    tile = tile_shape(axes)
    pixels = in_whole_tiles(_in_order(image, axes), tile)
    grid = tuple(
        tuple(-(-size // side) for size in sizes)
        for sizes, side in zip(pixels.chunks, tile, strict=True)
    )
    spool = path.absolute().with_name(f"{path.stem}-tiles{path.suffix}")
    spool.mkdir()
    try:
        tasks = pixels.map_blocks(_spool_block, spool, tile, chunks=grid, meta=np.empty(0, _PLACE))
        places, *results = compute_together(tasks, *alongside)
        dialect = {"ome": True, "bigtiff": True, "metadata": _ome_metadata(image, axes)}
        with path.open("wb") as file:
            _write(file, _spooled_tiles(spool, places), pixels, axes, tile=(TILE, TILE), **dialect)
    finally:
        shutil.rmtree(spool, ignore_errors=True)
    return results


def _write(file: BinaryIO, data: Iterator[bytes], like: Array, axes: str, **layout: Any) -> None:
    layout |= {"photometric": "rgb" if "S" in axes else "minisblack", "compression": "zlib"}
    tifffile.imwrite(file, data, shape=like.shape, dtype=like.dtype, **layout)


def _deflate(segment: Array) -> bytes:
    """On masks, zlib-ng is six times as fast as the library that tifffile would choose."""
    samples: Any = np.ascontiguousarray(segment)
    return bytes(imagecodecs.zlibng_encode(samples, level=1))


def _spool_block(block: Array, spool: Path, tile: tuple[int, ...]) -> Array:
    # Named at random, so that a task that runs again never writes where its first run does.
    name = int.from_bytes(os.urandom(8))
    places = np.empty([-(-n // side) for n, side in zip(block.shape, tile, strict=True)], _PLACE)
    with (spool / str(name)).open("wb") as file:
        for index in np.ndindex(places.shape):
            part = block[tuple(slice(i * n, (i + 1) * n) for i, n in zip(index, tile, strict=True))]
            whole = np.zeros(tile, block.dtype)
            whole[tuple(map(slice, part.shape))] = part
            places[index] = name, file.tell(), file.write(_deflate(whole))
    return places


def _spooled_tiles(spool: Path, places: Array) -> Iterator[bytes]:
    for name, offset, count in places.flat:
        with (spool / str(name)).open("rb") as file:
            file.seek(offset)
            yield file.read(count)


def _planes_last(axes: str) -> str:
    return "".join(sorted(axes, key="YXS".find))


def _in_order(image: Image, axes: str) -> Array:
    return np.transpose(image.pixels, [image.axes.index(axis) for axis in axes])


def _imagej_metadata(image: Image, axes: str) -> dict[str, Any]:
    # The description is ASCII, with escapes as in Java.
    unit = "".join(c if " " <= c <= "~" else f"\\u{ord(c):04X}" for c in image.unit or "")
    stated: dict[str, Any] = {
        "unit": unit,
        "spacing": image.spacing.get("Z"),
        "finterval": image.spacing.get("T"),
    }
    # ImageJ has one order of axes. It ignores this note, by which `read` restores the image's own.
    stated["ownaxes"] = image.axes != axes and image.axes
    return {"axes": axes} | {key: value for key, value in stated.items() if value}


def _ome_metadata(image: Image, axes: str) -> dict[str, Any]:
    metadata: dict[str, Any] = {"axes": axes}
    for axis, size in image.spacing.items():
        if axis == "T":
            metadata |= {"TimeIncrement": size, "TimeIncrementUnit": "s"}
        elif axis in "ZYX":
            unit = length_symbol(image.unit) or "pixel"
            metadata |= {f"PhysicalSize{axis}": size, f"PhysicalSize{axis}Unit": unit}
    return metadata
