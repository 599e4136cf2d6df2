"""The result of `segment`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from geoseg_rs.arrays import Array
from geoseg_rs.selection.select import Selection


@dataclass(frozen=True, eq=False)
class PlaneResult:
    """What a method found in one plane; `index` is the plane's place along the T and C axes."""

    index: tuple[int, ...]
    thresholds: tuple[float, ...]
    params: dict[str, Any]
    details: dict[str, Any] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Labels, and how they came about.

    Attributes
    ----------
    labels : ndarray or Dask array of unsigned integers
        The image's shape less its colour axis. 0 is background and every excluded pixel.
    method : str
        The method's name.
    thresholds : tuple
        Ascending. Empty if the method has no global threshold, or if planes differ in it.
    params : dict
        Every setting as resolved: ``segment(image, seg.method, **seg.params)`` repeats the run.
        A setting that the planes of a stack resolved differently stays as it was given.
    details : dict
        What the method found, with ``"status"``. For a stack, see `planes`.
    planes : tuple
        The ``index``, ``thresholds``, ``params`` and ``details`` of each T and C plane.
    is_mask : bool
        Whether there are just two classes, so that a file holds 0 and 255.

    Examples
    --------
    >>> seg = gs.segment(np.array([[1.0, 2.0, 9.0, np.nan]]), "otsu")
    >>> seg.foreground, seg.valid
    (array([[False, False,  True, False]]), array([[ True,  True,  True, False]]))
    >>> seg.thresholds, seg.params
    ((2,), {'classes': 2, 'foreground': 'bright'})
    """

    labels: Array = field(repr=False)
    method: str
    thresholds: tuple[float, ...]
    params: dict[str, Any]
    details: dict[str, Any] = field(repr=False)
    planes: tuple[PlaneResult, ...] = field(repr=False)
    is_mask: bool = field(repr=False)
    selection: Selection = field(repr=False)

    @property
    def foreground(self) -> Array:
        """Where the label is not 0."""
        return self.labels > 0

    @cached_property
    def valid(self) -> Array:
        """The pixels that were not excluded."""
        return self.selection.valid()

    @property
    def axes(self) -> str:
        """The axes of the labels."""
        return self.selection.axes

    @property
    def spacing(self) -> Mapping[str, float]:
        """The image's step along each axis for which it is known."""
        return self.selection.image.spacing

    @property
    def unit(self) -> str | None:
        """The unit of the spatial steps."""
        return self.selection.image.unit

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.labels, dtype=dtype, copy=copy)

    def _repr_png_(self) -> bytes | None:
        from geoseg_rs.report.display import segmentation_png

        return segmentation_png(self)
