import math
import tracemalloc
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import loadmat
from skimage.metrics import variation_of_information
from sklearn import metrics as sk

import geoseg_rs as gs
from geoseg_rs import _core
from geoseg_rs import metrics as m

DTYPES = ["u1", "i1", "u2", ">i2", "u4", "i4", "i8", "u8", "f2", "f4", ">f8"]


def regions(seed, shape, count, grain=1):
    coarse = np.random.default_rng(seed).integers(0, count, (*shape[:-1], shape[-1] // grain + 1))
    return np.repeat(coarse, grain, axis=-1)[..., : shape[-1]]


def cells(table):
    pairs = zip(
        table.predicted[table.rows].tolist(), table.true[table.columns].tolist(), strict=True
    )
    return dict(zip(pairs, table.counts.tolist(), strict=True))


def test_two_split_images_give_the_worked_values():
    ours, truth = np.zeros((2, 4, 6), int)
    ours[:, 3:], truth[:, 4:] = 1, 1
    scores = gs.evaluate(ours, truth)
    assert scores["rand_index"] == 49 / 69
    assert scores["variation_of_information"] == pytest.approx(1)
    assert scores["global_consistency_error"] == pytest.approx(2 / 9)
    assert scores["boundary_displacement_error"] == 0.5
    assert scores == {name: getattr(m, name)(ours, truth) for name in scores}


@settings(max_examples=60)
@given(
    st.integers(0, 999),
    st.sampled_from([(1, 1), (7, 9), (2, 2100), (3, 5, 70)]),
    st.sampled_from([1, 2, 100]),
    st.sampled_from([1, 30]),
    st.tuples(st.sampled_from(DTYPES), st.sampled_from(DTYPES)),
    st.booleans(),
)
def test_the_table_is_a_literal_count(seed, shape, count, grain, dtypes, masked):
    a = (regions(seed, shape, count, grain) - seed % 2).astype(dtypes[0])[..., ::-1]
    b = np.asfortranarray(regions(seed + 1, shape, count, grain).astype(dtypes[1]))
    inside = regions(seed + 2, shape, 3, 2) > (0 if masked else -1)
    table = m.contingency(a, b, mask=inside if masked else None)
    assert cells(table) == Counter(zip(a[inside].tolist(), b[inside].tolist(), strict=True))


@pytest.mark.parametrize("count", [1, 2, 40])
def test_peers_agree(count):
    a, b = regions(0, (30, 50), count, 4), regions(1, (30, 50), count + 1, 7)
    scores, flat = gs.evaluate(a, b), (b.ravel(), a.ravel())
    assert scores["rand_index"] == pytest.approx(sk.rand_score(*flat))
    assert scores["adjusted_rand_index"] == pytest.approx(sk.adjusted_rand_score(*flat))
    assert scores["variation_of_information"] == pytest.approx(variation_of_information(a, b).sum())
    assert m.rand_index(*flat) == scores["rand_index"]


@pytest.mark.parametrize("labels", [[[7]], [[7, 7]], [[1, 2, 3]], [[0, 0, 4, 4]]])
def test_equal_partitions_score_perfectly(labels):
    scores = gs.evaluate(labels, np.multiply(labels, 5))
    assert scores.pop("psnr") == math.inf
    assert scores == {name: float(m.scoring.METRICS[name].higher_is_better) for name in scores}


def test_ids_of_any_size_cost_no_memory():
    a, b = regions(0, (600, 600), 4, 50), regions(1, (600, 600), 4)
    wide = np.array([-(2**63), -1, 2**62, 2**62 + 1])[a]
    huge = np.array([0, 2**64 - 1, 2**64 - 2, 2**63], np.uint64)[b]
    expected = m.rand_index(a, b)
    tracemalloc.start()
    assert m.rand_index(wide, huge) == expected
    assert tracemalloc.get_traced_memory()[1] < 100_000
    tracemalloc.stop()
    mixed = m.contingency(wide, b) + m.contingency(huge, b)
    assert len(mixed.predicted) == 8


def test_the_rand_index_is_exact_past_64_bits():
    table = m.contingency([[0, 0, 1]], [[0, 1, 1]])
    for _ in range(40):
        table += table
    n = 2**40
    assert table.rand_index == float(1 - Fraction(4 * n * n, 3 * n * (3 * n - 1)))


def test_tables_of_tiles_add_up():
    a, b = regions(0, (20, 20), 9), regions(1, (20, 20), 9)
    empty = m.contingency(a, b, mask=np.zeros((20, 20)))
    parts = m.contingency(a[:7], b[:7]) + empty + m.contingency(a[7:], b[7:])
    assert cells(parts) == cells(m.contingency(a, b))


def test_threads_and_cpu_levels_change_nothing():
    a, b = regions(0, (600, 600), 20), regions(1, (600, 600), 700, 30)
    grey = np.random.default_rng(0).random((2, 600, 600))
    expected = gs.evaluate(a, b, threads=1), m.dice(a, b), m.psnr(*grey, threads=1)
    try:
        for level in _core.cpu_levels():
            _core.use_cpu_level(level)
            assert (gs.evaluate(a, b, threads=3), m.dice(a, b), m.psnr(*grey)) == expected
    finally:
        _core.use_cpu_level(_core.cpu_levels()[0])


def test_the_berkeley_benchmark_is_reproduced(data):
    bsds = data / "bsds"
    files = sorted((bsds / "segs").iterdir())
    names = ["rand_index", "variation_of_information", "segmentation_covering"]
    scores = [
        [
            list(gs.evaluate(seg, bsds / "groundTruth" / file.name, metrics=names).values())
            for seg in m.read_truth(file)
        ]
        for file in files
    ]
    scores = np.array(scores)

    def expected(name):
        return np.loadtxt(bsds / "expected" / f"eval_{name}.txt")

    assert scores.mean(axis=0)[:, :2] == pytest.approx(expected("RI_VOI_thr")[:, 1:], abs=1e-5)
    assert scores[..., 2].max(axis=1) == pytest.approx(expected("cover_img")[:, 2], abs=1e-5)
    # The benchmark pools covering over all truths, so an image weighs as much as it has truths.
    truths = [loadmat(bsds / "groundTruth" / file.name)["groundTruth"].size for file in files]
    pooled = np.average(scores[..., 2], axis=0, weights=truths)
    assert pooled == pytest.approx(expected("cover_th")[:, 1], abs=1e-5)
