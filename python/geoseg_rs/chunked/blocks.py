"""What selection does to arrays, done lazily."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import dask.array as da
import numpy as np
from numpy.typing import DTypeLike

from geoseg_rs.arrays import Array
from geoseg_rs.chunked.grid import coarse_chunks

if TYPE_CHECKING:
    from geoseg_rs.selection.select import Selection


def as_dask(array: Any) -> Any:
    """Return a plain Dask array. One read from a store takes several of its chunks."""
    if isinstance(array, np.ndarray):
        return da.from_array(array, chunks="auto", name=False)
    if not hasattr(array, "shape"):
        raise ValueError(f"image is a {type(array).__name__}; pass one of its arrays")
    if not isinstance(array, da.Array):
        stored = da.core.normalize_chunks(array.chunks, array.shape)
        return da.from_array(array, chunks=coarse_chunks(stored), name=False)
    if np.isnan(array.shape).any():
        raise ValueError("the Dask array's chunk sizes are unknown; call compute_chunk_sizes()")
    return array if masked_cells(array) is None else da.ma.getdata(array)


def masked_cells(array: Any) -> Array | None:
    """Return the mask of a Dask array of masked arrays, and else None."""
    masked = isinstance(array, da.Array) and np.ma.isMaskedArray(da.utils.meta_from_array(array))
    return da.ma.getmaskarray(array) if masked else None


def map_last_axis(combine: Callable[[Array], Array], array: Any, dtype: DTypeLike) -> Array:
    """Apply a function that removes the last axis."""
    last = array.ndim - 1
    meta = np.empty((0,) * last, dtype)
    combined: Array = array.rechunk({last: -1}).map_blocks(combine, drop_axis=last, meta=meta)
    return combined


def assemble(selection: "Selection", parts: list[Any]) -> Array:
    """Put the planes of a selection together; see `Selection.assemble`."""
    if selection.window:
        parts = [da.pad(part, selection.margins) for part in parts]
    for length in reversed(selection.stack_shape):
        parts = [da.stack(parts[at : at + length]) for at in range(0, len(parts), length)]
    stacked = sorted(selection.axes, key=lambda axis: axis not in "TC")
    whole: Array = parts[0]
    return whole.transpose([stacked.index(axis) for axis in selection.axes])
