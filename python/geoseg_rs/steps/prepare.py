"""Steps that can go before any method. Each returns an `Image`, which every call accepts."""

import math
from collections.abc import Callable
from functools import partial
from types import NoneType
from typing import Literal

import numpy as np

from geoseg_rs import filters
from geoseg_rs.arrays import Array
from geoseg_rs.errors import NoValidPixelError
from geoseg_rs.image import Image, ImageLike
from geoseg_rs.registry.method import Foreground
from geoseg_rs.registry.settings import Setting
from geoseg_rs.selection.exclusion import MaskLike
from geoseg_rs.selection.plane import Plane
from geoseg_rs.selection.select import select
from geoseg_rs.steps.background import contrast
from geoseg_rs.steps.survey import Auto, Survey
from geoseg_rs.summaries.transects import Units
from geoseg_rs.threads import ThreadLimit

_TOLERANCE = Setting(name="tolerance", kinds=(float, NoneType), minimum=0)
_SIGMA = Setting(name="sigma", kinds=(float, NoneType), minimum=0)
_RADIUS = Setting(name="radius", kinds=(float, NoneType), minimum=1)
_FOREGROUND = Setting(name="foreground", kinds=(Literal["bright", "dark"], NoneType))


def remove_hot_pixels(
    image: ImageLike,
    tolerance: float | None = None,
    *,
    mask: MaskLike = None,
    channel: int | str | None = None,
    axes: str | None = None,
    threads: int | None = None,
) -> Image:
    """Replace hot and dead pixels by a neighbour, and leave every other pixel as it is.

    The neighbours are the eight in the slice and the two across it, less the highest and the
    lowest. A pixel is replaced if it lies beyond them by ``tolerance`` plus twice their spread.
    Single pixels and pairs go; lines, corners and the tips of blurred spots stay.

    Parameters
    ----------
    image : Image, ndarray, or Dask or Zarr array
        Colour becomes grey.
    tolerance : float, optional
        In pixel values. By default, six times the noise or a tenth of the image's contrast,
        whichever is more.
    mask, channel, axes, threads
        As for `segment`.

    Returns
    -------
    Image
        In the image's dtype. Excluded pixels stay excluded.

    Examples
    --------
    >>> image = np.array([[5, 6, 5, 6], [6, 250, 6, 5], [5, 6, 5, 6]])
    >>> gs.remove_hot_pixels(image, 50).pixels
    array([[5, 6, 5, 6],
           [6, 6, 6, 5],
           [5, 6, 5, 6]])
    """
    tolerance = _TOLERANCE.check(tolerance)
    outlier: float | Auto = "auto" if tolerance is None else tolerance
    return _each_plane(
        lambda plane: Survey(plane, outlier).cleaned, image, mask, channel, axes, threads
    )


def denoise(
    image: ImageLike,
    sigma: float | None = None,
    *,
    mask: MaskLike = None,
    channel: int | str | None = None,
    axes: str | None = None,
    threads: int | None = None,
) -> Image:
    """Smooth with a Gaussian that suits the noise and the size of the objects.

    Parameters
    ----------
    image : Image, ndarray, or Dask or Zarr array
        Colour becomes grey.
    sigma : float, optional
        In pixels of the finest axis; the other axes follow the spacing. By default it is
        ``0.3·sqrt(range·nugget/sill)`` of the semivariogram, from 0.6 to a fifth of the range.
    mask, channel, axes, threads
        As for `segment`.

    Returns
    -------
    Image
        Floats, with NaN where a pixel is excluded.

    Examples
    --------
    >>> noisy = np.random.default_rng(0).normal(100, 20, (64, 64))
    >>> round(noisy.std()), round(gs.denoise(noisy, 2).pixels.std())
    (20, 3)
    """
    step = partial(_denoised, sigma=_SIGMA.check(sigma))
    return _each_plane(step, image, mask, channel, axes, threads)


