"""Pixels with their axes and calibration."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from geoseg_rs.arrays import Array


@dataclass(frozen=True, eq=False)
class Image:
    """An array that knows its axes and pixel size. `read` returns one.

    Attributes
    ----------
    pixels : ndarray or Dask array
        The values; ``np.asarray(image)`` gives them too.
    axes : str
        One letter of ``TCZYXS`` for each axis. S is colour.
    spacing : mapping of str to float
        The step along each axis for which it is known, by letter.
    unit : str or None
        The unit of the spatial steps.
    valid : ndarray of bool or None
        False where a pixel is transparent or holds no data. It has no S axis.
    name : str or None
        The name of the file that the image came from.

    Examples
    --------
    >>> stack = gs.Image(np.zeros((3, 4, 5)), "ZYX", {"Z": 0.3, "Y": 0.1, "X": 0.1}, "µm")
    >>> stack.shape, stack.spacing["Z"]
    ((3, 4, 5), 0.3)
    """

    pixels: Array = field(repr=False)
    axes: str
    spacing: Mapping[str, float] = field(default_factory=dict)
    unit: str | None = None
    valid: Array | None = field(default=None, repr=False)
    name: str | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the pixels."""
        return self.pixels.shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return self.pixels.ndim

    @property
    def dtype(self) -> np.dtype[Any]:
        """The dtype of the pixels."""
        return self.pixels.dtype

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.pixels, dtype=dtype, copy=copy)


ImageLike: TypeAlias = Image | ArrayLike
