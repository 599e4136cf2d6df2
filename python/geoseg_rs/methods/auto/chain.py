"""The default method, which measures the image and sets itself."""

import math
from functools import partial
from typing import Annotated, Any

import numpy as np

from geoseg_rs import filters
from geoseg_rs.arrays import Array
from geoseg_rs.methods.auto.cut import Shadow, outline, split
from geoseg_rs.methods.thresholds.otsu import otsu
from geoseg_rs.registry.method import Foreground, Outcome, image_method
from geoseg_rs.registry.settings import Setting
from geoseg_rs.selection.plane import Plane
from geoseg_rs.steps.background import contrast
from geoseg_rs.steps.survey import Auto, Survey
from geoseg_rs.summaries.transects import Units

Outlier = Annotated[
    float | Auto | None,
    Setting("How far a hot pixel lies from its neighbours. None keeps hot pixels.", minimum=0),
]
Degree = Annotated[
    int | Auto,
    Setting("The degree of the illumination's trend; 0 fits none.", minimum=0, maximum=10),
]
Noise = Annotated[
    float | Auto, Setting("The standard deviation of the noise, which sets sigma.", minimum=0)
]
Scale = Annotated[
    float | Auto | None,
    Setting(
        "The width of objects in pixels. None looks only for what stands out of noise.", minimum=1
    ),
]
Sigma = Annotated[float | Auto, Setting("The Gaussian smoothing, in pixels.", minimum=0)]
Radius = Annotated[
    float | Auto | None,
    Setting("What fills a box of this radius is background. None uses no box.", minimum=1),
]
Threshold = Annotated[
    float | Auto, Setting("The contrast with the background that makes an object.", minimum=0)
]

NOTHING = "nothing here: no object stands out from the background"
_SIGNS = {"bright": 1, "dark": -1}
_FEWEST_PIXELS, _SHORTEST_SIDE = 64, 16
"""Anything smaller has no semivariogram to speak of."""
_SPECK = 4
"""The scale of whatever is too rare for the semivariogram to see."""


@image_method(foreground=None)
def auto(
    plane: Plane,
    *,
    foreground: Foreground | None = None,
    outlier: Outlier = "auto",
    degree: Degree = "auto",
    noise: Noise = "auto",
    scale: Scale = "auto",
    sigma: Sigma = "auto",
    radius: Radius = "auto",
    threshold: Threshold = "auto",
) -> Outcome:
    """Objects on a background, with the polarity, noise, scale and threshold worked out.

    1. Hot and dead pixels are replaced by a neighbour.
    2. A polynomial, fitted to gentle slopes only, takes out the illumination.
    3. The semivariogram of the rest gives the noise (its nugget) and the scale (its range).
       Objects are the minority: the longer tail of the values gives the polarity.
    4. A Gaussian smooths in proportion to the noise.
    5. What fills a box several objects wide is background, and is taken away.
    6. Otsu's criterion gives the contrast that makes an object. A few glaring objects do not get
       to set it, and where it would only split noise, it rises above the noise. A dark object
       absorbs a share of the light, so in a shadow it needs less.
    7. Each object is cut at about 40% of its own height, so dim and bright ones keep their size.

    An empty field gives an empty mask, and ``details["status"]`` says so. An image of two grey
    levels, or one too small to measure, is split by Otsu's criterion alone. Sizes are in pixels of
    the finest axis; ``outlier``, ``noise`` and ``threshold`` are differences of pixel values.

    Examples
    --------
    >>> y, x = np.indices((128, 128))
    >>> truth = (y % 32 - 16) ** 2 + (x % 32 - 16) ** 2 < 64
    >>> image = 150 + x - 40 * truth + np.random.default_rng(0).normal(0, 8, x.shape)
    >>> seg = gs.segment(image, "auto")
    >>> seg.params["foreground"], seg.params["scale"]
    ('dark', 16)
    >>> bool((seg.foreground == truth).mean() > 0.98)
    True
    """
    sign = _SIGNS[foreground] if foreground else None
    if sigma in ("auto", 0) and (reason := _why_unmeasurable(plane)):
        return _plain_split(plane, sign, threshold, reason)

    survey = Survey(plane, outlier, degree)
    units, structure = survey.units, survey.structure
    noise = survey.in_pixel_values(math.sqrt(structure.nugget)) if noise == "auto" else noise
    scale = structure.range if scale == "auto" else scale
    sigma = survey.sigma(noise / units.width, scale) if sigma == "auto" else sigma
    radius = survey.radius(scale) if radius == "auto" else radius
    if sign is None and (scale or radius):
        sign = survey.polarity(scale)

    flat = contrast(survey.cleaned, units, survey.trend, sign=sign or 1, sigma=sigma, radius=radius)
    sample = survey.layout.sample(flat)
    flip = 1
    if sign is None:
        # Nothing was common enough to sample, so the most extreme pixel decides.
        middle = float(np.median(sample.values())) if sample.values().size else 0
        sign = flip = 1 if flat.extent().high - middle >= middle - flat.extent().low else -1
        sample = sample.with_lines(flip * lines for lines in sample.lines)
    found = split(sample, sigma, structured=scale is not None)
    if threshold == "auto":
        threshold = survey.in_pixel_values(max(found.contrast, _least_contrast(survey, scale)))
    doubtful = found.in_noise or threshold / units.width > 1.01 * found.contrast
    found = found._replace(contrast=threshold / units.width)

    params = {"foreground": "bright" if sign > 0 else "dark", "outlier": survey.outlier}
    params |= {"degree": survey.degree, "noise": noise, "scale": scale, "sigma": sigma}
    params |= {"radius": radius, "threshold": threshold}
    if doubtful and _highest(flat, flip) - found.level <= found.contrast:
        return Outcome(plane.classify(()), {"status": NOTHING}, params)
    shadow = Shadow.of(survey) if sign < 0 else None
    labels = outline(
        plane, flat, survey.layout, found, sign=flip, scale=scale or _SPECK, shadow=shadow
    )
    return Outcome(labels, {}, params)


