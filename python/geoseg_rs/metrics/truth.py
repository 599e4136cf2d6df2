"""Labels as people save them: in colour, black on white, or as the Berkeley benchmark's files."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from geoseg_rs.arrays import Array, is_lazy
from geoseg_rs.image import Image

_BITS_PER_CHANNEL = 21
_MOSTLY = 0.6
_JPEG_START = b"\xff\xd8\xff"
_JPEG_RINGING = 64
_MOST_BLURRED_SHARE = 0.02


def read_truth(
    path: str | os.PathLike[str],
    *,
    foreground: Literal["bright", "dark"] = "bright",
    axes: str | None = None,
    lazy: bool | Literal["auto"] = False,
) -> list[Image]:
    """Read the label images of a file.

    Parameters
    ----------
    path : str or path
        An image, or a BSDS ``.mat`` file with ``groundTruth`` or ``segs``. A palette gives its
        indices. A JPEG must be black and white, and is cut halfway between them.
    foreground : {"bright", "dark"}, optional
        With ``"dark"``, the file is a mask drawn in black on white.
    axes, lazy
        As for `geoseg_rs.read`.

    Returns
    -------
    list of Image
        One, or for a ``.mat`` file one for each person who labelled the image.

    Examples
    --------
    >>> gs.write("ink.png", np.array([[0, 255, 255]], dtype=np.uint8))
    >>> np.asarray(gs.metrics.read_truth("ink.png", foreground="dark")[0])
    array([[ True, False, False]])
    """
    if foreground not in ("bright", "dark"):
        raise ValueError(f"foreground must be 'bright' or 'dark', not {foreground!r}")
    path, dark = Path(path), foreground == "dark"
    if path.suffix.lower() == ".mat":
        if dark:
            raise ValueError(f"{path} holds regions, which have no dark foreground")
        return [Image(labels, "YX", name=path.name) for labels in _read_mat(path)]
    from geoseg_rs.io import read

    # Black is a matter of display, whatever index or sample stands for it.
    image = read(path, labels=not dark, axes=axes, lazy=lazy)
    if _is_jpeg(path):
        image = _without_ringing(image, path)
    return [_black_pixels(image) if dark else image]


def colour_ids(rgb: Array) -> Array:
    """Return one id for each colour of the last axis. A grey keeps its value, so black is 0."""
    if rgb.dtype.kind == "f":
        rgb = (rgb * np.float32(255)).round()
    red, *others = (rgb[..., c].astype(np.uint64) for c in range(rgb.shape[-1]))
    ids = red
    for place, channel in enumerate(others, 1):
        ids = ids + ((channel ^ red) << np.uint64(place * _BITS_PER_CHANNEL))
    return ids


def as_ids(image: Image) -> Image:
    """Return an image with no colour axis."""
    if "S" not in image.axes:
        return image
    ids = colour_ids(np.moveaxis(image.pixels, image.axes.index("S"), -1))
    return replace(image, pixels=ids, axes=image.axes.replace("S", ""))


def is_mostly_white(labels: Image) -> bool:
    """Whether a mask looks drawn in black on white."""
    if is_lazy(labels.pixels):
        return False
    ids = as_ids(labels).pixels
    marked, brightest = (int(np.count_nonzero(part)) for part in (ids, ids == ids.max()))
    return _MOSTLY * ids.size < marked == brightest < ids.size


def _read_mat(path: Path) -> list[Array]:
    from scipy.io import loadmat

    try:
        stored = loadmat(str(path), variable_names=["groundTruth", "segs"])
    except Exception as error:
        # The reader meets damaged files with errors of every type.
        raise ValueError(f"cannot read {path}: {error}") from error
    cells = stored.get("groundTruth", stored.get("segs", np.empty(0)))
    found = [_segmentation(cell) for cell in cells.ravel()] if cells.dtype.kind in "OV" else []
    if not found or not all(labels.ndim == 2 and labels.dtype.kind in "buif" for labels in found):
        raise ValueError(
            f"{path} must hold a cell array of label images, named groundTruth or segs as in BSDS"
        )
    return [np.ascontiguousarray(labels) for labels in found]


def _segmentation(cell: Any) -> Array:
    cell = np.asarray(cell)
    if "Segmentation" in (cell.dtype.names or ()) and cell.size == 1:
        return np.asarray(cell["Segmentation"].item())
    return np.asarray(cell)


def _is_jpeg(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_JPEG_START)) == _JPEG_START


def _without_ringing(image: Image, path: Path) -> Image:
    """Undo the compression's ripples, each of which would count as a label."""
    brightest = image.pixels.max(axis=-1) if "S" in image.axes else image.pixels
    unclear = np.minimum(image.pixels, 255 - image.pixels) > _JPEG_RINGING
    darkest = image.pixels.min(axis=-1) if "S" in image.axes else image.pixels
    if max(unclear.mean(), (brightest - darkest > _JPEG_RINGING).mean()) > _MOST_BLURRED_SHARE:
        raise ValueError(
            f"{path} is a JPEG that is not black and white, so its labels are lost; "
            "save labels as PNG or TIFF"
        )
    return replace(image, pixels=brightest > 127, axes="YX")


def _black_pixels(image: Image) -> Image:
    """Take what is darker than halfway, so that soft edges do no harm. Transparent is paper."""
    from geoseg_rs.selection.select import grey

    values = grey(replace(image, valid=None))
    ink = values <= values.max() / 2
    pixels = ink if image.valid is None else ink & image.valid
    return replace(image, pixels=pixels, axes=image.axes.replace("S", ""), valid=None)
