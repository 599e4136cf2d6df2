import numpy as np
import pytest
from scipy import ndimage
from skimage import data, filters, measure

import geoseg_rs as gs


@pytest.mark.parametrize("operator", ["sobel", "prewitt", "roberts"])
@pytest.mark.parametrize("gap", [0, 1, 2])
@pytest.mark.parametrize("volume", [False, True])
def test_regions_are_the_areas_between_linked_and_widened_edges(operator, gap, volume):
    image = data.coins()[:150, :200]
    image = np.stack([image, image + 1, image, image]) if volume else image
    seg = gs.segment(image, "edges", operator=operator, threshold=15.01, link=0.6, gap=gap)
    slope = np.asarray(gs.gradient(image, operator))
    linked = filters.apply_hysteresis_threshold(slope, 0.6 * 15.01, 15.01)
    areas, count = ndimage.label(~ndimage.maximum_filter(linked, 2 * gap + 1))
    assert seg.labels.all() and seg.labels.max() == count > 3
    assert len(set(zip(areas[areas > 0], seg.labels[areas > 0], strict=True))) == count
    assert len(set(seg.labels[areas > 0])) == count


def test_a_gap_in_a_wall_is_closed():
    image = np.zeros((21, 21))
    image[:, 10], image[8:12, 10] = 100, 0
    assert gs.segment(image, "edges", gap=0).labels[10, [0, -1]].tolist() == [1, 1]
    assert gs.segment(image, "edges", gap=1).labels[10, [0, -1]].tolist() == [1, 2]


def test_a_part_of_the_mask_that_is_all_edge_is_a_region():
    image = np.array([[0, 0, 0, 0, np.nan, 0, 90]])
    np.testing.assert_array_equal(gs.segment(image, "edges").labels, [[1, 1, 1, 1, 0, 2, 2]])


def test_the_histogram_technique_follows_the_contours_at_the_valley():
    image = data.camera()
    seg = gs.segment(image, "edges", operator="histogram")
    assert seg.params["threshold"] == filters.threshold_minimum(image)
    expected = measure.label(1 + (image > seg.params["threshold"]), connectivity=1)
    pairs = set(zip(expected.flat, seg.labels.flat, strict=True))
    assert len(pairs) == expected.max() == seg.labels.max()
