"""Regions from edges."""

from typing import Annotated, Literal

import numpy as np

from geoseg_rs import filters
from geoseg_rs.arrays import Array
from geoseg_rs.methods.regions.growing import grow
from geoseg_rs.methods.regions.partition import bins_of
from geoseg_rs.methods.regions.watershed import flood
from geoseg_rs.methods.thresholds.otsu import otsu
from geoseg_rs.methods.thresholds.shape import minimum
from geoseg_rs.pipeline.decide import decide
from geoseg_rs.registry.method import Outcome, image_method
from geoseg_rs.registry.settings import Setting
from geoseg_rs.selection.plane import Plane
from geoseg_rs.steps.gradient import gradient_of

Technique = Annotated[
    Literal["sobel", "prewitt", "roberts", "histogram"], Setting("How edges are found.")
]
Threshold = Annotated[
    float | None,
    Setting("The gradient that a strong edge exceeds, or the grey value of a contour."),
]
Link = Annotated[float, Setting("The share of the threshold that a weak edge exceeds.", 0, 1)]
Gap = Annotated[int, Setting("Close gaps in edges up to twice this many pixels wide.", 0, 1000)]


@image_method(partitions=True, whole_image=True)
def edges(
    plane: Plane,
    *,
    operator: Technique = "sobel",
    threshold: Threshold = None,
    link: Link = 0.5,
    gap: Gap = 1,
) -> Outcome:
    """Edges are found, linked and closed, and the areas that they enclose are the regions.

    A strong edge has a `gradient` above ``threshold``, by default Otsu's threshold of the gradient.
    A weak one, above ``link`` times that, counts if it is connected to a strong one. Edges are
    widened by ``gap`` pixels to close their gaps, and each area left between them is a region. The
    `watershed` then shares out the edge pixels, so that boundaries lie on the steepest slope. An
    object no wider than ``2 * gap + 2`` pixels is all edge, and so is no region.

    ``operator="histogram"`` is the grey-histogram technique: the edges are the contours at the
    valley that `minimum` finds, and so are closed already.

    Examples
    --------
    >>> image = np.repeat([[10, 60, 10]], [4, 5, 4], axis=1)
    >>> gs.segment(image, "edges").labels
    array([[1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3]], dtype=uint32)
    """
    if operator == "histogram":
        if threshold is None:
            (threshold,) = decide(minimum, plane, {}).thresholds
        return Outcome(grow(plane.classify([threshold])), params={"threshold": threshold})

    bins = bins_of(plane)
    slope = gradient_of(plane.levels(bins), operator)
    if threshold is None:
        (found,) = decide(otsu, slope, otsu.resolve({})).thresholds
        # A little above a pixel's own value, so that a change of unit cannot pass that pixel.
        threshold = found * (1 + 1e-9) * bins.width
    strong, weak = (slope.classify([share * threshold / bins.width]) for share in (1, link))
    linked = grow(weak, strong.pixels) if strong.pixels.any() else strong.pixels
    widened = filters.maximum(plane.like(linked), gap) > 0 if gap else linked > 0
    labels = flood(slope, _areas(~widened, plane))
    if labels.min(initial=1, where=True if plane.valid is None else plane.valid) == 0:
        # A part of the mask that is all edge is a region of its own.
        rest = _areas(labels == 0, plane)
        labels += np.where(rest, rest + labels.max(), 0)
    return Outcome(labels, params={"threshold": threshold})


def _areas(inside: Array, plane: Plane) -> Array:
    """Number the connected areas of the valid pixels where ``inside`` is true."""
    inside = inside if plane.valid is None else inside & plane.valid
    return grow(Plane(inside.view(np.uint8), inside))
