import numpy as np
import pytest
from scipy import ndimage
from skimage import filters

import geoseg_rs as gs

OPERATORS = ["sobel", "prewitt", "roberts"]


def gradient(image, *arguments, **options):
    return np.asarray(gs.gradient(image, *arguments, **options))


@pytest.mark.parametrize("shape", [(23, 41), (1, 9), (9, 1), (5, 7, 19), (1, 6, 7), (600, 500)])
@pytest.mark.parametrize(("operator", "weight"), [("sobel", 4), ("prewitt", 3)])
def test_matches_scipy(shape, operator, weight):
    image = np.random.default_rng(0).integers(0, 4096, shape).astype(np.uint16)
    slope = getattr(ndimage, operator)
    squares = sum(slope(image.astype(float), a, mode="nearest") ** 2 for a in range(image.ndim))
    expected = np.sqrt(squares) / (2 * weight ** (image.ndim - 1))
    np.testing.assert_allclose(gradient(image, operator), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("operator", "factor"), [("sobel", 2**0.5), ("prewitt", 2**0.5), ("roberts", 1)]
)
def test_is_proportional_to_scikit_image(operator, factor):
    image = np.random.default_rng(1).random((20, 30))
    expected = getattr(filters, operator)(image)
    np.testing.assert_allclose(gradient(image, operator) * factor, expected, atol=1e-6)


@pytest.mark.parametrize("operator", OPERATORS)
def test_a_ramp_gives_its_slope_per_finest_step(operator):
    z, y, x = np.indices((5, 6, 7))
    image = gs.Image(6 * z + 3 * y + 6 * x, "ZYX", spacing={"Z": 0.3, "Y": 0.1, "X": 0.1})
    np.testing.assert_allclose(gradient(image, operator)[1:-1, 1:-1, 1:-1], 7, rtol=1e-6)


@pytest.mark.parametrize("operator", OPERATORS)
@pytest.mark.parametrize("shape", [(12, 14), (8, 9, 10)])
def test_the_edge_of_a_mask_is_like_the_frame(operator, shape):
    image = np.random.default_rng(2).random(shape)
    box, mask = (slice(2, -3),) * len(shape), np.zeros(shape, bool)
    mask[box] = True
    found = gradient(image, operator, mask=mask)
    np.testing.assert_array_equal(found[box], gradient(image[box], operator))
    assert np.isnan(found[~mask]).all()


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_missing_pixel_makes_no_edge(bad):
    image = np.full((5, 5), 0.1)
    image[2, 2] = bad
    np.testing.assert_array_equal(gradient(image), np.where(np.isfinite(image), 0, np.nan))


def test_large_integers_keep_their_differences():
    image = np.random.default_rng(3).integers(0, 9, (6, 6))
    np.testing.assert_array_equal(gradient(image + 2**62), gradient(image))


def test_an_unknown_operator_is_named():
    with pytest.raises(gs.SettingError, match=r"'sobel'.*not 'canny'"):
        gs.gradient(np.eye(3), "canny")
