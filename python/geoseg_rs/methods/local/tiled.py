"""A global method run tile by tile."""

import math
import operator
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from geoseg_rs import filters
from geoseg_rs.arrays import Array
from geoseg_rs.errors import MethodError, NoValidPixelError, SettingError
from geoseg_rs.methods.thresholds.otsu import class_means, otsu
from geoseg_rs.methods.thresholds.tally import Tally
from geoseg_rs.pipeline.decide import decide
from geoseg_rs.pipeline.threshold import require_global
from geoseg_rs.registry.discovery import find_method
from geoseg_rs.registry.method import GlobalMethod, Outcome, image_method
from geoseg_rs.registry.settings import Setting
from geoseg_rs.selection.plane import Plane
from geoseg_rs.summaries.bins import Bins, bins_for
from geoseg_rs.summaries.levels import Histogram
from geoseg_rs.threads import side_by_side

Using = Annotated[str, Setting("The global method to run on each tile.")]
Options = Annotated[dict | None, Setting("That method's settings, as in {'lags': 5}.")]  # type: ignore[type-arg]
TileSize = Annotated[
    int | Sequence[int] | None,
    Setting(
        "The longest side of a tile in pixels: along the finest axis, or one for each axis.",
        minimum=1,
    ),
]
Separation = Annotated[
    float,
    Setting("How many standard deviations must part the class means of a tile.", minimum=0),
]
Index: TypeAlias = tuple[int, ...]

_TILES_ACROSS = 8
_SHORTEST_SIDE = 32
_MOST_PIXELS = 2**18
"""In a default tile. A chunk's halo is one tile wide."""


class _Tile(NamedTuple):
    """In levels. A tile that holds one class has no threshold, and its mean for both classes."""

    dark: float
    threshold: float | None
    bright: float