def _least_contrast(survey: Survey, scale: float | None) -> float:
    """Return the contrast that rounding, or light that the trend missed, could account for."""
    missed = 0 if scale else 5 * math.sqrt(survey.structure.sill)
    return max(0.75 * survey.units.step, 0.04 * survey.trend.span, missed)


def _highest(plane: Plane, sign: int) -> float:
    return plane.extent().high if sign > 0 else -plane.extent().low


def _why_unmeasurable(plane: Plane) -> str | None:
    if np.count_nonzero(plane.histogram().counts) <= 2:
        return "two grey levels"
    if plane.valid_pixels() < _FEWEST_PIXELS or max(plane.shape) < _SHORTEST_SIDE:
        return "too small to measure: split by Otsu's criterion"
    return None


def _plain_split(plane: Plane, sign: int | None, threshold: float | Auto, status: str) -> Outcome:
    """Split the values as they are. The background is the end of their range."""
    histogram, units = plane.histogram(), Units.of(plane)
    counts = histogram.counts
    (last_dark,) = otsu(histogram).splits
    sign = sign or (1 if 2 * counts[: last_dark + 1].sum() >= counts.sum() else -1)
    # Bins hold values up to their upper edge, whole numbers lie on the lower one.
    first_bright = last_dark + 1 + int(np.flatnonzero(counts[last_dark + 1 :])[0])
    between = (last_dark + first_bright + (not histogram.bins.exact)) / 2
    background = 0 if sign > 0 else len(counts) - 1
    if threshold == "auto":
        threshold = abs(between - background) * units.width
    cut = sign * background + threshold / units.width
    labels = plane.map(partial(_beyond, units=units, sign=sign, cut=cut), dtype=bool)
    params: dict[str, Any] = {"foreground": "bright" if sign > 0 else "dark", "outlier": None}
    params |= {"degree": 0, "noise": 0, "scale": None, "sigma": 0, "radius": None}
    return Outcome(labels, {"status": status}, params | {"threshold": threshold})


def _beyond(block: Plane, units: Units, sign: int, cut: float) -> Array:
    return filters.floats(units._replace(limits=None).view(block, sign)) > cut
