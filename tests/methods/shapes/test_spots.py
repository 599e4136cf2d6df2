import numpy as np
import pytest
from scipy import ndimage

import geoseg_rs as gs

Y, X = np.mgrid[:256, :256]


def noise(shape=(256, 256)):
    return np.random.default_rng(0).normal(size=shape)


def lattice(apart, sigma, shape=(256, 256)):
    """Gaussian spots of height 1."""
    points = np.zeros(shape)
    points[tuple(slice(apart // 2, n - apart // 2 + 1, apart) for n in shape)] = 1
    spots = ndimage.gaussian_filter(points, sigma)
    return spots / spots.max()


def found(image, **settings):
    return gs.segment(image, "spots", **settings).foreground


@pytest.mark.parametrize(("apart", "sigma"), [(250, 1.5), (12, 1.5), (30, 0.8), (60, 4)])
def test_one_spot_or_a_crowd_on_a_slope(apart, sigma):
    spots = lattice(apart, sigma)
    marked = found(20 * spots + noise() + X / 5)
    assert ndimage.label(marked)[1] == ndimage.label(spots > 1 / 3)[1]
    assert gs.metrics.dice(marked, spots > 1 / 3) > 0.8


def test_faint_and_bright_spots_get_the_same_outline():
    spots = lattice(32, 1.7)
    marked = found(spots * np.where(X < 128, 30, 3000) + noise())
    assert marked[:, :128].sum() == pytest.approx(marked[:, 128:].sum(), rel=0.1)


def test_dark_spots_mirror_bright_ones():
    image = np.round(30 * lattice(32, 1.5) + noise())
    assert np.array_equal(found(-image, foreground="dark"), found(image))


def test_a_drawing_is_found_exactly():
    dots = lattice(40, 2) > 0.5
    for image in (dots, 255 * dots):
        assert np.array_equal(found(image), dots)


def test_settings():
    image = 100 * lattice(60, 4) + noise()
    assert found(image, edge=0.7).sum() < found(image).sum() / 2
    assert not found(image, max_width=4).any()
    assert not found(image, significance=1e4).any()


def test_excluded_pixels_are_no_spots_and_hide_none():
    spots, mask = lattice(32, 1.7), np.random.default_rng(1).random(X.shape) > 0.1
    image = 30 * spots + noise()
    marked = found(np.where(mask, image, 1e6), mask=mask)
    assert gs.metrics.dice(marked, (spots > 1 / 3) & mask) > 0.85
    assert np.array_equal(marked, found(np.where(mask, image, np.nan)))


@pytest.mark.parametrize(
    "image",
    [
        noise((700, 700)),
        noise() + 200 * np.exp(-((X - 90) ** 2 + Y**2) / 1e4),
        ndimage.zoom(noise(), 2, order=1),
        ndimage.gaussian_filter(noise(), 2),
        np.round(0.3 * noise() + X / 50),
        np.random.default_rng(0).poisson(0.1, X.shape),
        noise() + 50 * (abs(X - 100 - Y / 3) < 2),
        noise() + 50 * (np.hypot(X - 128, Y - 128) < 40),
        noise((32, 48, 48)),
    ],
    ids=["noise", "lamp", "enlarged", "blurred", "few levels", "dim", "line", "disc", "volume"],
)
def test_no_spots(image):
    assert not found(image).any()


def test_spots_in_a_volume_and_in_a_thin_stack():
    flat = lattice(32, 1.5)
    for spots in (lattice(16, 1.5, (32, 48, 48)), np.stack([flat, np.roll(flat, 5)])):
        assert gs.metrics.dice(found(20 * spots + noise(spots.shape)), spots > 1 / 3) > 0.8


@pytest.mark.parametrize("shape", [(1, 2), (9, 1), (3, 5), (2, 1, 2), (9, 2, 2)])
def test_tiny_images(shape):
    assert found(noise(shape), max_width=256).shape == shape


def test_real_frames(data):
    scores = []
    for path in sorted((data / "targets/images").iterdir()):
        truth = gs.metrics.read_truth(data / "targets/truth" / path.name)
        scores.append(gs.metrics.dice(found(gs.read(path)), truth))
    assert np.mean(scores) >= 0.72
    assert not found(gs.read(data / "blank/L01_s2.tif")).any()
