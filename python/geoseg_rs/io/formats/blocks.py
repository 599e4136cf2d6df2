"""How large images are cut into blocks, on the way in and on the way out."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from geoseg_rs.io.buffers import keep_freed_buffers
from geoseg_rs.io.stored import Array
from geoseg_rs.threads import current_limit

TILE = 512
"""The side of the tiles that we write. Blocks are read in multiples of it, to need no recutting."""

_BLOCK_BYTES = 2**25


def as_blocks(source: Any, axes: str, stored: Sequence[int]) -> Array:
    """Make a Dask array of `source`, in blocks that are whole numbers of its `stored` chunks."""
    import dask.array

    shape = source.shape
    block = [
        size if axis == "S" else unit for axis, size, unit in zip(axes, shape, stored, strict=True)
    ]

    def grow(axis: int, size: int) -> bool:
        size = min(size, shape[axis])
        fits = math.prod(block) // block[axis] * size * source.dtype.itemsize <= _BLOCK_BYTES
        grows = fits and size > block[axis]
        if grows:
            block[axis] = size
        return grows

    for axis in (axes.index(letter) for letter in "YX"):
        grow(axis, math.lcm(block[axis], TILE))
    # Thin blocks would have more border than inside, so depth counts for more than its length.
    spatial = {axes.index(a): weight for a, weight in (("Z", 16), ("Y", 1), ("X", 1)) if a in axes}
    while any(grow(i, 2 * block[i]) for i in sorted(spatial, key=lambda i: block[i] * spatial[i])):
        pass
    meta = np.empty((0,) * len(shape), source.dtype)
    return dask.array.from_array(source, tuple(block), name=False, getitem=_read_block, meta=meta)


def _read_block(source: Any, box: tuple[slice, ...]) -> Array:
    """Dask merges later selections into its own getter, but gives another only whole blocks."""
    keep_freed_buffers()
    return source[box]


def in_whole_tiles(pixels: Array, tile: Sequence[int]) -> Array:
    """Recut a NumPy or Dask array, if need be, so that no tile lies in two blocks."""
    import dask.array

    pixels = dask.array.asarray(pixels)
    return pixels.rechunk(
        tuple(
            sizes if all(size % side == 0 for size in sizes[:-1]) else -(-max(sizes) // side) * side
            for sizes, side in zip(pixels.chunks, tile, strict=True)
        )
    )


def compute_together(*collections: Any) -> list[Any]:
    """Compute Dask collections in one pass over the blocks that they share."""
    import dask.base

    return list(dask.base.compute(*collections, num_workers=current_limit()))


def tile_shape(axes: str) -> tuple[int, ...]:
    """Return the shape of one tile of an image with these axes."""
    return tuple({"Y": TILE, "X": TILE, "S": 3}.get(axis, 1) for axis in axes)
