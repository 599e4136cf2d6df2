import numpy as np
import pytest
from scipy import ndimage

import geoseg_rs as gs


def speckle(shape, seed, share):
    return np.random.default_rng(seed).random(shape) < share


def ring():
    mask = np.zeros((9, 9), bool)
    mask[1:8, 1:8] = True
    mask[3:6, 3:6] = False
    return mask


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("shape", [(30, 31), (8, 9, 3), (2, 2)])
def test_fill_holes_agrees_with_scipy(shape, seed):
    mask = speckle(shape, seed, 0.7)
    assert np.array_equal(gs.fill_holes(mask), ndimage.binary_fill_holes(mask))


def test_a_single_slice_has_holes():
    assert gs.fill_holes(ring()[None]).sum() == 49


def test_a_gap_between_labels_is_no_hole():
    labels = ring() * np.uint64(2**63 + 5)
    assert gs.fill_holes(labels)[4, 4] == 2**63 + 5
    labels[:4] //= 2
    assert np.array_equal(gs.fill_holes(labels), labels)


def test_max_area_is_in_physical_units():
    assert gs.fill_holes(ring(), max_area=0.09, spacing=0.1)[4, 4]
    assert not gs.fill_holes(ring(), max_area=0.08, spacing=0.1)[4, 4]


def test_excluded_pixels_stay_excluded():
    image = ring() * 9.0
    image[4, 4] = image[1, 4] = np.nan
    seg = gs.fill_holes(gs.segment(image, "otsu", crop=np.s_[:, :8]))
    assert seg.is_mask
    assert seg.foreground.sum() == 47
    assert not seg.foreground[~seg.valid].any()


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("shape", "share"), [((30, 31), 0.3), ((8, 9, 10), 0.07)])
def test_drop_small_against_its_definition(shape, share, seed):
    mask = speckle(shape, seed, share)
    labels, count = ndimage.label(mask, np.ones((3,) * len(shape)))
    kept = np.isin(labels, [n for n in range(1, count + 1) if (labels == n).sum() >= 3])
    assert np.array_equal(gs.drop_small(mask, 3), kept)
    assert np.array_equal(gs.drop_small(255 * mask, 3), 255 * kept)
    assert np.array_equal(
        gs.drop_small(labels * np.int64(10**10), 3), labels * kept * np.int64(10**10)
    )
    assert np.array_equal(gs.drop_small(labels * 1.0, 3), labels * kept)


def test_min_area_follows_the_images_spacing():
    image = gs.Image(np.array([[9, 9, 0, 9, 9, 9]]), "YX", {"Y": 0.1, "X": 0.7}, "µm")
    assert gs.drop_small(gs.segment(image, "otsu"), 0.21).labels.tolist() == [[0, 0, 0, 1, 1, 1]]
    assert gs.drop_small(image, 0.21).spacing == image.spacing


def test_by_default_only_specks_beside_far_larger_objects_go():
    mask = np.zeros((40, 80), bool)
    mask[::4, 44::4] = True
    assert np.array_equal(gs.drop_small(mask), mask)
    mask[:20, :20] = mask[30:34, :4] = True
    assert gs.drop_small(mask).sum() == 416


@pytest.mark.parametrize("step", [gs.fill_holes, gs.drop_small, gs.split_touching])
@pytest.mark.parametrize("value", [0, 1])
@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (6, 6), (4, 4, 4)])
def test_empty_and_full_masks_are_unchanged(step, value, shape):
    mask = np.full(shape, value)
    mask.flags.writeable = False
    assert np.array_equal(step(mask), mask)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gs.drop_small(ring(), -1), "min_area"),
        (lambda: gs.fill_holes(ring(), max_area="9"), "max_area"),
        (lambda: gs.split_touching(ring(), depth=2), "depth"),
        (lambda: gs.fill_holes(ring() * 0.5), "holds 0.5"),
        (lambda: gs.measure(ring() * -1), "holds -1"),
        (lambda: gs.measure(ring(), spacing=(1, 2, 3)), "spacing"),
        (lambda: gs.measure(ring(), ring()[1:]), r"image has shape \(8, 9\)"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_chunked_labels_are_refused():
    lazy = pytest.importorskip("dask.array").from_array(ring() * 9, 4)
    with pytest.raises(gs.NotChunkableError, match="memory"):
        gs.fill_holes(gs.segment(lazy, "otsu"))
