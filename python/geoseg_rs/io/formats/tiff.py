"""Read TIFF in all its dialects, through tifffile."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path

import numpy as np
from tifffile import EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage, TiffPageSeries

from geoseg_rs.io.formats.calibration import calibration, ome_page_axis
from geoseg_rs.io.formats.tiff_regions import can_read_in_blocks, read_in_blocks
from geoseg_rs.io.request import Request
from geoseg_rs.io.stored import Array, Colour, Stored

_COLOURS: dict[int, Colour] = {
    PHOTOMETRIC.MINISWHITE: "inverted",
    PHOTOMETRIC.MINISBLACK: "grey",
    PHOTOMETRIC.RGB: "rgb",
    PHOTOMETRIC.PALETTE: "palette",
    PHOTOMETRIC.SEPARATED: "cmyk",
    PHOTOMETRIC.YCBCR: "ycbcr",
}
_JPEG_COMPRESSIONS = (6, 7, 33007, 34892)
# In these dialects, what follows the first series is a label, an overview or a thumbnail.
_FIRST_IS_MAIN = ("svs", "ndpi", "qpi", "bif", "philips", "lsm")

# tifffile logs these and goes on with fewer pages, or with zeros.
_DAMAGE = re.compile(
    r"invalid (page )?offset|corrupted (file|tag list)|Missing data|failed to reshape|"
    r"missing data offset|incorrect Strip|expected \d+ segments"
)
_damage: ContextVar[list[str]] = ContextVar("damage")


def _note_damage(record: logging.LogRecord) -> bool:
    """Keep tifffile's remarks off the terminal during our reads, and note the grave ones."""
    notes = _damage.get(None)
    if notes is not None and _DAMAGE.search(record.getMessage()):
        notes.append(record.getMessage().partition("> ")[2])
    return notes is None


logging.getLogger("tifffile").addFilter(_note_damage)


def decode(request: Request) -> list[Stored]:
    """Return the image, or its parts where each has to be displayed by itself."""
    with open_tiff(request.path) as tiff:
        chosen = _choose(_pictures(tiff), request.series)
        first = chosen[0]
        shape = first.shape if len(chosen) == 1 else (len(chosen), *first.shape)
        lazy = request.admit(shape, first.dtype.itemsize, chunked=can_read_in_blocks(first))
        for series in chosen:
            _check_complete(series)
        if first.keyframe.photometric == PHOTOMETRIC.PALETTE and not lazy and _is_plain(first):
            pages = [page.aspage() for series in chosen for page in series if page is not None]
            chosen = [TiffPageSeries([page], kind="generic") for page in pages]
        return [_decode(tiff, series, request.path if lazy else None) for series in chosen]


@contextmanager
def open_tiff(path: Path) -> Iterator[TiffFile]:
    """Open one file, never the others of an OME set, and raise if it proves to be damaged."""
    notes: list[str] = []
    token = _damage.set(notes)
    try:
        with TiffFile(path, _multifile=False, is_mmstack=False, is_ndtiff=False) as tiff:
            yield tiff
    finally:
        _damage.reset(token)
        if notes:
            raise ValueError(f"the file is truncated or damaged ({notes[0]})")


def _is_plain(series: TiffPageSeries) -> bool:
    """Whether nothing but their order relates the pages, so that each has its own palette."""
    return series.kind in ("generic", "uniform")


def _pictures(tiff: TiffFile) -> list[TiffPageSeries]:
    """List the series that are neither thumbnails, masks nor levels of a pyramid."""
    if not tiff.series:
        raise ValueError("it holds no image")
    if tiff.series[0].kind in _FIRST_IS_MAIN:
        return tiff.series[:1]
    pictures = [
        level
        for series in tiff.series
        # tifffile takes any page of half the size for a level.
        for level in (
            series.levels if _is_plain(series) and not series.keyframe.is_tiled else [series]
        )
        if not (level.keyframe.is_reduced or level.keyframe.is_mask or level.keyframe.is_subifd)
    ]
    if len(pictures) > 1 and all(map(_is_plain, pictures)):
        pages = sorted((page for each in pictures for page in each if page), key=lambda p: p.index)
        return [TiffPageSeries([page], kind="generic") for page in pages]
    return pictures or tiff.series[:1]


