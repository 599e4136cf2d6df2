"""Images with truth: read from folders, or derived from them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import ndimage
from skimage.transform import rescale

import geoseg_rs as gs
from geoseg_rs.arrays import Array
from geoseg_rs.io import StemIndex, find_images


@dataclass(frozen=True)
class Case:
    """An image, its objects, the part of it that is scored, and the polarity."""

    image: Array
    truth: Array
    scored: Array | None = None
    dark: bool = False

    def dice(self, found: Array) -> float:
        scores = gs.evaluate(found > 0, self.truth, metrics=["dice"], mask=self.scored)
        return float(scores["dice"])

    def zoomed(self, zoom: float) -> "Case":
        def resized(array: Array) -> Array:
            colour = -1 if array.ndim == 3 else None
            return np.asarray(rescale(array.astype(float), zoom, order=1, channel_axis=colour))

        image = resized(self.image)
        image = image if self.image.dtype.kind == "f" else image.round().astype(self.image.dtype)
        scored = None if self.scored is None else resized(self.scored) >= 0.5
        return Case(image, resized(self.truth) >= 0.5, scored, self.dark)


def read_set(folder: Path, black_objects: bool) -> Iterator[Case]:
    """Read ``images/``, with the files of the same names in ``truth/`` and any ``fov/``."""
    truths = StemIndex(folder / "truth")
    fields = StemIndex(folder / "fov") if (folder / "fov").is_dir() else None
    for found in find_images([folder / "images"]):
        scored = None if fields is None else _read_mask(fields.match(found))
        truth = _read_mask(truths.match(found)) ^ black_objects
        image = np.asarray(gs.read(found.path))
        yield Case(image, truth, scored, _are_dark(truth, gs.grey(image), scored))


def _are_dark(objects: Array, grey: Array, scored: Array | None) -> bool:
    """Whether the objects are darker than what lies just around them."""
    rim = ndimage.maximum_filter(objects, 9) & ~objects & (True if scored is None else scored)
    return bool(rim.any() and grey[objects].mean() < grey[rim].mean())


def _read_mask(path: Path) -> Array:
    """Cut a black and white drawing halfway; in a file of labels, 0 is the background."""
    image = gs.read(path, labels=True)
    values = image.pixels[..., 0] if "S" in image.axes else image.pixels
    return np.asarray(values > (127 if values.max() == 255 else 0))


def _span(x: Array) -> float:
    return float(np.percentile(x, 99.5) - np.percentile(x, 1))


def _shaded(x: Array, _: np.random.Generator) -> Array:
    v, u = np.meshgrid(*(np.linspace(-1, 1, length) for length in x.shape), indexing="ij")
    return np.asarray(x * (1 - 0.3 * (u**2 + v**2)) + 0.5 * _span(x) * (u + 1))


DEGRADATIONS: dict[str, Callable[[Array, np.random.Generator], Array]] = {
    "blur": lambda x, _: ndimage.gaussian_filter(x, 2.5),
    "noise": lambda x, rng: x + _span(x) * rng.normal(0.6, 0.2, x.shape),
    "shade": _shaded,
    "hot": lambda x, rng: np.where(rng.random(x.shape) < 1 / 2000, 65_535, x),
}


def degraded(cases: list[Case], kind: str) -> Iterator[Case]:
    """Spoil each image in one of the ways of `DEGRADATIONS`."""
    rng = np.random.default_rng(0)
    for case in cases:
        spoiled = DEGRADATIONS[kind](gs.grey(case.image).astype(float), rng)
        yield replace(case, image=spoiled.round().clip(0, 65_535).astype(np.uint16))


def large_objects() -> Iterator[Case]:
    """Generate plain objects as wide as a third of the frame; every other image is inverted."""
    rng = np.random.default_rng(0)
    for index in range(12):
        field = ndimage.gaussian_filter(rng.normal(size=(512, 512)), 50)
        truth = field > np.quantile(field, 0.72)
        image = rng.normal(70 + 90 * ndimage.gaussian_filter(truth * 1.0, 1.5), 6)
        dark = index % 2 == 1
        yield Case((255 - image if dark else image).round().astype(np.uint8), truth, dark=dark)
