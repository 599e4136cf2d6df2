"""The inputs. Each is made, and converted for the peers, outside the timings."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import dask.array
import numpy as np
import SimpleITK as sitk
import skimage.data

WHITE = {"uint8": 255, "uint16": 65_535, "float32": 1.0}


@dataclass(frozen=True)
class Input:
    side: int = 4096
    ndim: int = 2
    dtype: str = "uint8"
    content: str = "photograph"
    masked: bool = False
    white: int | None = None

    def __str__(self):
        words = [f"{self.side}{'²³'[self.ndim - 2]}", self.dtype]
        words += [self.content] * (self.content != "photograph") + ["masked"] * self.masked
        return " ".join(words)

    @property
    def pixels(self):
        return self.side**self.ndim

    def at_most(self, pixels):
        return replace(self, side=min(self.side, round(pixels ** (1 / self.ndim))))


class Scene:
    def __init__(self, given):
        self.input, self.shape = given, (given.side,) * given.ndim
        self.white = given.white or WHITE[given.dtype]
        self.grid = np.ogrid[tuple(slice(-1, 1, side * 1j) for side in self.shape)]
        self.mask = sum(axis**2 for axis in self.grid) < 1 if given.masked else None

    def inside(self, array):
        return array if self.mask is None else array[self.mask]

    @cached_property
    def image(self):
        random = np.random.default_rng(0)
        if self.input.content == "noise":
            light = random.random(self.shape, np.float32)
        elif self.input.content == "flat":
            bands = np.array([0.1, 0.2, 0.7, 0.8])[(self.grid[0] * 1.999 + 2).astype(int)]
            light = np.broadcast_to(bands, self.shape)
        else:
            light = random.standard_normal(self.shape, np.float32) * 0.02
            light += self._tiled(skimage.data.camera() / np.float32(255 / 0.9) + 0.05)
        return np.ascontiguousarray(light.clip(0, 1) * self.white, self.input.dtype)

    def _tiled(self, picture):
        """Mirror a picture to fill the shape. In a volume it drifts from plane to plane."""
        side = self.input.side
        picture = picture[::2, ::2] if side < len(picture) else picture
        wide = np.pad(picture, [(0, side), (0, side)], "symmetric")
        if self.input.ndim == 2:
            return wide[:side, :side]
        return np.stack([wide[:side, z : z + side] for z in range(side)])

    @cached_property
    def colour(self):
        picture = skimage.data.astronaut() / np.float32(255)
        light = np.stack([self._tiled(picture[..., channel]) for channel in range(3)], -1)
        return (light * self.white).astype(self.input.dtype)

    @cached_property
    def chunked(self):
        return dask.array.from_array(self.image, 2048, name=False)

    @cached_property
    def itk(self):
        """The image, and the mask if there is one."""
        masks = [] if self.mask is None else [self.mask * np.uint8(255)]
        return [sitk.GetImageFromArray(array) for array in (self.image, *masks)]

    @cached_property
    def seed(self):
        """A bright pixel on the middle row."""
        row = tuple(side // 2 for side in self.shape[:-1])
        margin = self.input.side // 8
        return (
            *row,
            margin + int(abs(self.image[row][margin:-margin] - 0.75 * self.white).argmin()),
        )

    @cached_property
    def markers(self):
        markers = np.zeros(self.shape, np.uint32)
        markers.flat[np.random.default_rng(0).integers(0, markers.size, 256)] = range(1, 257)
        return markers

    @cached_property
    def greys(self):
        return _with_shifted(self.image)

    @cached_property
    def regions(self):
        """Two partitions: up to 256 wavy cells, or the grey levels if this is no photograph."""
        if self.input.content != "photograph":
            return self.greys
        across = math.floor(256 ** (1 / self.input.ndim))
        labels = 0
        for axis, other in zip(self.grid, self.grid[1:] + self.grid[:1], strict=True):
            place = (axis + 1) * across / 2 + 0.3 * np.sin(20 * other)
            labels = labels * across + place.clip(0, across - 1).astype(np.uint8)
        return _with_shifted(labels.astype(self.input.dtype))

    @cached_property
    def foregrounds(self):
        return tuple(labels.astype(np.uint8) % 3 == 0 for labels in self.regions)


def _with_shifted(array):
    return array, np.roll(array, 5, range(array.ndim))


scene_of = lru_cache(maxsize=4)(Scene)
