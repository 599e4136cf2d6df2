"""Samples as a file stores them, and the picture that they display."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from geoseg_rs.image import Image

# A NumPy or a Dask array: this module uses only what both can do.
Array = Any

Colour = Literal["grey", "inverted", "palette", "rgb", "cmyk", "ycbcr"]

# For each EXIF and TIFF orientation: whether to swap Y and X, and the axes to reverse then.
_ORIENTATIONS = {
    2: (False, "X"),
    3: (False, "YX"),
    4: (False, "Y"),
    5: (True, ""),
    6: (True, "X"),
    7: (True, "YX"),
    8: (True, "Y"),
}
_COLOUR_SAMPLES = {"rgb": 3, "ycbcr": 3, "cmyk": 4}
# No-data is declared in decimal text, and programs round the largest float in different ways.
_NEAR_FLOAT32_MAX = 3.4e38


@dataclass(frozen=True)
class Stored:
    """What a decoder found. In `axes`, S is the samples of a pixel, and any letter may occur."""

    samples: Array
    axes: str
    colour: Colour = "grey"
    bits: int | None = None
    palette: Array = None
    alpha: int | None = None
    """Which sample, or column of the palette, is opacity."""
    transparent: tuple[int, ...] | None = None
    """The one colour that stands for no opacity."""
    no_data: float | None = None
    orientation: int = 1
    spacing: Mapping[str, float] = field(default_factory=dict)
    unit: str | None = None

    @property
    def has_bands(self) -> bool:
        """Whether the samples are several measurements, rather than one grey or one colour."""
        count = self.samples.shape[self.axes.index("S")] if "S" in self.axes else 1
        return self.colour in ("grey", "inverted") and (self.alpha or count) > 1


def display(stored: Stored, *, labels: bool, name: str) -> Image:
    """Return the upright grey or RGB picture, or for `labels` the stored ids."""
    samples, axes = stored.samples, stored.axes.replace("S", "")
    if "S" in stored.axes:
        samples = np.moveaxis(samples, stored.axes.index("S"), -1)
    else:
        samples = samples[..., None]
    if stored.colour == "palette" and not labels:
        samples = _look_up(stored.palette, samples[..., 0])

    pixels = _colours(stored, samples, labels)
    is_rgb = pixels.shape[-1] == 3 and not stored.has_bands
    valid = _has_data(pixels, stored.no_data, is_rgb)
    opaque = None if labels and stored.colour == "palette" else _opaque(stored, samples)
    if opaque is not None and labels:
        pixels = pixels * opaque
    elif opaque is not None:
        valid = opaque if valid is None else valid & opaque
    if isinstance(valid, np.ndarray) and valid.all():
        valid = None

    swap, reverse = _ORIENTATIONS.get(stored.orientation, (False, ""))

    def arrange(array: Array, *, keep_samples: bool) -> Array:
        if swap:
            array = np.swapaxes(array, axes.index("Y"), axes.index("X"))
        array = array[tuple(slice(None, None, -1 if a in reverse else 1) for a in axes)]
        if stored.has_bands:
            array = np.broadcast_to(array, (*array.shape[:-1], pixels.shape[-1]))
            return np.moveaxis(array, -1, axes.index("Y"))
        return array if keep_samples else array[..., 0]

    spacing = dict(stored.spacing)
    if swap:
        spacing = {{"Y": "X", "X": "Y"}.get(axis, axis): size for axis, size in spacing.items()}
    return Image(
        arrange(pixels, keep_samples=is_rgb),
        axes.replace("Y", "CY") if stored.has_bands else axes + "S" * is_rgb,
        spacing={axis: size for axis, size in spacing.items() if axis in axes},
        unit=stored.unit,
        valid=None if valid is None else arrange(valid, keep_samples=False),
        name=name,
    )


def _look_up(palette: Array, indices: Array) -> Array:
    if isinstance(indices, np.ndarray):
        return palette.take(indices, axis=0, mode="clip")
    chunks = (*indices.chunks, palette.shape[1:])
    look_up = partial(_look_up, palette)
    return indices.map_blocks(look_up, chunks=chunks, new_axis=indices.ndim, dtype=palette.dtype)


def _colours(stored: Stored, samples: Array, labels: bool) -> Array:
    """Drop opacity, and turn what is left into grey bands or RGB."""
    if stored.colour == "palette":
        return samples[..., : 1 if labels else 3]
    samples = samples[..., : _COLOUR_SAMPLES.get(stored.colour, stored.alpha)]
    if stored.colour in ("grey", "rgb") or (stored.colour == "inverted" and labels):
        return samples
    kind = samples.dtype.kind
    white = 1.0 if kind == "f" else 2 ** (stored.bits or 8 * samples.dtype.itemsize) - 1
    if stored.colour == "inverted":
        return ~samples if kind in "bi" else white - samples
    if stored.colour == "cmyk":
        rgb = (white - samples[..., :3]) * ((white - samples[..., 3:]) / white)
    else:
        y, cb, cr = samples[..., 0], *(samples[..., c] - (white + 1) / 2 for c in (1, 2))
        rgb = np.stack([y + 1.402 * cr, y - 0.344136 * cb - 0.714136 * cr, y + 1.772 * cb], axis=-1)
    return (rgb if kind == "f" else rgb.round().clip(0, white)).astype(samples.dtype)


def _opaque(stored: Stored, samples: Array) -> Array:
    if stored.alpha is not None:
        return samples[..., stored.alpha, None] != 0
    if stored.transparent is not None:
        return (samples != np.array(stored.transparent)).any(axis=-1, keepdims=True)
    return None


def _has_data(pixels: Array, no_data: float | None, is_rgb: bool) -> Array:
    if no_data is None:
        return None
    if np.isnan(no_data):
        differs = ~np.isnan(pixels)
    elif pixels.dtype == np.float32 and abs(no_data) > _NEAR_FLOAT32_MAX:
        differs = pixels * math.copysign(1, no_data) < _NEAR_FLOAT32_MAX
    else:
        differs = pixels != no_data
    return differs.any(axis=-1, keepdims=True) if is_rgb else differs
