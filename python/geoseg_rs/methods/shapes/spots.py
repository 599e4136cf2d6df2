"""Objects a few pixels wide."""

import math
from typing import Annotated

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from geoseg_rs.arrays import Array
from geoseg_rs.methods.shapes.surface import Surface, level_step, surface_of
from geoseg_rs.registry.method import Foreground, image_method
from geoseg_rs.registry.settings import Setting
from geoseg_rs.selection.plane import Plane

_CLUTTER_REACH = 8
"""The sigma over which clutter is averaged, in sigmas of the spot."""
_BATCH = 1 << 21
"""How many pixels of patches are held at once."""


@image_method(whole_image=True)
def spots(
    plane: Plane,
    *,
    foreground: Foreground,
    max_width: Annotated[
        float, Setting("The width of the largest spots, in pixels.", minimum=1, maximum=256)
    ] = 16,
    significance: Annotated[
        float, Setting("How many times the noise a spot's curvature must be.", above=0)
    ] = 6,
    edge: Annotated[
        float, Setting("The share of its height at which a spot ends.", above=0, maximum=1)
    ] = 1 / 3,
) -> Array:
    """Objects a few pixels wide, such as fluorescent puncta or distant targets.

    A spot is a peak that bends in every direction much more than the noise and the clutter round
    it do. Each is outlined at a share of its own height, so faint and bright spots get the same
    size. An image with no spots gives an empty mask.

    Examples
    --------
    >>> image = np.random.default_rng(0).normal(100, 2, (64, 64)) + np.arange(64)
    >>> image[20:23, 30:33] += 40
    >>> int(gs.segment(image, "spots").foreground.sum())
    9
    """
    # Optics set the size of a spot, and each axis is sampled to suit, so spacing plays no part.
    surface, box = surface_of(plane, foreground == "dark", (1.0,) * len(plane.shape))
    labels, noise = np.zeros(plane.shape, bool), max(surface.noise(), level_step(plane))
    for octave in range(max(math.ceil(math.log2(max_width / 2)), 1)):
        sigma = 2**octave
        _outline(surface, _peaks(surface, sigma, noise, significance), sigma, edge, labels[box])
    return labels


def _peaks(surface: Surface, sigma: int, noise: float, significance: float) -> Array:
    """Return the places of the significant peaks of one scale, one in each row."""
    coarse = surface.binned(sigma / 2)
    bends = coarse.smoothed(sigma).curvatures()
    # The least curvature is 0 on an edge or a line, however strong.
    roundness = coarse.like(bends[0])
    found = roundness.heights > significance * noise * _noise_gain(sigma, len(surface.axes))
    if found.any():
        found &= roundness.heights == roundness.highest(coarse.steps[-1])
        found &= roundness.heights > significance * _clutter(coarse, bends, sigma)
    size = np.array(coarse.cell_size(surface))
    centres: Array = np.argwhere(found) * size + size // 2
    return centres.clip(0, np.array(surface.valid.shape) - 1)


def _noise_gain(sigma: float, dimensions: int) -> float:
    """Return the deviation of the mean curvature of smoothed white noise of deviation 1."""
    smoothing = math.pow(2 * math.sqrt(math.pi) * sigma, -dimensions / 2)
    return smoothing * math.sqrt(1 + 2 / dimensions) / (2 * sigma**2)


def _clutter(surface: Surface, bends: Array, sigma: int) -> Array:
    """Return how much the background bends round each pixel: clouds, leaves, blurred noise."""
    # Opening cuts the spots off, so that a crowd of them is not taken for clutter.
    floor = surface.opened(2 * sigma).smoothed(sigma)
    background = surface.like(abs(floor.curvatures().mean(axis=0)))
    whole = surface.like(abs(bends.mean(axis=0)))
    # Two upper bounds on the deviation of noise that is not white. The first allows for what
    # opening takes from noise. The second is tighter, unless spots crowd the quietest quarter.
    grain = min(7 * background.quantile(1 / 2), 4 * whole.quantile(1 / 4))
    # Scenery has longer tails than noise, so it counts for more than its mean.
    return np.maximum(2.5 * background.local_mean(_CLUTTER_REACH * sigma), grain)


def _outline(surface: Surface, peaks: Array, sigma: int, edge: float, labels: Array) -> None:
    """Mark in ``labels`` the spot at each peak."""
    if not len(peaks):
        return
    radii = surface.pixels(4 * sigma + 1)
    heights = np.where(surface.valid, surface.heights, np.nan)
    padded = np.pad(heights, [(r, r) for r in radii], constant_values=np.nan)
    shape = [2 * r + 1 for r in radii]
    patches = sliding_window_view(padded, shape)
    batch = _BATCH // math.prod(shape) + 1
    for start in range(0, len(peaks), batch):
        some = peaks[start : start + batch]
        found = np.argwhere(_spots_in(patches[tuple(some.T)], sigma, edge))
        labels[tuple((some[found[:, 0]] + found[:, 1:] - radii).T)] = True


def _spots_in(patches: Array, sigma: int, edge: float) -> Array:
    """Return the spot in the middle of each patch. One that runs on to the rim is no spot."""
    from scipy import ndimage

    count, *shape = patches.shape
    radii = np.array(shape)[:, None] // 2
    offsets = abs(np.indices(shape).reshape(len(shape), -1) - radii)
    rim = np.flatnonzero(((offsets == radii) & (radii > 0)).any(axis=0))
    middle = np.flatnonzero((offsets**2).sum(axis=0) <= sigma**2)
    flat, each = patches.reshape(count, -1), np.arange(count)
    # Excluded pixels are NaN, which sorts last.
    around = np.sort(flat[:, rim], axis=1)
    ground = around[each, np.isfinite(around).sum(axis=1) // 2]
    top = middle[np.nan_to_num(flat[:, middle], nan=-1).argmax(axis=1)]
    height = flat[each, top] - ground
    high = (flat >= (ground + edge * height)[:, None]) & (height > 0)[:, None]

    within_patch = np.zeros((3,) * patches.ndim, bool)
    within_patch[1] = ndimage.generate_binary_structure(len(shape), 1)
    regions = ndimage.label(high.reshape(patches.shape), within_patch)[0].reshape(count, -1)
    spot: Array = high & (regions == regions[each, top][:, None])
    spot[spot[:, rim].any(axis=1)] = False
    return spot.reshape(patches.shape)
