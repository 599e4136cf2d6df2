"""The watershed."""

import math
from typing import Annotated, Literal

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array
from geoseg_rs.methods.regions.partition import bins_of, blank_labels, deviation, unmarked
from geoseg_rs.registry.method import Outcome, image_method
from geoseg_rs.registry.settings import Setting
from geoseg_rs.selection.plane import Plane
from geoseg_rs.steps.gradient import gradient_of
from geoseg_rs.summaries.bins import MAX_LEVELS

Markers = Annotated[np.ndarray | None, Setting("Where the basins start; by default, deep minima.")]
Relief = Annotated[
    Literal["gradient", "image", "inverted"], Setting("What is flooded, from low to high.")
]
Depth = Annotated[
    float | None, Setting("Without markers, the least depth of a basin of the relief.", minimum=0)
]
Lines = Annotated[bool, Setting("Leave a line of 0 between regions.")]


@image_method(partitions=True, whole_image=True)
def watershed(
    plane: Plane,
    *,
    markers: Markers = None,
    relief: Relief = "gradient",
    depth: Depth = None,
    lines: Lines = False,
) -> Outcome:
    """Watershed: water rises from markers, and regions meet along the ridges of the gradient.

    Each region has its marker's label, and pixels that no water reaches are 0. Without markers, a
    basin starts at each minimum from which water must rise by ``depth`` to reach a lower one; 0
    takes every minimum, and the default is the relief's standard deviation. Pixels are neighbours
    when they share a face. From Meyer, *Topographic distance and watershed lines* (1994).

    The relief is Sobel's `gradient`. ``relief="image"`` floods the values themselves, as
    scikit-image does, and ``"inverted"`` starts from the brightest, as for a distance map.

    Examples
    --------
    >>> image = np.array([[10, 11, 10, 50, 52, 51]])
    >>> gs.segment(image, "watershed", markers=[(0, 0), (0, 5)]).labels
    array([[1, 1, 1, 2, 2, 2]], dtype=uint32)
    """
    surface, unit = _surface(plane, relief)
    if markers is not None:
        if not (markers if plane.valid is None else markers * plane.valid).max():
            raise unmarked("markers")
        return Outcome(flood(surface, markers, lines))
    if depth is None:
        histogram = surface.histogram()
        depth = deviation(histogram) * histogram.bins.width * unit
    markers = deep_minima(surface, depth / unit)
    return Outcome(flood(surface, markers, lines), params={"depth": depth})


def _surface(plane: Plane, relief: str) -> tuple[Plane, float]:
    """Return the relief, and the grey values in one of its units."""
    if relief == "image":
        return plane, 1.0
    bins = bins_of(plane)
    levels = plane.levels(bins)
    return (
        gradient_of(levels) if relief == "gradient" else levels.like(~levels.pixels)
    ), bins.width


def flood(relief: Plane, markers: Array, lines: bool = False) -> Array:
    """Return the uint32 label of the marker that floods each valid pixel first, or else 0."""
    labels = blank_labels(relief)
    _core.flood(relief, bins_of(relief), np.ascontiguousarray(markers, np.uint32), lines, labels)
    return labels


def deep_minima(relief: Plane, depth: float) -> Array:
    """Return one marker for each minimum that lies ``depth`` below every pass to a lower one."""
    markers, bins = blank_labels(relief), bins_of(relief)
    levels = math.ceil(min(max(depth / bins.width, 1), MAX_LEVELS))
    _core.deep_minima(relief, bins, levels, markers)
    return markers
