import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from skimage import data, filters

import geoseg_rs as gs
import literal


@given(
    st.lists(st.integers(0, 9), min_size=2, max_size=30),
    st.sampled_from([1, 7000]),
    st.integers(2, 6),
    st.sampled_from(["otsu", "kmeans"]),
)
def test_the_optimum_is_exact_and_the_lowest(values, step, classes, method):
    values = np.array(values, np.uint16) * step
    assume(len(np.unique(values)) >= classes)
    found = gs.segment(values[None], method, classes=classes).thresholds
    assert found == literal.otsu_thresholds(values, classes)


@pytest.mark.parametrize("classes", [2, 3])
def test_separability_is_the_share_of_variance_between_classes(classes):
    image = data.coins()
    seg = gs.segment(image, "otsu", classes=classes)
    within = sum(image[seg.labels == c].var() * (seg.labels == c).mean() for c in range(classes))
    assert seg.details["separability"] == pytest.approx(1 - within / image.var())


@pytest.mark.parametrize("picture", [data.camera, data.coins, data.page, data.moon])
def test_agrees_with_scikit_image(picture):
    assert gs.threshold(picture(), "otsu") == filters.threshold_otsu(picture())


def test_eight_classes_are_at_a_local_optimum():
    values = data.camera()[::8, ::8].ravel()
    found = np.array(gs.threshold(values, "otsu", classes=8))
    best = literal.within_class_squares(values, found)
    for nudge in np.vstack([np.eye(7, dtype=int), -np.eye(7, dtype=int)]):
        assert best <= literal.within_class_squares(values, found + nudge)


@pytest.mark.parametrize(("classes", "m"), [(2, 2.0), (3, 2.0), (3, 1.6)])
def test_fcm_equals_the_iteration_over_pixels(classes, m):
    image = data.coins()[::20, ::20]
    start = np.array(gs.segment(image, "kmeans", classes=classes).details["centres"])
    seg = gs.segment(image, "fcm", classes=classes, m=m, memberships=True, foreground="dark")
    expected = literal.fcm_centres(image.ravel().astype(float), start, m)
    np.testing.assert_allclose(seg.details["centres"], expected, atol=1e-3)
    np.testing.assert_allclose(seg.details["memberships"].sum(axis=0), 1)
    np.testing.assert_array_equal(seg.details["memberships"].argmax(axis=0), seg.labels)
