"""What each axis of an array means."""

from dataclasses import replace
from typing import Any

import numpy as np

from geoseg_rs.arrays import Array, as_array, is_lazy
from geoseg_rs.image import Image, ImageLike

LETTERS = "TCZYXS"
SPATIAL = "ZYX"


def as_image(image: ImageLike, axes: str | None = None) -> Image:
    """Return an `Image` with checked axes. The masked cells of a masked array become invalid."""
    given = image if isinstance(image, Image) else None
    raw = given.pixels if given else image
    pixels = as_array(raw)
    if pixels.dtype.kind not in "buif" or pixels.dtype.itemsize > 8:
        came = f"a {type(raw).__name__}" if pixels.ndim == 0 else f"dtype {pixels.dtype}"
        raise ValueError(
            f"image must be an array of bool, integers or floats up to 64 bits, not {came}"
            + ("; open a file with geoseg_rs.read" if pixels.ndim == 0 else "")
        )
    if 0 in pixels.shape:
        raise ValueError(f"image has shape {pixels.shape}; every axis must hold a pixel")
    if axes is None and given is None:
        axes = _bare_axes(pixels)
    else:
        axes = _checked(given.axes if axes is None and given else axes, pixels.shape)
    found = replace(given, pixels=pixels, axes=axes) if given else Image(pixels, axes)
    hidden = _masked_cells(raw)
    if hidden is None:
        return found
    valid: Any = ~(hidden.any(axis=axes.index("S")) if "S" in axes else hidden)
    return replace(found, valid=valid if found.valid is None else valid & found.valid)


def _masked_cells(array: Any) -> Array | None:
    # Naming np.ma imports it, which plain arrays should not pay for.
    if type(array) is np.ndarray:
        return None
    if is_lazy(array):
        from geoseg_rs.chunked.blocks import masked_cells

        return masked_cells(array)
    return np.ma.getmaskarray(array) if np.ma.is_masked(array) else None


def _bare_axes(pixels: Array) -> str:
    if pixels.ndim == 2:
        return "YX"
    if pixels.ndim != 3:
        raise ValueError(
            f"image has shape {pixels.shape}; it must have 2 or 3 axes, "
            f"or more that are named with axes=, from the letters {LETTERS}"
        )
    if pixels.shape[-1] == 4 and pixels[..., 3].min() != pixels[..., 3].max():
        raise ValueError(
            f"image has shape {pixels.shape}, which may be colour with alpha or a volume: "
            "pass axes='YXS' or axes='ZYX'"
        )
    return "YXS" if pixels.shape[-1] in (3, 4) else "ZYX"


def _checked(axes: object, shape: tuple[int, ...]) -> str:
    letters = axes.upper() if isinstance(axes, str) else ""
    if len(set(letters) & set(LETTERS)) == len(letters) == len(shape) and set(letters) >= set("YX"):
        return letters
    raise ValueError(
        f"axes is {axes!r} for an image of shape {shape}; it must have one letter of {LETTERS} "
        "for each axis, each at most once, with Y and X"
    )