@image_method
def tiled(
    plane: Plane,
    *,
    using: Using = "otsu",
    options: Options = None,
    tile: TileSize = None,
    separation: Separation = 4,
) -> Outcome:
    """Any global method, run on each tile, with the thresholds interpolated between them.

    It suits uneven lighting. By default about eight tiles span the longest axis, with a side of 32
    to 512 pixels (at most 64 in a volume). Each threshold is moved to the middle of the gap between
    its classes, and stands at the centre of its tile; ``details["tile_thresholds"]`` holds them.

    A tile is passed over if the method has no answer there, or if it holds one class: the means of
    Otsu's classes are fewer than ``separation`` deviations within them apart. Noise gives 2.7 and
    a ramp 3.5. Such a tile takes its neighbours' threshold, shifted by as much as its mean differs
    from their nearer class. If all are passed over, the whole image's threshold is used. After Chow
    and Kaneko, *Automatic boundary detection of the left ventricle from cineangiograms* (1972).

    Examples
    --------
    >>> image = np.array([[10, 40, 11, 41, 50, 80, 51, 81]])
    >>> gs.segment(image, "tiled", tile=4, using="geostat", options={"lags": 2}).labels
    array([[0, 1, 0, 1, 0, 1, 0, 1]], dtype=uint8)
    """
    method = require_global(find_method(using), options or {})
    settings = method.resolve(options or {})
    if method.summary is None or settings.get("classes", 2) != 2:
        raise SettingError(f"tiled needs a method that finds one threshold; {using} here does not")
    sides, bins = _sides(plane, tile), bins_for(plane.extent())
    # Whole numbers are their own levels, counted from the least.
    levels, zero = (plane, bins.origin) if bins.exact else (plane.levels(bins := plane.bins), 0)
    each = partial(_measure_tiles, sides, partial(_measure, method, settings, separation, zero))
    tiles = levels.reduce(each, [side - 1 for side in sides], operator.or_)
    grid = np.full(-(-np.array(plane.shape) // sides), np.nan, np.float32)
    mixed = sum(one.threshold is not None for one in tiles.values())
    details: dict[str, Any] = {"tiles_used": mixed}
    if not mixed:
        details["status"] = "no tile holds two classes: one threshold for the whole image"
        labels = plane.classify(decide(method, plane, settings).thresholds)
        return Outcome(labels, details, {"tile": sides})
    for index, filled in _spread(tiles, grid.shape).items():
        grid[index] = filled[1]
    details["tile_thresholds"] = bins.value(grid.astype(float))
    labels = levels.map(partial(_above, grid, sides, zero), dtype=np.uint8)
    return Outcome(labels, details, {"tile": sides})


def _sides(plane: Plane, tile: int | Sequence[int] | None) -> Index:
    """Return the sides of equal tiles, no longer than asked for, that just cover the plane."""
    shape = plane.shape
    if tile is None:
        longest = max(length * step for length, step in zip(shape, plane.spacing, strict=True))
        most = round(_MOST_PIXELS ** (1 / max(2, sum(length > 1 for length in shape))))
        tile = min(max(math.ceil(longest / _TILES_ACROSS), _SHORTEST_SIDE), most)
    if not isinstance(tile, Sequence):
        tile = [max(1, round(min(tile, 2**62) / step)) for step in plane.spacing]
    if len(tile) != len(shape):
        raise SettingError(f"tile must be one number, or {len(shape)} of them, not {tile}")
    counts = [-(-length // side) for length, side in zip(shape, tile, strict=True)]
    return tuple(-(-length // count) for length, count in zip(shape, counts, strict=True))


def _measure_tiles(
    sides: Index, measure: Callable[[Plane], _Tile], block: Plane
) -> dict[Index, _Tile]:
    """Measure the tiles that start in a block's core and have a valid pixel."""
    core = block.core or [(0, length) for length in block.shape]
    by_axis = [
        range(-(-(origin + start) // side), -(-(origin + stop) // side))
        for origin, (start, stop), side in zip(block.origin, core, sides, strict=True)
    ]

    def measured(index: Index) -> tuple[Index, _Tile | None]:
        starts = np.multiply(index, sides) - block.origin
        box = tuple(map(slice, starts, starts + sides))
        mask = None if block.mask is None else block.mask[box]
        with suppress(NoValidPixelError):
            return index, measure(Plane(block.pixels[box], mask, block.spacing))
        return index, None

    found = side_by_side(measured, list(product(*by_axis)), math.prod(sides))
    return {index: tile for index, tile in found if tile}


def _measure(
    method: GlobalMethod, settings: dict[str, Any], separation: float, zero: float, tile: Plane
) -> _Tile:
    histogram = tile.histogram()
    values, least = np.flatnonzero(histogram.counts > 0), histogram.bins.origin - zero
    if len(values) > 1 and _separation(histogram) >= separation:
        with suppress(MethodError):
            split = int(decide(method, tile, settings).thresholds[0] - histogram.bins.origin)
            if 0 <= split < values[-1]:
                first_bright = np.searchsorted(values, split, "right")
                middle = values[first_bright - 1 : first_bright + 1].mean()
                dark, bright = class_means(histogram, [split])[1]
                return _Tile(least + dark, least + middle, least + bright)
    mean = least + np.average(values, weights=histogram.counts[values])
    return _Tile(mean, None, mean)


def _separation(histogram: Histogram) -> float:
    """Return the distance between Otsu's class means, in standard deviations within the classes."""
    counts = Tally.of(histogram).counts
    steps = Histogram(Bins(0, 1.0, len(counts)), counts)
    found = otsu(steps)
    dark, bright = class_means(steps, found.splits)[1]
    between = found.details["objective"][found.splits[0]]
    # With the variance that rounding hides, noise of one level is not two sharp classes.
    within = between / found.details["separability"] - between + 1 / 12
    return float((bright - dark) / math.sqrt(within))


def _spread(tiles: dict[Index, _Tile], shape: Index) -> dict[Index, Array]:
    """Give every tile class means and a threshold, working outwards from those that have them."""
    done = {at: np.array(tiles[at]) for at in sorted(tiles) if tiles[at].threshold is not None}
    waiting = deque(near for at in done for near in _neighbours(at, shape))
    while waiting:
        if (at := waiting.popleft()) in done:
            continue
        around = np.mean([done[near] for near in _neighbours(at, shape) if near in done], axis=0)
        if at in tiles:
            around += min(tiles[at].dark - around[0], tiles[at].bright - around[2], key=abs)
        done[at] = around
        waiting.extend(_neighbours(at, shape))
    return done


def _neighbours(index: Index, shape: Index) -> Iterator[Index]:
    for axis, step in product(range(len(shape)), (-1, 1)):
        if 0 <= index[axis] + step < shape[axis]:
            yield (*index[:axis], index[axis] + step, *index[axis + 1 :])


def _above(grid: Array, sides: Index, zero: float, block: Plane) -> Array:
    surface = filters.Grid(grid, filters.Cells(sides, block.origin))
    return filters.above(filters.Floats(block, zero, less=surface))
