"""Arrays in memory and arrays in chunks."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
"""A NumPy array or, where the input was chunked, a Dask array."""

_STRIP = 16


def is_lazy(array: object) -> bool:
    """Tell a Dask or Zarr array without importing either library."""
    return type(array).__module__.startswith(("dask.", "zarr."))


def as_array(array: Any) -> Array:
    """Return a Dask array for chunked input and a NumPy array for the rest, without a copy."""
    if not is_lazy(array):
        return np.asarray(array)
    from geoseg_rs.chunked.blocks import as_dask

    chunked: Array = as_dask(array)
    return chunked


def for_kernels(array: Array) -> Array:
    """Return an array that Rust may read: aligned, in native byte order, and bool as 0 or 1."""
    if array.dtype == bool:
        # Pillow's 1-bit images hold 255 for True.
        raw = array.view(np.uint8)
        return raw if raw.max(initial=0) <= 1 else np.minimum(raw, 1)
    if array.dtype.isnative and array.flags.aligned:
        return array
    return array.astype(array.dtype.newbyteorder("="))


def by_rows(array: Array) -> Array:
    """Copy an array that is stored by columns into rows; return any other as it is."""
    if is_lazy(array) or not abs(array.strides[-1]) > abs(array.strides[-2]) > 0:
        return array
    copy = np.empty(array.shape, array.dtype)
    # A strip of columns stays in the cache, which a whole row's do not.
    for x in range(0, array.shape[-1], _STRIP):
        copy[..., x : x + _STRIP] = array[..., x : x + _STRIP]
    return copy
