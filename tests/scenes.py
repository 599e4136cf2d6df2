"""Small generated pictures with known truth."""

import numpy as np
from scipy import ndimage


def discs(shape=(192, 256), radius=8, count=25, spacing=None, seed=0):
    """Number discs, or balls, of about one radius; a later one covers an earlier one."""
    rng, grid = np.random.default_rng(seed), np.indices(shape)
    labels = np.zeros(shape, int)
    for label in range(1, count + 1):
        offsets = zip(grid, rng.uniform(0, shape), spacing or [1] * len(shape), strict=True)
        squared = sum(((along - centre) * step) ** 2 for along, centre, step in offsets)
        labels[squared < (radius * rng.uniform(0.8, 1.2)) ** 2] = label
    return labels


def photographed(objects, noise=3, blur=0.8, light=0, seed=1):
    """Objects of contrast 100 on a background of 300, in whole numbers."""
    clean = 300 + light + 100 * ndimage.gaussian_filter(objects * 1.0, blur)
    return np.round(np.random.default_rng(seed).normal(clean, noise)).astype(np.uint16)


def lighting(kind, shape=(192, 256)):
    v, u = np.meshgrid(*(np.linspace(-1, 1, length) for length in shape), indexing="ij")
    return {
        "even": 0 * u,
        "ramp": 120 * u + 40 * v,
        "vignette": -90 * (u**2 + v**2),
        "spotlight": 200 * np.exp(-2 * ((u - 0.2) ** 2 + v**2)),
        "waves": 50 * np.sin(3 * u) * np.cos(2 * v),
    }[kind]


def with_hot_pixels(image, share=0.002):
    hot = np.random.default_rng(2).random(image.shape) < share
    return np.where(hot, 65_535, image).astype(np.uint16)


def dice(found, truth):
    found, truth = np.asarray(found) > 0, truth > 0
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())
