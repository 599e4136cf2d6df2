"""Masks and crops."""

from collections.abc import Sequence
from types import EllipsisType
from typing import Any, Literal, TypeAlias

import numpy as np

from geoseg_rs.arrays import Array, as_array
from geoseg_rs.image import Image, ImageLike
from geoseg_rs.selection.axes import SPATIAL

MaskLike: TypeAlias = ImageLike | Literal["fundus"] | None
Crop: TypeAlias = Sequence[slice | Sequence[int] | EllipsisType] | None


def mask_for(mask: ImageLike, axes: str, shape: tuple[int, ...]) -> Array:
    """Return a mask as bytes in the given shape, repeated along the axes that it lacks."""
    named = mask.axes if isinstance(mask, Image) else ""
    raw: Any = mask.pixels if isinstance(mask, Image) else getattr(mask, "labels", mask)
    array: Any = as_array(raw.filled(0) if hasattr(raw, "filled") else raw)
    if array.dtype.kind not in "buif":
        raise ValueError(f"mask must be an array of numbers or bool, not of dtype {array.dtype}")
    if array.dtype.itemsize > 1:
        array = (array > 0) | (array < 0) if array.dtype.kind == "f" else array != 0
    if "S" in named:
        array, named = array.any(axis=named.index("S")), named.replace("S", "")
    array = array.view(np.uint8)
    if isinstance(mask, Image) and mask.valid is not None:
        array = array * mask.valid

    lengths = dict(zip(axes, shape, strict=True))
    fitting = {
        tuple(lengths[letter] for letter in kept): kept
        for letters in (named or "YX", "YX", SPATIAL, axes)
        if (kept := [letter for letter in axes if letter in letters])
    }
    if array.shape not in fitting:
        accepted = " or ".join(map(str, fitting))
        raise ValueError(f"mask has shape {array.shape}; it must have shape {accepted}")
    kept = fitting[array.shape]
    return np.broadcast_to(array[tuple(slice(None) if a in kept else None for a in axes)], shape)


def crop_window(crop: Crop, lengths: dict[str, int]) -> dict[str, slice]:
    """Return a slice for each spatial axis. Two ranges crop Y and X; three crop a volume."""
    ranges = [part for part in crop if part is not ...] if isinstance(crop, Sequence) else []
    axes = [axis for axis in lengths if len(ranges) == 3 or axis != "Z"]
    window = {axis: slice(0, length) for axis, length in lengths.items()}
    try:
        for axis, part in zip(axes, ranges, strict=True):
            start, stop, step = (part if isinstance(part, slice) else slice(*part)).indices(
                lengths[axis]
            )
            if step != 1 or start >= stop:
                raise ValueError
            window[axis] = slice(start, stop)
    except (TypeError, ValueError):
        raise ValueError(
            f"crop is {crop!r} for an image of shape {tuple(lengths.values())}; it must be slices "
            "with step 1 that each keep a pixel, for Y and X or for every spatial axis"
        ) from None
    return window
