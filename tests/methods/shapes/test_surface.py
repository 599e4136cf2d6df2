import math

import numpy as np
import pytest

import geoseg_rs as gs
from geoseg_rs.methods.shapes.surface import Surface, level_step


def whole(heights, steps=None):
    heights = np.asarray(heights, np.float32)
    return Surface(heights, np.isfinite(heights), steps or (1.0,) * heights.ndim)


@pytest.mark.parametrize("steps", [(1.0, 1.0), (2.0, 1.0), (1.0, 1.0, 1.0), (3.0, 1.0, 1.5)])
@pytest.mark.parametrize("seed", range(5))
def test_curvatures_of_a_quadratic_are_its_eigenvalues(steps, seed):
    n = len(steps)
    half = np.random.default_rng(seed).normal(size=(n, n))
    matrix = half + half.T
    at = (np.moveaxis(np.indices((5,) * n), 0, -1) - 2) * steps
    found = whole(-np.einsum("...i,ij,...j", at, matrix, at) / 2, steps).curvatures()
    inner = found[(slice(None), *[slice(1, -1)] * n)].reshape(n, -1).T
    assert np.allclose(inner, np.linalg.eigvalsh(matrix), atol=1e-3)


def test_slices_that_stand_alone_bend_as_flat_images():
    stack = np.random.default_rng(0).normal(size=(3, 6, 7))
    found = whole(stack, (math.inf, 1.0, 1.0)).curvatures()
    assert np.array_equal(found[:, 1], whole(stack[1]).curvatures())


def test_a_gap_bends_nothing():
    heights = np.full((4, 4, 4), 5.0)
    heights[1, 2, 1] = np.nan
    assert not whole(heights).curvatures().any()


def test_opening_cuts_a_peak_but_not_the_top_of_a_slope():
    slope = np.tile(np.arange(12.0), (9, 1))
    peaked = slope.copy()
    peaked[4, 4] = 50
    assert np.array_equal(whole(peaked).opened(2).heights, slope)


def test_binning_and_interpolating_keep_a_slope():
    fine = whole(np.add.outer(np.arange(12), 2 * np.arange(15)))
    back = fine.binned(3).on_grid_of(fine)
    assert np.allclose(back[1:-1, 1:-1], fine.heights[1:-1, 1:-1], atol=1e-4)


def test_noise_is_measured_on_a_slope():
    heights = np.random.default_rng(0).normal(0, 3, (200, 200)) + 10 * np.arange(200)
    assert whole(heights).noise() == pytest.approx(3, rel=0.05)


@pytest.mark.parametrize(
    ("values", "step"), [(range(0, 4096, 16), 16), ([17, 18, 19], 1), ([0, 80], 10)]
)
def test_level_step(values, step):
    assert level_step(gs.Plane(np.array([values]))) == step
