"""Pixel sizes and their units, as each dialect of TIFF states them."""

import math
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from tifffile import TiffFile, TiffPage, TiffPageSeries

Calibration = tuple[dict[str, float], str | None]
Fraction = tuple[int, ...] | float

# OME's symbol, the length in metres, and the other spellings, of which the last is OME-Zarr's.
LENGTHS = {
    "Å": (1e-10, ("angstrom",)),
    "nm": (1e-9, ("nanometer",)),
    "µm": (1e-6, ("um", "\N{GREEK SMALL LETTER MU}m", "micron", "microns", "micrometer")),
    "mm": (1e-3, ("millimeter",)),
    "cm": (1e-2, ("centimeter",)),
    "in": (0.0254, ("inches", "inch")),
    "m": (1.0, ("meter",)),
    "km": (1e3, ("kilometer",)),
}
SECONDS = {
    **dict.fromkeys(("ms", "msec", "millisecond"), 1e-3),
    **dict.fromkeys(("s", "sec", "second"), 1.0),
    **dict.fromkeys(("min", "minute"), 60.0),
    **dict.fromkeys(("h", "hr", "hour"), 3600.0),
}
_RESOLUTION_UNITS = {2: "inch", 3: "cm", 4: "mm", 5: "µm"}
# Programs write these when they know nothing.
_NOMINAL_DPI = (1, 72, 96)


def length_symbol(unit: str | None) -> str | None:
    """Return OME's symbol for a unit of length, however it is spelled."""
    for symbol, (_, spellings) in LENGTHS.items():
        if unit == symbol or (unit or "").lower() in spellings:
            return symbol
    return None


def in_one_unit(sizes: Mapping[str, tuple[Any, str | None]]) -> Calibration:
    """Convert each axis's size and unit: lengths to the unit of X, and T to seconds."""
    known = {axis: (float(size), unit) for axis, (size, unit) in sizes.items() if size}
    known = {axis: pair for axis, pair in known.items() if 0 < pair[0] < math.inf}
    common = next((known[axis][1] for axis in "XYZ" if axis in known), None)
    spacing = {}
    for axis, (size, unit) in known.items():
        ours, theirs = length_symbol(common), length_symbol(unit)
        if axis == "T":
            if unit in SECONDS:
                spacing[axis] = size * SECONDS[unit]
        elif unit == common or (ours and ours == theirs):
            spacing[axis] = size
        elif ours and theirs:
            spacing[axis] = size * LENGTHS[theirs][0] / LENGTHS[ours][0]
    return spacing, None if common in ("pixel", "pixels", "") else common


def calibration(tiff: "TiffFile", series: "TiffPageSeries") -> Calibration:
    """Return the spacing by axis, where the file states it, and the unit of length."""
    page = series.keyframe
    if tiff.is_ome:
        found = _ome(tiff, series)
        if found[0]:
            return found
    if tiff.is_imagej:
        return _imagej(tiff.imagej_metadata or {}, page)
    if tiff.is_svs and (microns := re.search(r"MPP = ([\d.]+)", page.description)):
        return in_one_unit(dict.fromkeys("YX", (microns[1], "µm")))
    return from_resolution(*_resolution(page), page.resolutionunit)


def from_resolution(down: Fraction, across: Fraction, unit_code: int) -> Calibration:
    """Return what TIFF's own tags state, unless it is only the nominal resolution of a screen."""
    y, x, unit = _pixel_size(down), _pixel_size(across), _RESOLUTION_UNITS.get(unit_code)
    inches = LENGTHS[length_symbol(unit) or "in"][0] / LENGTHS["in"][0]
    nominal = x == 1 or any(math.isclose(x * inches * dpi, 1, rel_tol=1e-3) for dpi in _NOMINAL_DPI)
    return ({}, None) if x == y and nominal else in_one_unit({"Y": (y, unit), "X": (x, unit)})


def ome_page_axis(tiff: "TiffFile") -> str:
    """Name the axis along the pages that one file holds of an OME set, or give I."""
    root = _ome_root(tiff)
    own = [d for d in root.iterfind(".//{*}TiffData") if d.findtext("{*}UUID") == root.get("UUID")]
    varying = [axis for axis in "ZCT" if len({d.get(f"First{axis}", "0") for d in own}) > 1]
    return varying[0] if len(varying) == 1 else "I"


def _resolution(page: "TiffPage") -> tuple[Fraction, Fraction]:
    return page.tags.valueof("YResolution", (0, 1)), page.tags.valueof("XResolution", (0, 1))


def _pixel_size(resolution: Fraction) -> float:
    pixels, length = resolution if isinstance(resolution, tuple) else (resolution, 1)
    return length / pixels if pixels else 0.0


def _imagej(metadata: dict[str, Any], page: "TiffPage") -> Calibration:
    def unit(key: str) -> str | None:
        text = metadata.get(key, metadata.get("unit", _RESOLUTION_UNITS.get(page.resolutionunit)))
        return text and re.sub(r"\\u([0-9A-Fa-f]{4})", lambda m: chr(int(m[1], 16)), str(text))

    y, x = map(_pixel_size, _resolution(page))
    if x == y == 1 and unit("unit") is None and "spacing" not in metadata:
        y = x = 0
    return in_one_unit(
        {
            "T": (metadata.get("finterval"), metadata.get("tunit", "s")),
            "Z": (abs(metadata.get("spacing", 0)), unit("zunit")),
            "Y": (y, unit("yunit")),
            "X": (x, unit("unit")),
        }
    )


def _ome_root(tiff: "TiffFile") -> "Element":
    from xml.etree import ElementTree

    return ElementTree.fromstring(tiff.ome_metadata or "")


def _ome(tiff: "TiffFile", series: "TiffPageSeries") -> Calibration:
    images = _ome_root(tiff).findall(".//{*}Pixels")
    if not images:
        return {}, None
    same_count = series.kind == "ome" and len(images) == len(tiff.series)
    pixels = images[tiff.series.index(series) if same_count else 0]
    sizes = {"T": (pixels.get("TimeIncrement"), pixels.get("TimeIncrementUnit", "s"))}
    for axis in "ZYX":
        sizes[axis] = pixels.get(f"PhysicalSize{axis}"), pixels.get(f"PhysicalSize{axis}Unit", "µm")
    return in_one_unit(sizes)
