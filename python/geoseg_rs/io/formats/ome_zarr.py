"""OME-Zarr: versions 0.1 to 0.5 are read, and 0.5 is written."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from zarr.codecs import BloscCodec

from geoseg_rs.image import Image
from geoseg_rs.io.axes import name_axes
from geoseg_rs.io.formats.blocks import TILE, as_blocks, compute_together, in_whole_tiles
from geoseg_rs.io.formats.calibration import LENGTHS, Calibration, in_one_unit, length_symbol
from geoseg_rs.io.request import Request
from geoseg_rs.io.stored import Array, Stored, display
from geoseg_rs.selection.axes import as_image

_KINDS = {"T": "time", "C": "channel", "Z": "space", "Y": "space", "X": "space"}
# Each chunk is a file, so larger ones are kinder to the disk, and smaller ones to a viewer.
_CHUNK_SIDE = 4 * TILE
_STEP = 4


def read(request: Request, axes: str | None) -> Image:
    """Read the finest level of an OME-Zarr image, or a plain Zarr array."""
    node = zarr.open(request.path.absolute(), mode="r")
    if isinstance(node, zarr.Array):
        outline = as_image(np.broadcast_to(np.zeros((), node.dtype), node.shape), axes)
        return replace(outline, pixels=_pixels(request, node, outline.axes), name=request.path.name)

    group = node[str(request.series or 0)] if "bioformats2raw.layout" in _ome(node) else node
    if request.series and group is node:
        raise ValueError(f"series must be 0 for a store with one image, got {request.series}")
    if request.series is None and group is not node and "1" in node:
        raise ValueError("it holds several images; choose one with series= (--series)")
    if "multiscales" not in _ome(group) or not isinstance(group, zarr.Group):
        raise ValueError("it has no OME multiscales; give the path of an image inside it")
    scales = _ome(group)["multiscales"][0]
    described = [a if isinstance(a, dict) else {"name": a} for a in scales.get("axes", "tczyx")]
    letters = "".join(map(_letter, described))
    spacing, unit = _calibration(scales, described, letters)
    samples = _pixels(request, group[scales["datasets"][0]["path"]], letters)
    stored = name_axes(Stored(samples, letters, spacing=spacing, unit=unit), axes)
    return display(stored, labels=request.labels, name=request.path.name)


def encode(path: Path, image: Image, alongside: Sequence[Array], *, is_labels: bool) -> list[Any]:
    """Write a pyramid, and compute `alongside` in the same pass. Colours become channels."""
    if "C" in image.axes and "S" in image.axes:
        raise ValueError(f"OME-Zarr cannot hold both channels and colours, got axes {image.axes}")
    given = image.axes.replace("S", "C")
    axes = "".join(axis for axis in _KINDS if axis in given)
    pixels = np.transpose(image.pixels, [given.index(axis) for axis in axes])
    pixels = in_whole_tiles(pixels, [TILE if axis in "YX" else 1 for axis in axes])
    group = zarr.open_group(path.absolute(), mode="w-", zarr_format=3)

    results, levels = list(alongside), 0
    while True:
        array = _create(group, str(levels), pixels, axes)
        tasks = pixels.store(array, lock=False, compute=False)
        results = compute_together(tasks, *results)[1:]
        levels += 1
        if max(array.shape[-2:]) <= _CHUNK_SIDE:
            break
        # Labels cannot be averaged, so each level takes every fourth row and column.
        pixels = as_blocks(array, axes, array.chunks)[..., ::_STEP, ::_STEP]
        pixels = in_whole_tiles(pixels, [TILE if axis in "YX" else 1 for axis in axes])

    described: dict[str, Any] = {
        "version": "0.5",
        "multiscales": [_multiscales(image, axes, levels)],
    }
    group.attrs["ome"] = described | ({"image-label": {}} if is_labels else {})
    return results


def _create(group: zarr.Group, name: str, pixels: Array, axes: str) -> Any:
    """Make an array whose chunks divide the blocks, so that no two tasks write to one."""
    chunks = [math.gcd(*sizes[:-1]) or sizes[0] for sizes in pixels.chunks]
    for i in (-2, -1):
        if chunks[i] > _CHUNK_SIDE:
            chunks[i] = math.gcd(*pixels.chunks[i][:-1], _CHUNK_SIDE)
    return group.create_array(
        name,
        shape=pixels.shape,
        dtype=pixels.dtype,
        chunks=tuple(chunks),
        compressors=BloscCodec(cname="zstd", clevel=1, shuffle="bitshuffle"),
        dimension_names=list(axes.lower()),
        # Zarr's search for empty chunks takes twice as long as writing them.
        config={"write_empty_chunks": True},
    )


def _ome(node: Any) -> dict[str, Any]:
    return dict(node.attrs.get("ome", node.attrs))


def _pixels(request: Request, array: Any, axes: str) -> Array:
    if request.admit(array.shape, array.dtype.itemsize, chunked=True):
        return as_blocks(array, axes, array.chunks)
    return array[...]


def _letter(axis: dict[str, str]) -> str:
    name = axis["name"].upper()
    return name if name in _KINDS else "C" if axis.get("type") == "channel" else "Q"


def _calibration(scales: dict[str, Any], axes: list[dict[str, str]], letters: str) -> Calibration:
    sizes = np.ones(len(axes))
    for owner in (scales["datasets"][0], scales):
        for step in owner.get("coordinateTransformations", ()):
            sizes *= step.get("scale", 1)
    # The format demands a scale, so 1 with no unit means that it is not known.
    spatial = [size for size, letter in zip(sizes, letters, strict=True) if letter in "ZYX"]
    return in_one_unit(
        {
            letter: (size, axis.get("unit"))
            for letter, size, axis in zip(letters, sizes, axes, strict=True)
            if letter in "TZYX" and ("unit" in axis or set(spatial) != {1})
        }
    )


def _multiscales(image: Image, axes: str, levels: int) -> dict[str, Any]:
    symbol = length_symbol(image.unit)
    units = {"time": "second", "space": symbol and LENGTHS[symbol][1][-1]}

    def describe(axis: str) -> dict[str, str]:
        unit = units.get(_KINDS[axis]) if axis in image.spacing else None
        return {"name": axis.lower(), "type": _KINDS[axis]} | ({"unit": unit} if unit else {})

    def dataset(level: int) -> dict[str, Any]:
        scale = [image.spacing.get(a, 1.0) * (_STEP**level if a in "YX" else 1) for a in axes]
        return {
            "path": str(level),
            "coordinateTransformations": [{"type": "scale", "scale": scale}],
        }

    return {"axes": list(map(describe, axes)), "datasets": list(map(dataset, range(levels)))}
