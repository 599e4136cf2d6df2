import pickle

import numpy as np
import pytest

import geoseg_rs as gs
from geoseg_rs import metrics as m

RNG = np.random.default_rng(0)
A, B, C = np.kron(RNG.integers(0, 4, (3, 6, 8)), np.ones((1, 4, 4), int))


def test_several_truths_give_the_mean():
    each = [gs.evaluate(A, truth) for truth in (B, C)]
    expected = {name: (each[0][name] + each[1][name]) / 2 for name in each[0]}
    assert gs.evaluate(A, [B, C]) == pytest.approx(expected)
    assert m.rand_index(A, (B, C)) == pytest.approx(expected["rand_index"])


def test_every_way_to_exclude_pixels_gives_one_score():
    inside = RNG.random(A.shape) > 0.2
    expected = gs.evaluate(A, B, mask=inside)
    assert gs.evaluate(np.where(inside, A, 99), np.where(inside, B, -5), mask=inside) == expected
    assert gs.evaluate(np.where(inside, A, np.nan), B) == expected
    assert gs.evaluate(A, np.where(inside, B, np.inf)) == expected
    assert gs.evaluate(A, np.ma.array(B, mask=~inside)) == expected
    assert gs.evaluate(A, np.where(inside, B, 255), ignore=255) == expected


def test_a_segmentation_is_scored_where_it_was_made():
    image = A * 10.0
    image[9, 9] = np.nan
    seg = gs.segment(image, "otsu", crop=np.s_[4:20, 2:])
    assert gs.evaluate(seg, B) == gs.evaluate(seg.labels, B, mask=seg.valid)
    assert m.dice(seg, B) != m.dice(seg.labels, B)


def test_each_colour_is_a_label():
    colours = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], np.uint8)
    expected = pytest.approx(gs.evaluate(A, B))
    assert gs.evaluate(A, colours[B]) == expected
    assert gs.evaluate(colours[A] / 255, colours[B] * 255) == expected
    assert gs.evaluate(A, colours[B], axes="YX") == expected


def test_a_bare_truth_takes_the_axes_of_the_prediction():
    volume = RNG.integers(0, 9, (4, 5, 3))
    seg = gs.segment(volume, "otsu", axes="ZYX")
    assert m.rand_index(seg, seg.labels) == 1
    assert m.rand_index(seg, gs.Image(seg.labels.T, "XYZ")) == 1


@pytest.mark.parametrize("chunked", ["prediction", "truth", "mask", "prediction truth mask"])
def test_chunked_arrays_give_identical_scores(chunked):
    da = pytest.importorskip("dask.array")
    given = {"prediction": A - 1, "truth": B * 2.0, "mask": C}
    expected = gs.evaluate(**given)
    del expected["hausdorff_95"], expected["boundary_displacement_error"]
    for size, name in enumerate(chunked.split(), 5):
        given[name] = da.from_array(given[name], chunks=size)
    assert gs.evaluate(**given) == expected
    assert m.dice(**given) == expected["dice"]
    with pytest.raises(gs.NotChunkableError, match="whole image"):
        m.hausdorff_95(**given)


def test_zarr_arrays_are_counted_block_by_block(monkeypatch):
    zarr = pytest.importorskip("zarr")
    monkeypatch.setattr("geoseg_rs.chunked.grid.BLOCK_PIXELS", 64)
    sizes, count = [], m.pair.count_labels
    monkeypatch.setattr(
        m.pair, "count_labels", lambda a, b: sizes.append(a.data.size) or count(a, b)
    )
    stored = zarr.array(A, chunks=(8, 8)), zarr.array(B, chunks=(5, 9))
    score = m.variation_of_information(*stored)
    assert max(sizes) == 64
    assert score == m.variation_of_information(A, B)


def test_metrics_can_be_sent_to_other_processes():
    assert pickle.loads(pickle.dumps(m.dice)) is m.dice


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"truth": B.T}, r"truth has shape \(32, 24\), but the prediction has shape \(24, 32\)"),
        ({"truth": np.stack([B, C])}, "several truths go in a list"),
        ({"truth": []}, "empty list"),
        ({"truth": None}, "truth must be an array"),
        ({"prediction": A / 8}, "prediction holds the value 0.125"),
        ({"mask": np.zeros_like(A)}, "no pixel is left"),
        ({"mask": np.zeros_like(A), "metrics": "hausdorff_95"}, "no pixel is left"),
        ({"mask": A[1:]}, "mask has shape"),
        ({"spacing": (1, 0)}, "positive number for each of Y, X"),
        ({"spacing": (1, 1, 1)}, "positive number for each of Y, X"),
        ({"ignore": "0"}, "ignore must be one label"),
        ({"metrics": ["f1"]}, "no metric 'f1'; choose from dice"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        gs.evaluate(**{"prediction": A, "truth": B} | arguments)
