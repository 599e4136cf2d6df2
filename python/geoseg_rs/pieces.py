"""The connected pieces of a mask."""

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array


def pieces(mask: Array, *, diagonal: bool) -> tuple[Array, Array]:
    """Return the pieces of a bool mask numbered from 1, and the pixels of each number; 0 has none.

    Pixels are joined when they share a face or, with ``diagonal``, an edge or a corner.
    """
    numbers = np.zeros(mask.shape, np.uint32)
    return numbers, _core.pieces(np.ascontiguousarray(mask).view(np.uint8), diagonal, numbers)
