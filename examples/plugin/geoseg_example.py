from typing import Annotated

import numpy as np
from scipy import ndimage

import geoseg_rs as gs

Share = Annotated[float, gs.Setting("How far up the range to cut.", minimum=0, maximum=1)]
Radius = Annotated[int, gs.Setting("How far to look, in pixels.", minimum=1)]


@gs.global_method
def midrange(histogram: gs.Histogram, *, share: Share = 0.5) -> float:
    """Part of the way from the darkest level to the brightest."""
    return share * (len(histogram.counts) - 1)


@gs.image_method
def local_peaks(plane: gs.Plane, *, radius: Radius = 2) -> gs.Plane:
    """Pixels that none nearby outshines."""

    def peaks(block: gs.Plane) -> np.ndarray:
        values = block.pixels if block.valid is None else block.pixels * block.valid
        return values == ndimage.maximum_filter(values, 2 * radius + 1)

    return plane.levels().map(peaks, reach=radius, dtype=bool)
