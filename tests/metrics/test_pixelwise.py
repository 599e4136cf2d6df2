import math

import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio
from sklearn import metrics as sk

from geoseg_rs import metrics as m

PEERS = {
    "dice": sk.f1_score,
    "jaccard": sk.jaccard_score,
    "precision": sk.precision_score,
    "recall": sk.recall_score,
}


@pytest.mark.parametrize("name", PEERS)
def test_overlap_agrees_with_scikit_learn(name):
    a, b, inside = np.random.default_rng(0).integers(-1, 3, (3, 3, 4200))
    expected = PEERS[name](b[inside != 0] > 0, a[inside != 0] > 0)
    assert getattr(m, name)(a, b, mask=inside) == pytest.approx(expected)
    assert getattr(m, name)(a / 7, np.where(inside, b, np.nan)) == pytest.approx(expected)


@pytest.mark.parametrize("name", PEERS)
def test_empty_masks(name):
    score, empty, full = getattr(m, name), np.zeros((2, 2)), np.ones((2, 2))
    assert (score(empty, empty), score(empty, full), score(full, empty)) == (1, 0, 0)


@pytest.mark.parametrize("shape", [(9, 1100), (9, 11, 3)])
@pytest.mark.parametrize(("dtype", "top"), [("u1", 200), ("u2", 4000), ("f4", 1)])
def test_grey_images_agree_with_scikit_image(shape, dtype, top):
    a, b = (np.random.default_rng(0).random((2, *shape)) * top).astype(dtype)
    assert m.psnr(a, b) == pytest.approx(peak_signal_noise_ratio(b, a))
    assert m.psnr(a, b, data_range=9) == pytest.approx(peak_signal_noise_ratio(b, a, data_range=9))
    assert m.mean_absolute_error(a, b) == pytest.approx(np.abs(a.astype(float) - b).mean())
    assert m.psnr(a, a) == math.inf


@pytest.mark.parametrize("dtype", ["u1", "u2", "i2", "f4"])
def test_the_greatest_differences_within_a_mask(dtype):
    top = {"u1": 254, "u2": 65_534}.get(dtype, 32_767)
    a, b = np.full((2, 90, 3001), [[[top]], [[0]]], dtype)
    inside = np.random.default_rng(0).random(a.shape) < 0.9
    b[~inside] = 9
    assert m.mean_absolute_error(a, b, mask=inside) == top
    assert m.psnr(a, b * 0, data_range=top) == pytest.approx(0)


def test_other_values_take_their_own_span_as_range():
    assert m.psnr([[-50.0, 50.0, 1e9]], [[-49.0, 49.0, -1e9]], mask=[[1, 1, 0]]) == 40


def test_masks_score_alike_however_they_are_saved():
    a, b = np.arange(100).reshape(10, 10) < np.array([50, 51])[:, None, None]
    red = np.stack([b * 255, b * 0, b * 0], axis=-1)
    for ours, truth in [(a, b), (a * 1, b * 255), (a * 65535.0, b * 1), (a, b * 7), (a * 1, red)]:
        assert m.mean_absolute_error(ours, truth) == 0.01
        assert m.psnr(ours, truth) == 20


def test_a_range_must_be_positive():
    with pytest.raises(ValueError, match="data_range must be a positive number, not 0"):
        m.psnr([[1]], [[2]], data_range=0)
