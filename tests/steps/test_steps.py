import dask.array as da
import numpy as np
import pytest
from scipy import ndimage

import geoseg_rs as gs
from scenes import dice, discs, lighting, photographed, with_hot_pixels

TRUTH = discs() > 0
IMAGE = photographed(TRUTH)
SPOILED = with_hot_pixels(photographed(TRUTH, noise=20, light=lighting("ramp")))
each_step = pytest.mark.parametrize("step", [gs.remove_hot_pixels, gs.denoise, gs.flatten])


def test_only_hot_and_dead_pixels_change():
    spoiled = IMAGE.copy()
    bad = ([0, 5, 50, 50, 90, 191], [0, 9, 70, 71, 30, 100])
    spoiled[bad] = [9000, 65_535, 5000, 7000, 0, 4000]
    cleaned = gs.remove_hot_pixels(spoiled).pixels
    assert cleaned.dtype == np.uint16
    np.testing.assert_array_equal(np.nonzero(cleaned != spoiled), bad)
    assert np.abs(cleaned - IMAGE.astype(int)).max() < 40


def test_lines_corners_and_blurred_spots_stay():
    image = np.zeros((3, 40, 40))
    image[0, 5, 3:20] = image[0, 30:34, 30:34] = image[0, range(10, 20), range(10, 20)] = 100
    image[:, 25, 5] = 100
    image[2] += 100 * np.exp(-((np.indices((40, 40)) - 15) ** 2).sum(axis=0) / 2)
    np.testing.assert_array_equal(gs.remove_hot_pixels(image).pixels, image)


def test_a_given_sigma_is_a_gaussian_that_follows_the_spacing():
    volume = np.random.default_rng(0).integers(1000, 2000, (16, 30, 30))
    smooth = gs.denoise(gs.Image(volume, "ZYX", {"Z": 2, "Y": 1, "X": 1}), 2).pixels
    expected, inner = ndimage.gaussian_filter(volume * 1.0, (1, 2, 2), truncate=3), np.s_[6:-6]
    np.testing.assert_allclose(smooth[inner, inner, inner], expected[inner, inner, inner], 1e-6)


def test_denoising_rescues_a_threshold():
    noisy = photographed(TRUTH, noise=50)
    assert dice(gs.segment(noisy, "otsu"), TRUTH) < 0.5
    assert dice(gs.segment(gs.denoise(noisy), "otsu"), TRUTH) > 0.85


@pytest.mark.parametrize("light", ["ramp", "vignette", "spotlight"])
@pytest.mark.parametrize(("sign", "foreground"), [(1, "bright"), (-1, "dark")])
def test_flattening_keeps_contrast_polarity_and_brightness(light, sign, foreground):
    image = photographed(sign * TRUTH, light=lighting(light))
    flat = gs.flatten(image).pixels
    assert dice(gs.segment(flat, "otsu", foreground=foreground), TRUTH) > 0.97
    assert np.median(flat[TRUTH]) - np.median(flat[~TRUTH]) == pytest.approx(100 * sign, abs=8)
    assert np.median(flat) == pytest.approx(np.median(image), abs=3)


def test_a_given_radius_levels_what_is_wider():
    image = np.zeros((100, 100))
    image[10:50, 10:50] = image[70:74, 70:74] = 50
    flat = gs.flatten(image, 6, "bright").pixels
    assert (flat[30, 30], flat[72, 72]) == pytest.approx((0, 50), abs=1)


@each_step
def test_excluded_pixels_touch_nothing_and_stay_excluded(step):
    mask = discs(radius=70, count=3, seed=5) > 0
    found, other = step(SPOILED, mask=mask), step(np.where(mask, SPOILED, 7), mask=mask)
    np.testing.assert_array_equal(found.pixels[mask], other.pixels[mask])
    np.testing.assert_array_equal(gs.segment(found, "otsu").valid, mask)


@each_step
@pytest.mark.parametrize("dtype", [np.int32, np.float32, np.float64])
def test_the_dtype_does_not_matter(step, dtype):
    np.testing.assert_array_equal(step(SPOILED.astype(dtype)).pixels, step(SPOILED).pixels)


@each_step
def test_a_large_offset_loses_no_detail(step):
    found = step(IMAGE.astype(np.int64) + 2**40).pixels - 2**40
    np.testing.assert_allclose(found, step(IMAGE).pixels, atol=0.01)


@each_step
def test_chunks_give_the_same_bits(step, monkeypatch):
    monkeypatch.setattr("geoseg_rs.chunked.grid.BLOCK_PIXELS", 1)
    lazy = step(da.from_array(SPOILED, (50, 77))).pixels
    assert isinstance(lazy, da.Array)
    np.testing.assert_array_equal(lazy, step(SPOILED).pixels)


@each_step
def test_each_plane_of_a_stack_is_done_by_itself(step):
    found = step(np.stack([SPOILED, np.full(IMAGE.shape, np.nan), IMAGE]), axes="TYX").pixels
    np.testing.assert_array_equal(found[2], step(IMAGE).pixels)
    assert np.isnan(found[1]).all()


@each_step
@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (30, 30), (2, 2, 2)])
def test_one_grey_level_stays(step, shape):
    np.testing.assert_array_equal(step(np.full(shape, 7)).pixels, np.full(shape, 7))


@each_step
def test_bad_input_is_named(step):
    with pytest.raises(
        gs.SettingError, match=r"(tolerance|sigma|radius) must be a number .* not -1"
    ):
        step(IMAGE, -1)
    with pytest.raises(ValueError, match="no valid pixel"):
        step(np.full((4, 4), np.nan))
