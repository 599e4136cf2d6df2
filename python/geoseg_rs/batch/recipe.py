"""Everything that is done to one image between its file and its labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

import geoseg_rs as gs
from geoseg_rs.arrays import is_lazy
from geoseg_rs.image import Image
from geoseg_rs.io.writing import BLOCK_FORMATS
from geoseg_rs.registry.method import Foreground
from geoseg_rs.segmentation import Segmentation
from geoseg_rs.selection.select import Selection, select

Size = float | Literal["auto"] | None
Partners = Mapping[str, Path]
"""The files that go with one image: its ``"mask"``, and settings that are label images."""


@dataclass(frozen=True)
class Loading:
    """How a file is read, which of its pixels take part, and the steps before a method."""

    axes: str | None = None
    series: int | None = None
    channel: int | str | None = None
    crop: tuple[tuple[int | None, int | None], ...] | None = None
    fundus: bool = False
    hot_pixels: bool = False
    denoise: Size = None
    flatten: Size = None
    foreground: Foreground | None = None
    lazy: bool | Literal["auto"] = "auto"
    max_bytes: int | None = None

    @property
    def has_steps(self) -> bool:
        """Whether the values change before the method sees them."""
        return self.hot_pixels or self.denoise is not None or self.flatten is not None

    def read(self, path: Path) -> Image:
        """Read an image."""
        return gs.read(
            path, axes=self.axes, series=self.series, lazy=self.lazy, max_bytes=self.max_bytes
        )

    def read_labels(self, path: Path, image: Image) -> Image:
        """Read a mask or markers, in blocks only if the image is."""
        return gs.read(path, labels=True, lazy=is_lazy(image.pixels), max_bytes=self.max_bytes)

    def prepare(self, image: Image, partners: Partners) -> tuple[Image, dict[str, Any]]:
        """Return the image after the steps, and the arguments that select from it."""
        mask: Any = "fundus" if self.fundus else None
        if "mask" in partners:
            mask = self.read_labels(partners["mask"], image)
        chosen: dict[str, Any] = {"mask": mask, "crop": self.crop, "channel": self.channel}
        if not self.has_steps:
            return image, chosen
        # The grey image carries the mask and the crop through the steps, as its valid pixels.
        selection = select(image, **chosen)
        image = selection.as_image(plane.data for plane in selection.planes())
        if self.hot_pixels:
            image = gs.remove_hot_pixels(image)
        if self.denoise is not None:
            image = gs.denoise(image, _or_none(self.denoise))
        if self.flatten is not None:
            image = gs.flatten(image, _or_none(self.flatten), foreground=self.foreground)
        return image, {"crop": self.crop}

    def select(self, path: Path, partners: Partners) -> Selection:
        """Return the planes of a file as a method would see them."""
        image, chosen = self.prepare(self.read(path), partners)
        return select(image, **chosen)


@dataclass(frozen=True)
class Recipe:
    """A method with its settings, and the steps before and after it."""

    method: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    loading: Loading = Loading()
    shared: Literal["planes", "files"] | None = None
    thresholds: tuple[float, ...] | None = None
    """What the method chose for all files together."""
    fill_holes: bool = False
    split: bool = False
    min_area: float | None = None
    table: bool = False
    invert: bool = False

    def suits_blocks(self, output: Path) -> bool:
        """Whether the format can be written in blocks, and no step looks at whole objects."""
        needs_objects = self.fill_holes or self.split or self.min_area is not None or self.table
        return output.suffix.lower() in BLOCK_FORMATS and not needs_objects

    def segment(self, image: Image, partners: Partners) -> Segmentation:
        """Return the labels of an image, after all steps."""
        method, settings = self.method, dict(self.settings)
        for name in partners.keys() - {"mask"}:
            from geoseg_rs.metrics.truth import as_ids

            settings[name] = np.asarray(as_ids(self.loading.read_labels(partners[name], image)))
        if self.thresholds is not None:
            method, settings = "manual", {"threshold": self.thresholds}
        foreground = self.loading.foreground
        prepared, chosen = self.loading.prepare(image, partners)
        shared = self.shared == "planes"
        result = gs.segment(
            prepared, method, foreground=foreground, shared=shared, **chosen, **settings
        )
        if self.fill_holes:
            result = gs.fill_holes(result)
        if self.split:
            result = gs.split_touching(result, keep_specks=self.min_area is not None)
        if self.min_area is not None:
            result = gs.drop_small(result, self.min_area)
        return result

    def steps(self) -> dict[str, Any]:
        """Return the options that were given beside the method's settings and affect a result."""
        given = vars(self.loading) | vars(self)
        apart = ("method", "settings", "loading", "thresholds", "table", "lazy", "max_bytes")
        return {
            name: value
            for name, value in given.items()
            if name not in apart and value is not None and value is not False
        }


def _or_none(size: Size) -> float | None:
    return None if size == "auto" else size
