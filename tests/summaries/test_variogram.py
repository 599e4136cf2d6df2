import numpy as np
import pytest

import geoseg_rs as gs
import literal


@pytest.mark.parametrize("shape", [(9, 14), (4, 5, 6)])
@pytest.mark.parametrize("kind", ["u2", "f8", "far"])
@pytest.mark.parametrize("axis", [None, "Y", "X"])
def test_equals_the_definition(shape, kind, axis):
    random = np.random.default_rng(0)
    values = random.random(shape).cumsum(axis=-1)
    image = {"u2": (values * 5000).astype("u2"), "f8": values, "far": values / 1e3 + 1e4}[kind]
    valid = random.random(shape) < 0.8
    found = gs.semivariogram(image, [1, 3], axis=axis, mask=valid)
    axes = axis and ["ZYX"[-len(shape) :].index(axis)]
    for at, lag in enumerate(found.lags):
        a, b = np.array(list(literal.pairs(image, valid, lag, axes)), float).T
        assert found.pairs[at] == len(a)
        assert found.gamma[at] == pytest.approx(np.mean((a - b) ** 2) / 2, rel=1e-9)
        assert found.covariance[at] == pytest.approx(np.cov(a, b, bias=True)[0, 1], rel=1e-9)
        assert found.correlogram[at] == pytest.approx(np.corrcoef(a, b)[0, 1], rel=1e-9)


def test_a_lag_without_pairs_is_nan():
    found = gs.semivariogram(np.eye(3), lags=4)
    assert found.pairs.tolist() == [12, 6, 0, 0]
    assert np.isnan(found.gamma[2:]).all()


def test_a_wide_image_is_the_same_on_any_threads():
    image = np.random.default_rng(1).random((70, 5000))
    one, many = (gs.semivariogram(image, 3, axis="X", threads=n).gamma for n in (1, 4))
    np.testing.assert_array_equal(one, many)
    assert one[2] == pytest.approx(np.mean((image[:, 3:] - image[:, :-3]) ** 2) / 2, rel=1e-9)
