"""The method under test, and the pictures that it is tried on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from geoseg_rs.arrays import Array
from geoseg_rs.pipeline.segment import segment
from geoseg_rs.registry.method import GlobalMethod, ImageMethod, Method
from geoseg_rs.segmentation import Segmentation


@dataclass
class Subject:
    """A method with the settings that it is tested with."""

    method: Method
    settings: dict[str, Any]

    def __call__(self, image: Any, **arguments: Any) -> Segmentation:
        """Segment an image."""
        return segment(image, self.method, **self.settings, **arguments)

    @property
    def is_global(self) -> bool:
        """Whether the method has thresholds."""
        return isinstance(self.method, GlobalMethod) and not self.settings.get("vector")

    @property
    def is_automatic(self) -> bool:
        """Whether the method looks at the image, as all but a given threshold do."""
        return not isinstance(self.method, GlobalMethod) or self.method.summary is not None

    @property
    def partitions(self) -> bool:
        """Whether the labels are regions."""
        return isinstance(self.method, ImageMethod) and self.method.partitions

    def same(self, first: Any, second: Any, why: str) -> None:
        """Require two results or arrays to be equal."""
        np.testing.assert_array_equal(np.asarray(first), np.asarray(second), f"{self}: {why}")

    def require(self, holds: Any, why: str) -> None:
        """Require something to be true."""
        if not holds:
            raise AssertionError(f"{self}: {why}")

    def refuses(self, call: Callable[[], object], naming: str) -> None:
        """Require a ``ValueError`` whose message holds a word."""
        try:
            call()
        except ValueError as error:
            self.require(naming in str(error), f"the error must name {naming!r}: {error}")
        else:
            self.require(False, f"there must be an error that names {naming!r}")

    def __str__(self) -> str:
        return self.method.name


def picture(shape: tuple[int, ...] = (60, 72), seed: int = 0) -> Array:
    """Return bright blobs, a dark line and a speck on a noisy ground: uint8, from 1 to 120."""
    random = np.random.default_rng(seed)
    grid = np.indices(shape)
    blobs = np.cos(grid[-2] / 4.5) + np.cos(grid[-1] / 5.5) + 0.2 * np.cos(grid[0] / 2) > 0.8
    values = 36 + 55 * blobs + random.normal(0, 4, shape)
    values[..., shape[-2] // 4 : shape[-2] // 4 + 2, :] -= 16
    values[..., 42:44, 17:19] += 60
    return np.asarray(values.round().clip(1, 120), np.uint8)


def region(shape: tuple[int, ...] = (60, 72)) -> Array:
    """Return a mask with a slanting edge and small holes."""
    y, x = np.indices(shape)[-2:]
    return np.asarray((x + y // 2 > shape[-1] // 4) & ((7 * x + 13 * y) % 41 > 0))
