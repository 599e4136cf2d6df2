"""A drawn scene with known truth, to try methods on."""

from numbers import Integral
from typing import NamedTuple

import numpy as np

from geoseg_rs.arrays import Array

_PIXELS_PER_OBJECT = 3600
_REACH = 26
"""No object reaches further from its centre."""


class Scene(NamedTuple):
    """A uint8 image, and True where its objects are."""

    image: Array
    truth: Array


def sample_scene(shape: tuple[int, int] = (384, 512), seed: int = 0) -> Scene:
    """Draw bright, textured objects of unequal contrast, under uneven light and noise.

    Parameters
    ----------
    shape : (int, int), optional
        Height and width, each from 64 to 8192.
    seed : int, optional
        The same seed gives the same scene.

    Returns
    -------
    image : ndarray of uint8
    truth : ndarray of bool

    Examples
    --------
    >>> image, truth = gs.sample_scene()
    >>> image.shape, gs.metrics.dice(gs.segment(image), truth) > 0.9
    ((384, 512), True)
    """
    if np.shape(shape) != (2,) or not all(
        isinstance(n, Integral) and 64 <= n <= 8192 for n in shape
    ):
        raise ValueError(f"shape must be a height and a width from 64 to 8192, not {shape!r}")
    random = np.random.default_rng(seed)
    objects, truth = np.zeros(shape), np.zeros(shape, bool)
    for _ in range(max(shape[0] * shape[1] // _PIXELS_PER_OBJECT, 1)):
        corner = [random.integers(length - 2 * _REACH) for length in shape]
        box = tuple(slice(start, start + 2 * _REACH + 1) for start in corner)
        depth = _depth_inside_blob(random)
        if not truth[box][depth > -3].any():
            truth[box] |= depth > 0
            objects[box] += random.uniform(45, 110) * (1 + np.tanh(depth / 1.2)) / 2
    down, across = np.ix_(*(np.linspace(-1, 1, length) for length in shape))
    light = 62 + 26 * across - 10 * down - 12 * (across**2 + down**2)
    image = light + objects * random.normal(1, 0.07, shape) + random.normal(0, 6, shape)
    return Scene(image.round().clip(0, 255).astype(np.uint8), truth)


def _depth_inside_blob(random: np.random.Generator) -> Array:
    """Return about how far each pixel of a square lies inside a rounded outline."""
    y, x = np.ogrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1]
    angle, turns = np.arctan2(y, x), random.uniform(0, 2 * np.pi, 2)
    wobble = 0.16 * np.cos(2 * angle + turns[0]) + 0.05 * np.cos(3 * angle + turns[1])
    return np.asarray(random.uniform(9, 18) * (1 + wobble) - np.hypot(y, x))
