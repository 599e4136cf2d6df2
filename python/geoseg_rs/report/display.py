"""Results as pictures, for Jupyter."""

import math
from typing import TYPE_CHECKING

import PIL.Image

from geoseg_rs.arrays import is_lazy
from geoseg_rs.report.pictures import Painter, Window, decoded, encoded

if TYPE_CHECKING:
    from geoseg_rs.segmentation import Segmentation
    from geoseg_rs.summaries.variogram import Semivariogram

SCREEN_DPI = 130
_SIDE, _GAP = 480, 8


def segmentation_png(segmentation: "Segmentation") -> bytes | None:
    """Return the outlines over the image, beside the labels. Lazy labels are not computed."""
    if is_lazy(segmentation.labels):
        return None
    window = Window.of(segmentation.selection)
    painter, labels = Painter(window), segmentation.labels
    width = min(_SIDE, math.ceil(_SIDE / window.aspect))
    size = width, math.ceil(width * min(window.aspect, _SIDE))

    def fitted(data: bytes) -> PIL.Image.Image:
        return decoded(data).convert("RGBA").resize(size, PIL.Image.Resampling.BOX)

    both = PIL.Image.new("RGBA", (2 * width + _GAP, size[1]))
    both.paste(
        PIL.Image.alpha_composite(fitted(painter.original()), fitted(painter.outline(labels)))
    )
    both.paste(fitted(painter.labels(labels)), (width + _GAP, 0))
    return encoded(both, "PNG")


def semivariogram_png(semivariogram: "Semivariogram") -> bytes:
    """Return the plot of a semivariogram."""
    from geoseg_rs.report.figures import png_of
    from geoseg_rs.report.plots import variogram_figure

    return png_of(variogram_figure({"": semivariogram}), SCREEN_DPI)
