"""Vessels and other long, thin structures."""

import math
from dataclasses import replace
from functools import reduce
from typing import Annotated, Literal

import numpy as np

from geoseg_rs import filters
from geoseg_rs.arrays import Array
from geoseg_rs.methods.shapes.surface import Surface, level_step, surface_of
from geoseg_rs.pieces import pieces
from geoseg_rs.registry.method import Foreground, Outcome, image_method
from geoseg_rs.registry.settings import Setting
from geoseg_rs.selection.fundus import field_of_view
from geoseg_rs.selection.plane import Plane
from geoseg_rs.threads import side_by_side

_BLURRED_EDGE = 1 / 200
"""The share of a field of view's size over which it fades into the border."""
_BAND_PIXELS = 2**17
_WIDEST = 1 / 12
"""The greatest sigma that is tried, as a share of the image. Anything broader is shading."""
_WORKING_WIDTH = 6
"""More pixels across a vessel than this add only time and noise."""
_SCALES = (1 / 12, 1 / 6, 1 / 3, 2 / 3)
"""The sigmas at which curvature is summed, in widths: from a capillary to a pair of trunks."""
_CLUTTER_REACH = 10
"""The sigma over which clutter is averaged, in widths: far enough that no one vessel sets it."""
_EDGE = 0.3
"""A vessel ends where its depth falls to this share of the depth at its middle."""


@image_method(foreground="dark", whole_image=True)
def vessels(
    plane: Plane,
    *,
    foreground: Foreground,
    width: Annotated[
        float | Literal["auto"],
        Setting("The width of the main vessels, in pixels.", minimum=1, maximum=10_000),
    ] = "auto",
    significance: Annotated[
        float, Setting("How many times the local clutter a vessel's curvature must be.", above=0)
    ] = 4.5,
    min_length: Annotated[
        float, Setting("Drop pieces smaller than a main vessel this many widths long.", minimum=0)
    ] = 2,
    border: Annotated[
        bool | Literal["auto"], Setting("Leave out the dark border of a fundus photograph.")
    ] = "auto",
    colour: Annotated[
        Literal["auto", "red", "green", "blue", "grey"],
        Setting("The channel of a colour image to use. 'auto' is green, unless that is blank."),
    ] = "auto",
) -> Outcome:
    """Vessels and other long, thin structures, dark by default.

    It takes a colour fundus photograph as it is, or any grey image or volume. A pixel is marked
    where the image bends across a line much more than it bends along lines nearby. The width is the
    scale at which lines bend most. An image with no vessels gives an empty mask.

    Examples
    --------
    >>> image = np.random.default_rng(0).normal(100, 2, (96, 96))
    >>> image[:, 40:44] -= 30
    >>> seg = gs.segment(image, "vessels")
    >>> seg.labels[50, 37:47], seg.params["border"]
    (array([0, 0, 0, 1, 1, 1, 1, 0, 0, 0], dtype=uint8), False)
    """
    used, grey = _channel(plane, colour)
    if border:
        field = field_of_view(plane)
        border = border is True or int(np.count_nonzero(field)) < plane.valid_pixels()
        grey = Plane(grey.pixels, _inner(field, plane.valid), grey.spacing) if border else grey
    surface, box = surface_of(grey, foreground == "dark", grey.spacing)
    faintest = max(surface.noise(), level_step(grey))
    surface = _relative_to_light(surface)
    if width == "auto":
        width = _main_width(surface if border else _inside_mask(surface))
    marked, certain = _trace(surface, width, significance, faintest)
    least = min_length * math.prod(width / surface.steps[axis] for axis in surface.axes)
    labels = np.zeros(plane.shape, bool)
    labels[box] = _sure_pieces(marked, certain, least)
    return Outcome(labels, params={"width": width, "border": bool(border), "colour": used})


def _channel(plane: Plane, colour: str) -> tuple[str, Plane]:
    """Blood absorbs green best; red saturates and blue is mostly noise."""
    if not plane.channels or colour == "grey":
        return "grey", plane
    name = "green" if colour == "auto" else colour
    chosen = plane.like(plane.channels[("red", "green", "blue").index(name)].pixels)
    blank = chosen.extent().low == chosen.extent().high
    return ("grey", plane) if blank and colour == "auto" else (name, chosen)


def _inner(field: Array, valid: Array | None) -> Array:
    """Return a field of view less its blurred edge, which would pass for a vessel."""
    kept = Plane(field, valid)
    radius = round(_BLURRED_EDGE * math.sqrt(np.count_nonzero(field) / math.prod(field.shape[:-2])))
    inner = filters.minimum(kept, (0, radius, radius)[-field.ndim :]) > 0
    return inner if inner.any() else field


def _inside_mask(surface: Surface) -> Surface:
    """Leave out the outer edge of a mask, which may be the blurred one of a field of view."""
    if surface.valid.all():
        return surface
    outline = surface.valid
    for axis in (-1, -2):
        ahead = np.logical_or.accumulate(outline, axis)
        outline = ahead & np.flip(np.logical_or.accumulate(np.flip(outline, axis), axis), axis)
    if outline.all():
        return surface
    # A round field fades where it touches its box too.
    framed = np.pad(outline, [(0, 0), (1, 1), (1, 1)][-outline.ndim :])
    valid = surface.valid & _inner(framed, None)[..., 1:-1, 1:-1]
    return replace(surface, valid=valid) if valid.any() else surface


