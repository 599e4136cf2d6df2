import numpy as np
import pytest
from scipy import ndimage

import geoseg_rs as gs


def blobs(shape):
    field = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=shape), 2)
    return ndimage.label(field > field.std(), np.ones((3,) * len(shape)))[0], field


@pytest.mark.parametrize("spacing", [(1, 1), (0.5, 0.2), (0.3, 0.1, 0.1)])
def test_agrees_with_scikit_image(spacing):
    peer = pytest.importorskip("skimage.measure")
    labels, field = blobs((40,) * len(spacing))
    labels = gs.drop_small(labels, 30)
    names = {
        "label": "label",
        "area": "area",
        "diameter": "equivalent_diameter_area",
        "major_axis": "axis_major_length",
        "minor_axis": "axis_minor_length",
        "mean_intensity": "intensity_mean",
        "min_intensity": "intensity_min",
        "max_intensity": "intensity_max",
    }
    if spacing == (1, 1):
        names |= {"perimeter": "perimeter_crofton", "eccentricity": "eccentricity"}
    table = gs.measure(labels, field, spacing=spacing)
    regions = peer.regionprops(labels, field, spacing=spacing)
    for ours, theirs in names.items():
        assert np.allclose(table[ours], [getattr(one, theirs) for one in regions], atol=1e-6), ours
    assert np.allclose(table["centroid_x"], [one.centroid[-1] for one in regions])
    assert np.allclose(table["centroid_y"], [one.centroid[-2] for one in regions])


@pytest.mark.parametrize("steps", [(0.1, 0.1), (0.25, 0.1)])
def test_a_disc_in_physical_units(steps):
    y, x = np.indices((200, 200)) * np.reshape(steps, (2, 1, 1))
    image = gs.Image(
        9 * (np.hypot(y - 8, x - 9) < 5), "YX", dict(zip("YX", steps, strict=True)), "µm"
    )
    for table in (gs.measure(gs.segment(image, "otsu")), gs.measure(image.pixels, image)):
        assert table["unit"].tolist() == ["µm"]
        expected = {"area": 25 * np.pi, "perimeter": 10 * np.pi, "circularity": 1, "centroid_x": 9}
        for name, value in expected.items():
            assert table[name] == pytest.approx([value], rel=0.02)


def test_a_crop_keeps_the_whole_images_coordinates():
    image = np.zeros((20, 20))
    image[8:11, 12:15] = image[5:7, 8:10] = 7
    table = gs.measure(gs.segment(image, "otsu", crop=np.s_[5:, 5:]))
    assert table["centroid_x"].tolist() == [8.5, 13]
    assert table["cut_off"].tolist() == [True, False]
    assert table["mean_intensity"].tolist() == [7, 7]


def test_excluded_pixels_are_not_measured():
    labels, image = np.array([[4, 4, 4, 9]]), np.array([[1, 3, 100, np.nan]])
    table = gs.measure(labels, image, mask=np.array([[1, 1, 0, 1]]))
    assert (table["label"].tolist(), table["pixels"].tolist()) == ([4, 9], [2, 1])
    assert np.array_equal(table["mean_intensity"], [2, np.nan], equal_nan=True)


def test_colour_becomes_grey():
    image = np.array([[[255, 0, 0], [0, 0, 0], [0, 255, 0]]], np.uint8)
    assert gs.measure(np.array([[1, 0, 1]]), image)["mean_intensity"].tolist() == [76, 150]


@pytest.mark.parametrize("shape", [(5, 5), (5, 5, 5)])
def test_no_objects_give_empty_columns(shape):
    empty, full = (gs.measure(np.full(shape, value), np.ones(shape)) for value in (0, 1))
    assert empty.keys() == full.keys()
    assert {len(column) for column in empty.values()} == {0}
