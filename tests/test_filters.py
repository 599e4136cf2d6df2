import numpy as np
import pytest
from scipy import ndimage

import geoseg_rs as gs
from geoseg_rs import _core, filters

SHAPES = [(1, 1), (1, 90), (70, 1), (5, 7), (83, 150), (9, 21, 70)]


def speckled(shape, excluded=0.2):
    rng = np.random.default_rng(0)
    values = rng.normal(100, 30, shape).astype(np.float32)
    values[rng.random(shape) < excluded] = np.nan
    return values


def literal_gaussian(values, sigmas):
    valid, out = ~np.isnan(values), values.astype(float)
    for axis in [-2, -1, 0][: values.ndim]:
        total, weight = (
            ndimage.gaussian_filter1d(part, sigmas[axis], axis, mode="constant", truncate=3)
            for part in (np.where(valid, out, 0), valid * 1.0)
        )
        out = total / np.where(valid, weight, np.nan)
    return out


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("excluded", [0, 0.2])
@pytest.mark.parametrize("sigma", [0.6, 4])
def test_gaussian_is_the_weighted_mean_of_valid_pixels(shape, excluded, sigma):
    values, spacing = speckled(shape, excluded), (3, 1, 1)[-len(shape) :]
    found = filters.gaussian(gs.Plane(values, None, spacing), sigma)
    expected = literal_gaussian(values, [sigma / step for step in spacing])
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_wide_gaussian_is_close_to_the_direct_one():
    values = speckled((400, 400), 0)
    found = filters.gaussian(gs.Plane(values), 25)
    inner = np.s_[100:300, 100:300]
    np.testing.assert_allclose(found[inner], literal_gaussian(values, [25, 25])[inner], atol=0.02)


def test_a_plateau_stays_exact():
    values = np.where(np.isnan(speckled((40, 90))), np.nan, np.float32(0.7))
    np.testing.assert_array_equal(filters.gaussian(gs.Plane(values), 9), values)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("radius", [0, 1, 2, 13, 200])
def test_extremes_match_scipy(shape, radius):
    values = speckled(shape)
    valid = ~np.isnan(values)
    least = ndimage.minimum_filter(np.where(valid, values, np.inf), 2 * radius + 1, mode="nearest")
    expected = np.where(valid, least, np.nan)
    np.testing.assert_array_equal(filters.minimum(gs.Plane(values), radius), expected)
    np.testing.assert_array_equal(filters.maximum(gs.Plane(-values), radius), -expected)


def test_opening_matches_scipy_and_follows_the_spacing():
    values = speckled((12, 30, 40), 0)
    found = filters.opening(gs.Plane(values, None, (2, 1, 1)), 4)
    np.testing.assert_array_equal(found, ndimage.grey_opening(values, (5, 9, 9), mode="nearest"))


@pytest.mark.parametrize("size", [(1, 1, 1), (2, 2, 2), (1, 3, 3), (2, 5, 8)])
def test_a_coarse_grid_reproduces_a_slope(size):
    z, y, x = np.indices((12, 45, 80), dtype=np.float32)
    slope = 3 * z - y + x / 2
    grid = filters.shrink(gs.Plane(slope), size, anchor=(1, 2, 3))
    filters.subtract(grid, slope)
    assert np.abs(slope[3:-3, 8:-8, 12:-12]).max() < 1e-4


def test_cells_average_only_valid_pixels():
    plane = gs.Plane(np.array([[1, 3, 9, 9, 5]]), np.array([[1, 1, 0, 0, 1]], np.uint8))
    grid = filters.shrink(plane, (1, 2))
    np.testing.assert_array_equal(grid.values, [[2, np.nan, 5]])
    assert filters.above(filters.Floats(plane, less=grid)).tolist() == [[0, 1, 0, 0, 0]]


@pytest.mark.parametrize("sigma", [1.5, 10])
def test_a_block_gives_the_bits_of_the_whole(sigma):
    values = speckled((200, 300), 0.001)
    reach, _ = filters.gaussian_reach(sigma, (1, 1))
    part = filters.gaussian(gs.Plane(values[13:, 37:]), sigma)[reach:, reach:]
    whole = filters.gaussian(gs.Plane(values), sigma)
    np.testing.assert_array_equal(part, whole[13 + reach :, 37 + reach :])


def test_every_cpu_level_gives_the_same_bits():
    plane, results = gs.Plane(speckled((60, 200), 0.01)), []
    for level in reversed(_core.cpu_levels()):
        _core.use_cpu_level(level)
        smooth = filters.gaussian(plane, 2)
        filters.subtract(filters.shrink(plane, (3, 3)), smooth)
        results.append(filters.opening(gs.Plane(smooth), 3))
    for result in results:
        np.testing.assert_array_equal(result, results[0])
