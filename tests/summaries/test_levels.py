import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import geoseg_rs as gs

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("dtype", "levels"), [("u1", 256), ("i4", 200), ("u2", 65_536), ("f4", 65_536)]
)
@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("order", "CF")
def test_a_large_histogram_equals_bincount(dtype, levels, masked, order):
    image = RANDOM.integers(0, levels, (301, 4099))
    image[:100] = 7
    valid = RANDOM.random(image.shape) < 0.7 if masked else None
    found = gs.histogram(image.astype(dtype, order), mask=valid)
    np.testing.assert_array_equal(found.counts, np.bincount(image[valid].ravel()))


def test_sums_outgrow_64_bits():
    image = RANDOM.choice(np.array([0, 900, 40_000, 65_535], np.uint16), (40, 40))
    sums = once = gs.pair_sums(image)
    for _ in range(23):
        sums = sums + sums
    assert sums.counts.sum() > 10**10
    assert sums.squares.max() > 2**64
    np.testing.assert_array_equal(sums.squares, once.squares * 2**23)
    assert gs.threshold(sums, "geostat") == gs.threshold(image, "geostat")


def test_summaries_merge_across_dtypes_and_survive_pickling():
    first, second = RANDOM.integers(-9, 50, (2, 12, 12))
    second += 100
    merged = gs.pair_sums(first.astype("i1")) + gs.pair_sums(second.astype("f8"))
    merged = pickle.loads(pickle.dumps(merged))
    stack = np.stack([first, second])
    assert gs.threshold(merged, "hybrid") == gs.threshold(stack, "hybrid", axes="TYX", shared=True)


def test_only_like_summaries_merge():
    first, second = RANDOM.random((2, 5, 5))
    with pytest.raises(ValueError, match="same bins"):
        gs.histogram(first) + gs.histogram(second)
    with pytest.raises(ValueError, match="same lags"):
        gs.pair_sums(np.eye(5), 1) + gs.pair_sums(np.eye(5), 2)
    bins = gs.Bins(0.0, 0.01, 100)
    assert (gs.histogram(first, bins=bins) + gs.histogram(second, bins=bins)).counts.sum() == 50


@given(
    st.sampled_from(["f2", "f4", "f8", "i4", "i8", "u8"]).flatmap(lambda t: arrays(t, (3, 20))),
)
def test_a_threshold_cuts_where_the_levels_do(image):
    valid = np.isfinite(image)
    if not valid.any():
        return
    plane = gs.Plane(image)
    counts = plane.histogram().counts
    for level in np.flatnonzero(counts)[:5].tolist():
        t = plane.threshold_at(plane.bins, level)
        assert (image[valid] <= t).sum() == counts[: level + 1].sum()


@pytest.mark.parametrize("outliers", [[-9999], [-3e38, 1e9], [-9999, 3e38, 3e38]])
@pytest.mark.parametrize("method", ["otsu", "geostat", "fcm"])
def test_far_outliers_do_not_squeeze_the_rest(outliers, method):
    truth = np.add.outer(np.arange(64), np.arange(64)) > 70
    image = (0.2 + 0.6 * truth + RANDOM.normal(0, 0.03, truth.shape)).astype("f4")
    image[0, : len(outliers)] = outliers
    clipped = image.clip(image[abs(image) < 9].min(), image[abs(image) < 9].max())
    assert gs.threshold(image, method) == gs.threshold(clipped, method)


def test_a_few_pixels_on_a_flat_ground_are_the_foreground():
    image = np.full((64, 64), 0.25)
    image[3, 3] = 1e6
    assert gs.segment(image, "otsu").foreground.sum() == 1


def test_three_equal_groups_are_not_cut():
    image = np.repeat([[0, 0.1015, 1]], 10, axis=0)
    assert gs.threshold(image, "otsu") == 0.1015
