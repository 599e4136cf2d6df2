import numpy as np
import pytest
import skimage.data
from scipy import ndimage

import geoseg_rs as gs


@pytest.mark.parametrize("steepness", [0, 2.1, 4.1])
def test_it_is_otsu_on_the_steep_pixels(steepness):
    image = skimage.data.coins()
    slopes = np.hypot(*(ndimage.sobel(image * 1.0, axis, mode="nearest") for axis in (0, 1)))
    steep = image[slopes > steepness * np.median(slopes)]
    seg = gs.segment(image, "edge_otsu", steepness=steepness)
    assert seg.details["edge_pixels"] == pytest.approx(len(steep), rel=2e-3)
    assert seg.thresholds == (gs.threshold(steep, "otsu"),)


@pytest.mark.parametrize("seed", range(3))
def test_a_small_object_is_found_where_otsu_splits_the_noise(seed):
    truth = np.hypot(*np.indices((400, 400)) - 150) < 5
    image = 60 + 100 * truth + np.random.default_rng(seed).normal(0, 8, truth.shape)
    assert gs.segment(image, "otsu").foreground.mean() > 0.3
    np.testing.assert_array_equal(gs.segment(image, "edge_otsu").foreground, truth)


def test_with_no_edges_it_is_otsu():
    ramp = np.arange(50) * np.ones((9, 1))
    seg = gs.segment(ramp, "edge_otsu")
    assert seg.thresholds == (24,)
    assert "no edges" in seg.details["status"]


def test_planes_share_a_threshold():
    image = skimage.data.coins()
    shared = gs.threshold(np.stack([image, image]), "edge_otsu", axes="TYX", shared=True)
    assert shared == gs.threshold(image, "edge_otsu")


def test_a_histogram_is_refused():
    with pytest.raises(gs.SettingError, match="needs an image"):
        gs.threshold(gs.histogram(np.array([[1, 2, 3]])), "edge_otsu")
