"""Small pictures of an image and its labels, held as PNG so that many fit in memory."""

import io
import math
from dataclasses import dataclass

import numpy as np
import PIL.Image

from geoseg_rs.arrays import Array
from geoseg_rs.selection.exclusion import Crop, crop_window
from geoseg_rs.selection.select import Selection

_PANEL_SIDE = 900
_OUTLINE_SIDE = 720
_CLIPPED_PERCENT = 0.1
_EXCLUDED = np.array([176, 196, 222], np.uint8)
_MOST_GREY_CLASSES = 8
OUTLINE, TRUE_OUTLINE = (255, 196, 0), (0, 200, 255)


@dataclass(frozen=True)
class Window:
    """The flat part of an image that is shown: the middle slice of the first plane, as cropped."""

    selection: Selection
    box: tuple[slice, slice]
    depth: int = 0

    @classmethod
    def of(cls, selection: Selection) -> "Window":
        """Return the window on all that is selected."""
        whole = {axis: slice(0, n) for axis, n in zip(selection.axes, selection.shape, strict=True)}
        cuts = whole | (selection.window or {})
        depth = (cuts["Z"].start + cuts["Z"].stop) // 2 if "Z" in cuts else 0
        return cls(selection, (cuts["Y"], cuts["X"]), depth)

    def within(self, zoom: Crop) -> "Window":
        """Return the part of this window that lies in a region of the whole image."""
        lengths = dict(zip(self.selection.axes, self.selection.shape, strict=True))
        try:
            cuts = crop_window(zoom, {axis: lengths[axis] for axis in "YX"}).values()
        except ValueError as error:
            raise ValueError(str(error).replace("crop", "zoom", 1)) from None
        y, x = (
            slice(max(a.start, b.start), min(a.stop, b.stop))
            for a, b in zip(cuts, self.box, strict=True)
        )
        if y.start >= y.stop or x.start >= x.stop:
            raise ValueError(f"zoom is {zoom!r}, which lies outside the crop; it must overlap it")
        return Window(self.selection, (y, x), self.depth)

    @property
    def shape(self) -> tuple[int, int]:
        """Height and width."""
        return self.box[0].stop - self.box[0].start, self.box[1].stop - self.box[1].start

    @property
    def aspect(self) -> float:
        """The physical height over the width."""
        steps = self.selection.image.spacing
        stretch = steps["Y"] / steps["X"] if steps.get("Y") and steps.get("X") else 1
        return stretch * self.shape[0] / self.shape[1]

    @property
    def place(self) -> str:
        """Which slice and plane this is, if there are others."""
        others = (axis for axis in self.selection.axes if axis not in "YX")
        return " ".join(f"{axis}={self.depth if axis == 'Z' else 0}" for axis in others)

    def cut(self, array: Array) -> Array:
        """Return the window of an array along the selection's axes; a colour axis stays last."""
        axes = self.selection.axes
        index: dict[str, slice | int] = {"Y": self.box[0], "X": self.box[1], "Z": self.depth}
        flat = np.asarray(array[tuple(index.get(axis, 0) for axis in axes)])
        return flat.swapaxes(0, 1) if axes.index("X") < axes.index("Y") else flat


class Painter:
    """Draws one window. All pictures of it have one size, so that they can lie on each other."""

    def __init__(self, window: Window, limits: tuple[float, float] | None = None) -> None:
        self.window, selection = window, window.selection
        pixels = window.cut(selection.pixels)
        if pixels.ndim == 3 and not selection.rgb:
            pixels = pixels.mean(axis=-1)
        self._pixels = pixels
        self._valid = np.asarray(np.isfinite(pixels).reshape(*window.shape, -1).all(axis=-1))
        if selection.mask is not None:
            self._valid &= window.cut(selection.mask) != 0
        self.limits = limits or _display_limits(pixels[self._valid])

    def original(self) -> bytes:
        """Return the image, stretched to `limits`."""
        low, high = self.limits
        scaled = (self._pixels.astype(float) / 2 - low / 2) / (high / 2 - low / 2)
        return self._panel((np.nan_to_num(scaled).clip(0, 1) * 255).round().astype(np.uint8))

    def labels(self, labels: Array) -> bytes:
        """Return a mask in white on black, a few classes in greys, and regions in colours."""
        flat = self.window.cut(labels)
        top = flat.max()
        if flat.dtype.kind in "bu" and top < _MOST_GREY_CLASSES:
            return self._panel(flat.astype(np.uint8) * np.uint8(255 // max(int(top), 1)))
        chosen = flat != 0
        if not (flat[chosen] != top).any():
            return self._panel(chosen * np.uint8(255))
        ids = np.nan_to_num(flat % np.uint64(251)).astype(np.uint8)
        return self._panel(_region_colours()[ids] * chosen[..., None])

    def outline(self, labels: Array, colour: tuple[int, int, int] = OUTLINE) -> bytes:
        """Return the borders between labels on a clear ground. Those of a speck survive."""
        flat, valid = self.window.cut(labels), self._valid
        if (times := _OUTLINE_SIDE // max(flat.shape)) > 1:
            flat, valid = (each.repeat(times, 0).repeat(times, 1) for each in (flat, valid))
        factor, edges = math.ceil(max(flat.shape) / _OUTLINE_SIDE), np.zeros(flat.shape, bool)
        for ids, inside, found in [(flat, valid, edges), (flat.T, valid.T, edges.T)]:
            step = (ids[1:] != ids[:-1]) & inside[1:] & inside[:-1]
            found[1:] |= step
            found[:-1] |= step
        for axis in (0, 1) if factor > 1 else ():
            edges = np.logical_or.reduceat(edges, range(0, edges.shape[axis], factor), axis)
        picture = PIL.Image.fromarray(edges.view(np.uint8))
        picture.putpalette([0, 0, 0, *colour])
        return encoded(picture, "PNG", transparency=0, bits=1)

    def _panel(self, tones: Array) -> bytes:
        if not self._valid.all():
            tones = np.where(self._valid[..., None], np.atleast_3d(tones), _EXCLUDED)
        picture = PIL.Image.fromarray(tones).reduce(math.ceil(max(tones.shape[:2]) / _PANEL_SIDE))
        return encoded(picture, "PNG", compress_level=1)


def _region_colours() -> Array:
    """Return soft colours, of which those with nearby numbers differ most."""
    ids = np.arange(251)[:, None]
    hues = 70 * np.cos(2 * np.pi * (ids * 0.618 + [0.5, 0.17, 0.83]))
    return np.asarray(155 + hues + 30 * np.cos(2 * np.pi * ids * 0.271), np.uint8)


def encoded(picture: PIL.Image.Image, format: str, **options: int) -> bytes:
    """Return the bytes of a picture's file."""
    file = io.BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


def decoded(data: bytes) -> PIL.Image.Image:
    """Undo `encoded`."""
    return PIL.Image.open(io.BytesIO(data))


def _display_limits(values: Array) -> tuple[float, float]:
    """Show 8-bit pictures as they are unless they are dim, and stretch all others."""
    if not values.size or (values.dtype == np.uint8 and np.ptp(values) > 127):
        return 0, 255
    values = values.astype(float)
    low, high = np.percentile(values, [_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT], method="nearest")
    if low == high:
        low, high = values.min(), values.max()
    return (low, high) if low < high else (low - abs(low) - 1, high + abs(high) + 1)
