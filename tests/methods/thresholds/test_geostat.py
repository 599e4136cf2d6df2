from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import geoseg_rs as gs
import literal
from geoseg_rs import _core

ESTIMATORS = ["pooled", "per_lag", "image"]
# otsu, kmeans and fcm, then each estimator at 1 and at 3 lags; found by brute force.
KERWIN = {
    "cameraman.tif": [88, 88, 89, 115, 115, 115, 115, 122, 121],
    "rice.tif": [125, 125, 126, 125, 125, 125, 127, 111, 114],
    "helicopter.png": [135, 135, 135, 72, 74, 72, 74, 121, 121],
}


@st.composite
def masked_images(draw):
    shape = [*draw(st.lists(st.integers(1, 6), min_size=1, max_size=2)), draw(st.integers(5, 40))]
    dtype, low, span = draw(
        st.sampled_from(
            [
                ("u1", 0, 256),
                ("u1", 9, 3),
                ("i1", -128, 256),
                ("u2", 0, 65_536),
                ("i2", -2000, 4096),
                ("i8", 2**62, 300),
                ("u8", 2**64 - 200, 200),
                ("f4", -50, 1000),
                ("f2", 0, 20),
            ]
        )
    )
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    palette = [low, low + span - 1, *(low + int(n) for n in random.integers(0, span, 8))]
    image = random.choice(np.array(palette, dtype), shape)
    valid = random.random(shape) < draw(st.sampled_from([1, 0.8, 0.3]))
    assume(len(np.unique(image[valid])) > 1)
    return image, valid


@pytest.mark.parametrize("name", KERWIN)
def test_the_thesis_images(data, name):
    image = gs.read(data / "kerwin" / name)
    found = [gs.threshold(image, method) for method in ("otsu", "kmeans", "fcm")]
    found += [
        gs.threshold(image, "geostat", lags=n, estimator=e) for e in ESTIMATORS for n in (1, 3)
    ]
    assert found == KERWIN[name]


@settings(max_examples=150)
@given(
    masked_images(),
    st.lists(st.integers(1, 9), min_size=1, max_size=4, unique=True),
    st.sampled_from(ESTIMATORS),
)
def test_equals_the_definition(masked, lags, estimator):
    image, valid = masked
    expected = literal.geostat_curve(image, valid, lags, estimator)
    seg = gs.segment(image, "geostat", mask=valid, lags=lags, estimator=estimator)
    assert seg.thresholds == (min(expected, key=expected.get),)
    curve = seg.details["objective"][[int(t - min(expected)) for t in expected]]
    np.testing.assert_allclose(curve, [float(v) for v in expected.values()], rtol=1e-12)


@given(masked_images())
def test_hybrid_equals_the_definition(masked):
    image, valid = masked
    values = image[valid]
    within = literal.geostat_curve(image, valid, [1, 2], "pooled")

    def rank(t):
        between = literal.within_class_squares(values, [])
        between -= literal.within_class_squares(values, np.array([t], values.dtype))
        return (1, between) if within[t] == 0 else (0, Fraction(between, within[t]))

    assert gs.threshold(image, "hybrid", mask=valid, lags=2) == max(within, key=rank)


@pytest.mark.parametrize("level", _core.cpu_levels())
@pytest.mark.parametrize(("dtype", "lags"), [("u1", 3), ("u2", 3), ("u1", 40), ("u2", [2, 1100])])
@pytest.mark.parametrize("share", [0.95, 1])
def test_large_images_on_every_cpu_level_and_thread_count(level, dtype, lags, share):
    random = np.random.default_rng(0)
    # Mostly the two extremes, which fill the kernel's narrow sums soonest.
    image = random.choice(np.array([0, 0, 1, np.iinfo(dtype).max], dtype), (130, 2500))
    valid = random.random(image.shape) < share
    listed = range(1, lags + 1) if isinstance(lags, int) else lags
    size = int(image.max()) + 1
    pairs, squares = np.zeros((2, size)), np.zeros((2, size))
    for x, ok in ((image.astype(int), valid), (image.T.astype(int), valid.T)):
        for lag in listed:
            a, b = (ends[ok[lag:] & ok[:-lag]] for ends in (x[lag:], x[:-lag]))
            for side, at in enumerate((np.maximum(a, b), np.minimum(a, b))):
                pairs[side] += np.bincount(at, minlength=size)
                squares[side] += np.bincount(at, (a - b) ** 2, minlength=size)
    _core.use_cpu_level(level)
    try:
        found = [gs.pair_sums(image, lags, mask=valid, threads=n) for n in (1, 2, 5)]
    finally:
        _core.use_cpu_level(_core.cpu_levels()[0])
    for sums in found:
        np.testing.assert_array_equal(sums.counts, np.bincount(image[valid]))
        np.testing.assert_array_equal(sums.pairs[0], pairs)
        np.testing.assert_array_equal(sums.squares[0], squares)


@pytest.mark.parametrize("lags", [0, -1, 10**9, [], [0, 1], 1.5, "many"])
def test_bad_lags_are_refused(lags):
    with pytest.raises(gs.SettingError, match="lags"):
        gs.threshold(np.eye(4), "geostat", lags=lags)
