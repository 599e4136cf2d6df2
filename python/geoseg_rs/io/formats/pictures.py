"""PNG, JPEG, BMP, GIF and WebP, through Pillow."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import PIL.Image
from PIL.ImageFile import ImageFile

from geoseg_rs.image import Image
from geoseg_rs.io.request import Request
from geoseg_rs.io.stored import Stored

_ORIENTATION_TAG = 274
_PNG_DEPTH_OFFSET = 24


def decode(request: Request, kind: str) -> list[Stored]:
    """Return the frames of a file of the Pillow plugin `kind`."""
    # PIL.Image.open has a size limit of its own, which only a global variable can raise.
    opener = getattr(import_module(f"PIL.{kind}ImagePlugin"), f"{kind}ImageFile")
    with request.path.open("rb") as file, opener(file) as picture:
        count = getattr(picture, "n_frames", 1)
        shape = picture.height, picture.width, len(picture.getbands())
        depth = _png_depth(request.path) if kind == "Png" else 8
        if count > 1:
            request.admit((count, *shape[:2], 4), 1)
            return [_frame(picture, index, depth) for index in range(count)]
        request.admit(shape if shape[2] > 1 else shape[:2], 2 if depth == 16 else 1)
        deep_colour = depth == 16 and shape[2] > 1
        stored = _deep_png(request.path) if deep_colour else _still(picture, depth)
        return [replace(stored, orientation=picture.getexif().get(_ORIENTATION_TAG, 1))]


def encode(path: Path, image: Image, kind: str) -> None:
    """Write one plane in the format that Pillow calls `kind`."""
    pixels = np.ascontiguousarray(image)
    with path.open("wb") as file:
        if kind == "PNG":
            from imagecodecs import PNG, png_encode

            # Labels are runs. Pillow would try every filter on every row, which is much slower.
            file.write(png_encode(pixels, 1, strategy=PNG.STRATEGY.RLE, filter=PNG.FILTER.SUB))
        else:
            PIL.Image.fromarray(pixels).save(file, kind)


def _png_depth(path: Path) -> int:
    with path.open("rb") as file:
        return file.read(_PNG_DEPTH_OFFSET + 1)[_PNG_DEPTH_OFFSET]


def _deep_png(path: Path) -> Stored:
    """Pillow would cut these to 8 bits. A transparent colour arrives as opacity."""
    import imagecodecs

    samples = imagecodecs.png_decode(path.read_bytes())
    count = samples.shape[-1]
    alpha = count - 1 if count in (2, 4) else None
    return Stored(samples, "YXS", "rgb" if count > 2 else "grey", alpha=alpha)


def _frame(picture: ImageFile, index: int, depth: int) -> Stored:
    picture.seek(index)
    if picture.format == "GIF":
        # Pillow gives the first frame as indices, and the others as colours.
        return Stored(np.array(picture.convert("RGBA")), "YXS", "rgb", alpha=3)
    return _still(picture, depth)


def _still(picture: ImageFile, depth: int) -> Stored:
    samples = np.array(picture)
    mode, key = picture.mode, picture.info.get("transparency")
    if mode == "P":
        palette = np.full((256, 4), 255, np.uint8)
        colours = np.reshape(picture.getpalette("RGB") or [], (-1, 3))
        palette[:, :3] = np.pad(colours, ((0, 256 - len(colours)), (0, 0)))
        if isinstance(key, bytes):
            palette[: len(key), 3] = list(key)
        elif key is not None:
            palette[key, 3] = 0
        return Stored(samples, "YX", "palette", palette=palette, alpha=None if key is None else 3)
    if mode == "1":
        # Pillow's true bytes are 255, which is not a valid bool.
        samples, key = samples.view(np.uint8) != 0, None if key is None else key != 0
    elif mode == "L" and key is not None:
        # Pillow stretches 2-bit and 4-bit samples to 8 bits, but not the transparent one.
        key *= 255 // (2**depth - 1)
    return Stored(
        samples,
        "YXS"[: samples.ndim],
        "rgb" if mode.startswith("RGB") else "cmyk" if mode == "CMYK" else "grey",
        alpha=mode.index("A") if "A" in mode else None,
        transparent=None if key is None else tuple(np.atleast_1d(key)),
    )
