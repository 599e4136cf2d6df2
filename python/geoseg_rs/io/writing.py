"""Write masks, labels and images, in a format that keeps them exactly."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from geoseg_rs.arrays import is_lazy
from geoseg_rs.image import Image
from geoseg_rs.io.atomic import whole_file
from geoseg_rs.io.finding import StrPath
from geoseg_rs.io.stored import Array
from geoseg_rs.segmentation import Segmentation
from geoseg_rs.selection.axes import as_image

# The types that each format holds, narrowest first.
_TIFF_TYPES = ("uint8", "uint16", "uint32", "int8", "int16", "int32", "float32", "float64")
_TYPES = {
    ".tif": _TIFF_TYPES,
    ".tiff": _TIFF_TYPES,
    ".png": ("uint8", "uint16"),
    ".pgm": ("uint8", "uint16"),
    ".bmp": ("uint8",),
    ".npy": (),
    ".zarr": (),
}
_PILLOW_FORMATS = {".png": "PNG", ".pgm": "PPM", ".bmp": "BMP"}
BLOCK_FORMATS = (".tif", ".tiff", ".zarr")
_LOSSY = (".jpg", ".jpeg", ".webp", ".gif")


def write(
    path: StrPath, data: Segmentation | Image | ArrayLike, *, overwrite: bool = False
) -> None:
    """Write a result or an image, whole or not at all.

    Two-class results and bool arrays are written as 0 and 255. All other values are kept exactly,
    or the format is refused.

    Parameters
    ----------
    path : str or path
        The extension chooses the format. ``.tif`` (an ImageJ hyperstack where the type allows),
        ``.ome.tif`` and ``.zarr`` keep axes, spacing and unit. ``.png``, ``.pgm`` and ``.bmp``
        hold one plane, and ``.npy`` any array.
    data : Segmentation, Image or array
        What to write.
    overwrite : bool
        Replace an existing file. Otherwise that is a `FileExistsError`.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     gs.write(f"{folder}/mask.png", np.array([[True, False]]))
    ...     np.asarray(gs.read(f"{folder}/mask.png"))
    array([[255,   0]], dtype=uint8)
    """
    write_alongside(Path(path), data, (), overwrite=overwrite)


def write_alongside(
    path: Path, data: Segmentation | Image | ArrayLike, others: Sequence[Array], *, overwrite: bool
) -> Sequence[Any]:
    """Do `write`, and return `others`. Dask arrays among them are computed in the same pass."""
    suffix = output_suffix(path)
    image = _fit(_as_picture(data), suffix)
    in_blocks = is_lazy(image.pixels)
    if in_blocks and suffix not in BLOCK_FORMATS:
        raise ValueError(f"an image in blocks is written as .tif or .zarr, got {path}")
    with whole_file(path, overwrite=overwrite) as partial:
        if suffix == ".zarr":
            from geoseg_rs.io.formats import ome_zarr

            is_labels = isinstance(data, Segmentation)
            return ome_zarr.encode(partial, image, others, is_labels=is_labels)
        if suffix == ".npy":
            with partial.open("wb") as file:
                np.save(file, np.asarray(image), allow_pickle=False)
        elif suffix in _PILLOW_FORMATS:
            from geoseg_rs.io.formats import pictures

            pictures.encode(partial, image, _PILLOW_FORMATS[suffix])
        else:
            from geoseg_rs.io.formats import tiff_writer

            if in_blocks:
                return tiff_writer.encode_in_blocks(partial, image, others)
            tiff_writer.encode(partial, image, ome=path.stem.lower().endswith(".ome"))
    return others


def output_suffix(path: Path) -> str:
    """Return the extension in lower case, or raise `ValueError` if it cannot be written."""
    suffix = path.suffix.lower()
    if suffix not in _TYPES:
        cause = "is lossy and would change the labels" if suffix in _LOSSY else "is not written"
        raise ValueError(f"the format of {path} {cause}; use .ome.tif or {', '.join(_TYPES)}")
    return suffix


def _as_picture(data: Segmentation | Image | ArrayLike) -> Image:
    if isinstance(data, Segmentation):
        labels = data.foreground if data.is_mask else data.labels
        image = Image(labels, data.axes, data.spacing, data.unit)
    else:
        image = as_image(data)
    if image.dtype == bool:
        return replace(image, pixels=image.pixels * np.uint8(255))
    return image


def _fit(image: Image, suffix: str) -> Image:
    """Return the same values in a shape and type that the format holds."""
    types = _TYPES[suffix]
    if not types:
        return image
    if suffix in _PILLOW_FORMATS:
        image = _one_plane(image, suffix)
        types = types[:1] if "S" in image.axes and suffix != ".png" else types
    pixels = image.pixels
    # ImageJ has no wide integers, and labels seldom need them.
    is_wide = pixels.dtype.kind in "iu" and pixels.itemsize > 2
    if pixels.dtype.name in types and (is_lazy(pixels) or not is_wide):
        return replace(image, pixels=pixels.astype(pixels.dtype.name, copy=False))
    for name in types:
        if _holds(np.dtype(name), pixels):
            return replace(image, pixels=pixels.astype(name))
    raise ValueError(
        f"{suffix} cannot hold these {pixels.dtype} values, from {pixels.min()} to {pixels.max()}; "
        f"use {'.tif or .npy' if suffix in _PILLOW_FORMATS else '.npy'}"
    )


def _one_plane(image: Image, suffix: str) -> Image:
    plane = [axis for axis in "YXS" if axis in image.axes]
    stacked = [i for i, axis in enumerate(image.axes) if axis not in plane]
    if any(image.shape[i] > 1 for i in stacked) or (suffix == ".pgm" and "S" in plane):
        raise ValueError(
            f"{suffix} holds one plane, got axes {image.axes} of shape {image.shape}; use .tif"
        )
    order = stacked + [image.axes.index(axis) for axis in plane]
    return Image(np.transpose(image.pixels, order)[(0,) * len(stacked)], "".join(plane))


def _holds(dtype: np.dtype[np.generic], pixels: Array) -> bool:
    if pixels.dtype.kind == "f" or dtype.kind == "f":
        return dtype.kind == pixels.dtype.kind and np.can_cast(pixels.dtype, dtype)
    limits = np.iinfo(dtype.name)
    return bool(limits.min <= pixels.min() and pixels.max() <= limits.max)