def _choose(pictures: Sequence[TiffPageSeries], series: int | None) -> Sequence[TiffPageSeries]:
    if series is not None:
        if not 0 <= series < len(pictures):
            raise ValueError(f"series must be from 0 to {len(pictures) - 1}, got {series}")
        return [pictures[series]]
    kinds = dict.fromkeys(f"{each.shape} {each.dtype}" for each in pictures)
    if len(kinds) > 1:
        raise ValueError(
            f"its pages are of unlike size or type ({', '.join(list(kinds)[:4])}), so it is "
            f"ambiguous; choose one with series= (--series), from 0 to {len(pictures) - 1}"
        )
    return pictures


def _check_complete(series: TiffPageSeries) -> None:
    """Some decoders fill in the missing end of a strip without a word."""
    last = series[-1] if not series.is_truncated else series.keyframe
    if last is not None and last.dataoffsets:
        end = max(last.dataoffsets)
        end += last.databytecounts[last.dataoffsets.index(end)]
        if end > last.parent.filehandle.size and series.keyframe.compression != 1:
            raise ValueError(f"the file is truncated: its pixels should end at byte {end}")


def _decode(tiff: TiffFile, series: TiffPageSeries, lazily_from: Path | None) -> Stored:
    axes = series.axes.upper()
    if tiff.is_ome and _is_plain(series):
        axes = axes.replace("I", ome_page_axis(tiff))
    samples = read_in_blocks(lazily_from, series, axes) if lazily_from else series.asarray()
    noted = str((tiff.imagej_metadata or {}).get("ownaxes", ""))
    own = "".join(axis for axis in noted if axis in axes)
    if sorted(own) == sorted(axes):
        samples, axes = np.transpose(samples, [axes.index(axis) for axis in own]), own
    spacing, unit = calibration(tiff, series)
    return replace(_describe(samples, axes, series.keyframe), spacing=spacing, unit=unit)


def _describe(samples: Array, axes: str, page: TiffPage) -> Stored:
    colour = _COLOURS.get(page.photometric)
    if colour is None:
        name = getattr(page.photometric, "name", page.photometric)
        raise ValueError(f"its colour space is {name}; save it as grey or RGB")
    if colour == "ycbcr" and page.compression in _JPEG_COMPRESSIONS and page.planarconfig == 1:
        colour = "rgb"
    if page.samplesperpixel > 1 and "S" not in axes:
        # The metadata gives the samples another name, such as C.
        colour = "grey"
    opacity = [
        page.samplesperpixel - len(page.extrasamples) + index
        for index, extra in enumerate(page.extrasamples)
        if extra != EXTRASAMPLE.UNSPECIFIED and "S" in axes and colour != "palette"
    ]
    if colour == "grey" and opacity and opacity[0] < page.samplesperpixel - 1:
        opacity = []
    if 262 not in page.tags and colour == "inverted":
        # Some cameras omit PhotometricInterpretation, which tifffile then takes for zero.
        colour = "grey"
    no_data = page.tags.valueof("GDAL_NODATA")
    return Stored(
        samples,
        axes,
        colour,
        bits=page.bitspersample if isinstance(page.bitspersample, int) else None,
        palette=_palette(page) if colour == "palette" else None,
        alpha=opacity[0] if opacity else None,
        no_data=float(no_data.replace(",", ".")) if no_data else None,
        orientation=int(page.tags.valueof("Orientation", 1)),
    )


def _palette(page: TiffPage) -> Array:
    colours = np.asarray(page.colormap).T
    if page.bitspersample > 8:
        return colours
    # The entries have 16 bits, but some writers fill in only the lower 8.
    return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