def _relative_to_light(surface: Surface) -> Surface:
    """Stretch the dim end of the scale, since a vessel absorbs a share of the light that it gets.

    The curve is near a logarithm, but has no pole at black. Its slope is (height / greatest)².
    """
    light = (surface.heights.max(where=surface.valid, initial=0) - surface.heights) * surface.valid
    mean = np.float32(max(light.sum(dtype=float) / np.count_nonzero(surface.valid), 1))
    return surface.like(mean * mean / (light + mean))


def _main_width(surface: Surface) -> float:
    """Return the width at which lines of the foreground most outweigh lines of the background.

    Curvature times sigma² peaks where sigma is half a line's width. Noise and edges bend both ways
    alike, so they cancel.
    """
    widest = max(_WIDEST * max(surface.valid.shape[-2:]) * surface.steps[-1], 16)
    widths, strengths, sigma = [], [], 2 / 3
    while sigma <= widest:
        step = max(0.75 * sigma, 1)
        surface = surface.binned(step)
        # Binning and differencing blur too.
        variance = sigma**2 + step**2 / 4
        widths.append(2 * math.sqrt(variance))
        strengths.append(variance * _line_excess(surface, sigma))
        sigma *= 2
    # Strength that still grows at the widest scale belongs to shading.
    peaks = [
        n for n in range(1, len(widths) - 1) if strengths[n - 1] < strengths[n] >= strengths[n + 1]
    ]
    best = max([0, *peaks], key=strengths.__getitem__)
    if best == 0 or strengths[best] <= 0:
        return round(widths[0], 1)
    near = slice(best - 1, best + 2)
    bend, slope, _ = np.polyfit(np.log(widths[near]), strengths[near], 2)
    return round(math.exp(-slope / (2 * bend)), 1)


def _line_excess(surface: Surface, sigma: float) -> float:
    bends = surface.smoothed(sigma).curvatures()
    inside = _away_from_rim(surface, sigma)

    def excess(band: slice) -> float:
        some = bends[:, band]
        ridge = np.maximum(some[1] - abs(some[0]), 0)
        valley = np.maximum(-some[-2] - abs(some[-1]), 0)
        cubes = (ridge * ridge * ridge - valley * valley * valley) * inside[band]
        return float(cubes.sum(dtype=float))

    # A band's intermediate arrays stay in the cache.
    rows = math.ceil(_BAND_PIXELS / inside[0].size)
    bands = [slice(first, first + rows) for first in range(0, len(inside), rows)]
    total = sum(side_by_side(excess, bands, _BAND_PIXELS))
    return math.cbrt(total / max(int(np.count_nonzero(inside)), 1))


def _away_from_rim(surface: Surface, sigma: float) -> Array:
    """Return where smoothing has all its neighbours. At a rim it bends a slope into half a line."""
    inside = np.zeros_like(surface.valid)
    inside[tuple(slice(r, -r or None) for r in surface.pixels(2.5 * sigma))] = True
    if surface.valid.all():
        return inside
    support = filters.gaussian(Plane(surface.valid, None, surface.steps), sigma)
    # Against the median, so that scattered gaps do not count as a rim.
    return inside & surface.valid & (support >= 0.99 * surface.like(support).quantile(1 / 2))


def _trace(
    surface: Surface, width: float, significance: float, faintest: float
) -> tuple[Array, Array]:
    """Return the pixels that may lie on a vessel, and those that surely do."""
    coarse = surface.binned(width / _WORKING_WIDTH)
    # Fill the streak of reflected light that runs along the middle of a large vessel.
    filled = -(-coarse).opened(width / 9)
    depth = coarse.like(filled.heights - filled.opened(width).heights)
    # The root keeps a trunk from drowning the branches beside it.
    root = depth.like(np.sqrt(depth.heights))
    blend = reduce(np.add, (scale**2 * root.smoothed(scale * width).heights for scale in _SCALES))
    bends = coarse.like(blend).curvatures()
    # A line or an edge is straight in one direction, so only clutter bends in all of them.
    bar = significance * coarse.like(abs(bends).min(axis=0)).local_mean(_CLUTTER_REACH * width)

    def positive(values: Array) -> Array:
        return coarse.like(values).on_grid_of(surface) > 0

    marked = positive(bends[1] - bar) & positive(depth.heights - _EDGE * depth.highest(width / 3))
    slope = (filled.heights / surface.heights.max()) ** 2
    certain = positive(np.minimum(bends[1] - 2 * bar, depth.heights - faintest * slope))
    return marked & surface.valid, certain


def _sure_pieces(marked: Array, certain: Array, least: float) -> Array:
    """Keep the connected pieces that are large enough and somewhere certain."""
    numbers, sizes = pieces(marked, diagonal=True)
    each = numbers[marked]
    sure = np.bincount(each[certain[marked]], minlength=len(sizes)) > 0
    kept = np.zeros_like(marked)
    kept[marked] = (sure & (sizes >= least))[each]
    return kept
