import numpy as np
import pytest
from scipy import ndimage

import geoseg_rs as gs


def balls(shape, centres, radius, steps=1):
    at = np.moveaxis(np.indices(shape), 0, -1) * steps
    distances = np.array([np.linalg.norm(at - centre, axis=-1) for centre in centres])
    return (distances.argmin(axis=0) + 1) * (distances.min(axis=0) < radius)


def pair(radius, angle=0.0):
    away = 0.82 * radius * np.array([np.sin(angle), np.cos(angle)])
    return balls((4 * radius,) * 2, [2 * radius - away, 2 * radius + away], radius)


def assert_same_objects(labels, truth):
    assert labels.max() == truth.max()
    for n in range(1, truth.max() + 1):
        best = np.bincount(labels[truth == n]).argmax()
        assert gs.metrics.jaccard(labels == best, truth == n) > 0.85


@pytest.mark.parametrize("angle", [0, 0.4, np.pi / 4])
@pytest.mark.parametrize("radius", [6, 15, 80])
def test_a_pair_of_any_size_is_cut(radius, angle):
    assert_same_objects(gs.split_touching(pair(radius, angle) > 0), pair(radius, angle))


@pytest.mark.parametrize("angle", np.linspace(0, 1.5, 7))
@pytest.mark.parametrize("half_width", [2, 5, 14])
def test_ellipses_and_rods_stay_whole(angle, half_width):
    y, x = np.mgrid[-50:50, -50:50]
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    assert gs.split_touching(np.hypot(along / 3, across) < half_width).max() == 1
    assert gs.split_touching((abs(along) < 40) & (abs(across) < half_width)).max() == 1


def test_a_sheet_of_cells():
    truth = balls((100, 100), [(14 + 18 * i, 14 + 18 * j) for i in range(5) for j in range(5)], 10)
    assert_same_objects(gs.split_touching(truth > 0), truth)


@pytest.mark.parametrize("step", [1, 3])
def test_a_volume_follows_its_spacing(step):
    truth = balls((54 // step, 30, 30), [(16, 15, 15), (36, 15, 15)], 12, (step, 1, 1))
    assert_same_objects(gs.split_touching(truth > 0, spacing=(step, 1, 1)), truth)


@pytest.mark.parametrize("seed", range(5))
def test_every_pixel_is_kept_and_no_objects_are_joined(seed):
    mask = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(90, 90)), seed) > 0
    labels, pieces = (
        gs.split_touching(mask, keep_specks=True),
        ndimage.label(mask, np.ones((3, 3)))[0],
    )
    assert np.array_equal(labels > 0, mask)
    assert np.array_equal(np.unique(labels), np.arange(labels.max() + 1))
    assert len(set(zip(labels.flat, pieces.flat, strict=True))) == labels.max() + 1
    assert np.array_equal(labels, gs.split_touching(mask, keep_specks=True, threads=1))


def test_given_labels_stay_apart():
    halves = np.repeat([[3] * 10 + [900] * 10], 10, axis=0)
    assert np.array_equal(gs.split_touching(halves), 1 + (halves > 3))


def test_only_specks_beside_far_larger_objects_go_uncounted():
    mask = np.zeros((100, 160), bool)
    mask[::10, 120] = True
    assert gs.split_touching(mask).max() == 10
    mask[:, :100] = mask[:4, 140:144] = True
    split = gs.split_touching(gs.segment(mask, "otsu"))
    assert (split.details["objects"], split.details["specks"]) == (2, 10)
    assert split.foreground.sum() == 10_016
    assert gs.split_touching(ndimage.label(mask)[0]).max() == 12


def test_among_many_objects_specks_and_pinholes_follow_their_size():
    truth = balls(
        (300, 400), [(50 + 100 * i, 50 + 100 * j) for i in range(3) for j in range(4)], 40
    )
    mask = truth > 0
    mask[47:53, 47:53], mask[97:103, 97:103] = False, True
    assert_same_objects(gs.split_touching(mask), truth)
    assert gs.split_touching(mask, keep_specks=True).max() == 13


def test_single_cells_are_no_specks_beside_colonies():
    colony = balls((170, 170), [(12 + 18 * i, 12 + 18 * j) for i in range(9) for j in range(9)], 10)
    single = balls((170, 30), [(20, 15)], 10)
    assert gs.split_touching(np.hstack([*[colony] * 10, single]) > 0).max() == 811


def test_depth():
    assert gs.split_touching(pair(15) > 0, depth=0.6).max() == 1


def test_excluded_pixels_make_no_necks():
    mask = np.random.default_rng(0).random((60, 60)) > 0.05
    assert_same_objects(gs.split_touching(pair(15) > 0, mask=mask), pair(15) * mask)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_segmentation_of_a_stack(classes):
    stack = np.stack([(pair(10) > 0) * 100 + 30 * (np.arange(40) % 2)] * 2) * (pair(10) > 0)
    seg = gs.segment(stack, "otsu", axes="TYX", classes=classes)
    assert gs.measure(seg)["t"].tolist() == [0, 1]
    split = gs.split_touching(seg)
    assert (split.details["objects"], split.is_mask) == (4, False)
    assert gs.measure(split)["label"].tolist() == [1, 2, 1, 2]