def flatten(
    image: ImageLike,
    radius: float | None = None,
    foreground: Foreground | None = None,
    *,
    mask: MaskLike = None,
    channel: int | str | None = None,
    axes: str | None = None,
    threads: int | None = None,
) -> Image:
    """Even out the illumination, so that one threshold serves the whole image.

    A polynomial fitted to the gentle slopes is taken away, and then whatever is wider than a box.
    The image's median is added back: objects keep their contrast and their polarity.

    Parameters
    ----------
    image : Image, ndarray, or Dask or Zarr array
        Colour becomes grey.
    radius : float, optional
        Half the side of a box that fits inside no object, in pixels of the finest axis. By default
        it is 1.75 times the semivariogram's range; there is no box if that
        exceeds 512, or if the objects fill the frame.
    foreground : {"bright", "dark"}, optional
        The objects to keep. By default it is worked out.
    mask, channel, axes, threads
        As for `segment`.

    Returns
    -------
    Image
        Floats, with NaN where a pixel is excluded.

    Examples
    --------
    >>> image = np.tile(np.arange(64.0), (64, 1))
    >>> image[10:20, 5:15] += 20
    >>> int(gs.segment(gs.flatten(image), "otsu").foreground.sum())
    100
    """
    radius, foreground = _RADIUS.check(radius), _FOREGROUND.check(foreground)
    step = partial(_flattened, radius=radius, foreground=foreground)
    return _each_plane(step, image, mask, channel, axes, threads)


def _each_plane(
    step: Callable[[Plane], Plane],
    image: ImageLike,
    mask: MaskLike,
    channel: int | str | None,
    axes: str | None,
    threads: int | None,
) -> Image:
    with ThreadLimit(threads):
        selection = select(image, mask=mask, channel=channel, axes=axes)
        parts, any_valid = [], False
        for plane in selection.planes():
            try:
                parts.append(step(plane.by_rows()).data)
                any_valid = True
            except NoValidPixelError:
                parts.append(plane.data)
        if not any_valid:
            raise NoValidPixelError
        return selection.as_image(parts)


def _denoised(plane: Plane, sigma: float | None) -> Plane:
    if sigma is None:
        survey = Survey(plane)
        sigma = survey.sigma(math.sqrt(survey.structure.nugget), survey.structure.range)
    units, sigma = Units.of(plane)._replace(limits=None), min(sigma, max(plane.shape))
    reach = filters.gaussian_reach(sigma, plane.spacing)
    smooth = plane.map(partial(_smooth, units=units, sigma=sigma), reach=reach, dtype=np.float32)
    return _in_pixel_values(plane, smooth, units.origin, units.width)


def _smooth(block: Plane, units: Units, sigma: float) -> Array:
    return filters.gaussian(units.view(block), sigma)


def _flattened(plane: Plane, radius: float | None, foreground: Foreground | None) -> Plane:
    survey = Survey(plane)
    units, scale = survey.units._replace(limits=None), survey.structure.range
    sign = {"bright": 1, "dark": -1}[foreground] if foreground else survey.polarity(scale)
    radius = radius or survey.radius(scale)
    flat = contrast(plane, units, survey.trend, sign=sign, sigma=0, radius=radius)
    before, after = survey.transects.values(), survey.layout.sample(flat).values()
    level = float(np.median(before) - sign * np.median(after)) if before.size else 0
    return _in_pixel_values(plane, flat, units.origin + level * units.width, sign * units.width)


def _in_pixel_values(plane: Plane, levels: Plane, origin: float, width: float) -> Plane:
    """Return float32 if that holds the values to a small part of a level, and else float64."""
    single = 1e-30 < abs(width) < 1e30 and abs(origin / width) < 2**17
    dtype = np.float32 if single else np.float64
    return plane.map(partial(_scaled, origin=origin, width=width, dtype=dtype), levels, dtype=dtype)


def _scaled(_: Plane, levels: Plane, origin: float, width: float, dtype: type) -> Array:
    values: Array = np.multiply(levels.pixels, width, dtype=dtype)
    values += origin
    return values
