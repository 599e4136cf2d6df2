"""Read an image file: recognise it, decode it, name its axes and display it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from geoseg_rs.image import Image
from geoseg_rs.io.axes import name_axes
from geoseg_rs.io.finding import StrPath, is_zarr
from geoseg_rs.io.request import Request
from geoseg_rs.io.stored import Array, Colour, Stored, display
from geoseg_rs.selection.axes import as_image

# Content decides, because extensions are often wrong.
_SIGNATURES = re.compile(
    rb"(?P<Tiff>II[*+]\0|MM\0[*+])|(?P<Png>\x89PNG)|(?P<Jpeg>\xff\xd8\xff)|(?P<Bmp>BM)|"
    rb"(?P<Gif>GIF8)|(?P<WebP>RIFF....WEBP)|(?P<Pnm>P[1-6]\s)|(?P<Npy>\x93NUMPY)",
    re.DOTALL,
)


def read(
    path: StrPath,
    *,
    labels: bool = False,
    axes: str | None = None,
    series: int | None = None,
    lazy: bool | Literal["auto"] = False,
    max_bytes: int | None = None,
) -> Image:
    """Read an image upright, as it is displayed, at full depth and with its calibration.

    Parameters
    ----------
    path : str or path
        A PNG, JPEG, BMP, GIF, WebP, PNM, TIFF or ``.npy`` file, or an OME-Zarr folder.
    labels : bool
        The file is a mask or holds labels. Palette and white-is-zero files then give their
        stored values, and fully transparent pixels are 0.
    axes : str, optional
        Letters of ``TCZYXS`` in place of the file's own, such as ``"ZYX"`` for plain pages.
    series : int, optional
        Which image to read, from 0, of a TIFF that holds several.
    lazy : bool or "auto"
        Give TIFF and Zarr pixels as a Dask array; with ``"auto"``, only above 500 MB.
    max_bytes : int, optional
        The limit on decoded size. The default is 500 GB, and also refuses what would not fit in
        memory, and a large picture declared by a file of less than a 10,000th of its size.

    Returns
    -------
    Image
        Grey or RGB pixels. Fully transparent pixels and a declared no-data value are not `valid`.

    Raises
    ------
    ValueError
        If the file is no image, or is damaged, ambiguous or too large.

    Examples
    --------
    >>> import tempfile
    >>> stack = gs.Image(np.ones((3, 4, 5), np.uint16), "ZYX", {"Z": 0.3}, "um")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     gs.write(f"{folder}/stack.tif", stack)
    ...     image = gs.read(f"{folder}/stack.tif")
    >>> image.axes, image.spacing["Z"], image.unit
    ('ZYX', 0.3, 'um')
    """
    request = Request(Path(path), labels, series, lazy, max_bytes)
    kind = _recognise(request.path)
    try:
        if series and kind not in ("Tiff", "Zarr"):
            raise ValueError(f"series must be 0 for a file with one image, got {series}")
        if kind == "Npy":
            return _read_npy(request, axes)
        if kind == "Zarr":
            from geoseg_rs.io.formats import ome_zarr

            return ome_zarr.read(request, axes)
        return _assemble(_decode(request, kind), request, axes)
    except ModuleNotFoundError as error:
        raise ValueError(f"cannot read {path}: {error}; install geoseg-rs[dask]") from error
    except Exception as error:
        # Decoders meet damaged files with errors of every type.
        cause = "there is not enough memory" if isinstance(error, MemoryError) else error
        raise ValueError(f"cannot read {path}: {cause}") from error


def _recognise(path: Path) -> str:
    if path.is_dir() and is_zarr(path):
        return "Zarr"
    with path.open("rb") as file:
        start = file.read(12)
    if (match := _SIGNATURES.match(start)) and match.lastgroup:
        return match.lastgroup
    cause = "it is not PNG, JPEG, BMP, GIF, WebP, PNM, TIFF or .npy" if start else "it is empty"
    raise ValueError(f"cannot read {path}: {cause}")


def _decode(request: Request, kind: str) -> list[Stored]:
    if kind == "Tiff":
        from geoseg_rs.io.formats import tiff_frame

        if frame := tiff_frame.decode(request):
            return [frame]
        from geoseg_rs.io.formats import tiff

        return tiff.decode(request)
    if kind == "Pnm":
        from geoseg_rs.io.formats import pnm

        return pnm.decode(request)
    from geoseg_rs.io.formats import pictures

    return pictures.decode(request, kind)


def _read_npy(request: Request, axes: str | None) -> Image:
    mapped = np.load(request.path, mmap_mode="r", allow_pickle=False)
    request.admit(mapped.shape, mapped.itemsize)
    return replace(as_image(np.array(mapped), axes), name=request.path.name)


def _assemble(parts: list[Stored], request: Request, axes: str | None) -> Image:
    """Display the one part, or each of several and then their stack."""

    def show(part: Stored, axes: str | None) -> Image:
        return display(name_axes(part, axes), labels=request.labels, name=request.path.name)

    if len(parts) == 1:
        return show(parts[0], axes)
    pages = [show(part, None) for part in parts]
    first = pages[0]
    if any(page.shape != first.shape for page in pages):
        raise ValueError("its pages are of unlike size; choose one with series= (--series)")

    def stack(arrays: list[Array], colour: Colour) -> Image:
        letters = "I" + (first.axes if colour == "rgb" else first.axes.replace("S", ""))
        whole = Stored(np.stack(arrays), letters, colour, spacing=first.spacing, unit=first.unit)
        return show(whole, axes if colour == "rgb" else axes and axes.upper().replace("S", ""))

    image = stack([page.pixels for page in pages], "rgb" if "S" in first.axes else "grey")
    some = next((page.valid for page in pages if page.valid is not None), None)
    if some is None:
        return image
    valid = [np.ones_like(some) if page.valid is None else page.valid for page in pages]
    return replace(image, valid=stack(valid, "grey").pixels)
