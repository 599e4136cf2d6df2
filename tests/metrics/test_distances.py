import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.distance import cdist

import geoseg_rs as gs
from geoseg_rs import metrics as m


def around(place, shape):
    for axis in range(len(shape)):
        sides = [(*place[:axis], place[axis] + step, *place[axis + 1 :]) for step in (-1, 1)]
        yield [side if 0 <= side[axis] < shape[axis] else None for side in sides]


def literal_rim(area, outside):
    return [
        place
        for place in np.ndindex(area.shape)
        if area[place]
        and any(side is None or outside[side] for two in around(place, area.shape) for side in two)
    ]


def literal_boundary(labels, valid):
    return [
        place
        for place in np.ndindex(labels.shape)
        if valid[place]
        and any(
            len({labels[side if side and valid[side] else place] for side in two}) == 2
            for two in around(place, labels.shape)
        )
    ] or literal_rim(valid, ~valid)


def both_ways(first, second, spacing):
    apart = cdist(np.multiply(first, spacing), np.multiply(second, spacing))
    return apart.min(axis=1), apart.min(axis=0)


@settings(max_examples=80)
@given(
    st.integers(0, 9999),
    st.sampled_from([(1, 9), (9, 1), (2, 2), (8, 30), (4, 5, 6)]),
    st.sampled_from([0.02, 0.2, 0.6, 0.99]),
    st.sampled_from([0, 0.3]),
)
def test_distances_follow_their_definitions(seed, shape, density, hidden):
    rng = np.random.default_rng(seed)
    a, b = rng.integers(1, 3, (2, *shape)) * (rng.random((2, *shape)) < density)
    valid = rng.random(shape) >= hidden
    a.flat[0] = b.flat[-1] = valid.flat[0] = valid.flat[-1] = 1
    spacing = rng.uniform(0.2, 3, len(shape))
    scores = gs.evaluate(a, b, mask=valid if hidden else None, spacing=spacing)

    ways = both_ways(literal_boundary(a, valid), literal_boundary(b, valid), spacing)
    assert scores["boundary_displacement_error"] == pytest.approx(np.mean([w.mean() for w in ways]))
    surfaces = [literal_rim((side > 0) & valid, (side == 0) & valid) for side in (a, b)]
    worst = max(np.percentile(way, 95) for way in both_ways(*surfaces, spacing))
    assert scores["hausdorff_95"] == pytest.approx(worst)


def test_far_surfaces_agree_with_scipy():
    a, b = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(2, 90, 200)), (0, 3, 3))
    a, b = a > 0, b > 0.25
    ours, theirs = (side & ~ndimage.binary_erosion(side) for side in (a, b))
    away = ndimage.distance_transform_edt(~theirs, (2, 0.5))[ours]
    assert m.hausdorff_95(a, b, spacing=(2, 0.5)) == pytest.approx(np.percentile(away, 95))


def test_empty_masks():
    empty, full = np.zeros((5, 5)), np.ones((5, 5))
    assert m.hausdorff_95(empty, empty) == 0
    assert m.hausdorff_95(empty, full) == m.hausdorff_95(full, empty) == math.inf
    assert m.boundary_displacement_error(empty, full) == 0


def test_foreground_that_fills_the_mask_has_the_masks_rim():
    inside, dot = np.pad(np.ones((3, 3)), 2), np.pad([[1]], 3)
    assert m.hausdorff_95(np.ones((7, 7)), dot, mask=inside) == pytest.approx(math.sqrt(2))


def test_the_spacing_comes_from_either_side():
    a, b = np.zeros((2, 6, 4, 4), bool)
    a[1, 1, 1] = b[3, 1, 1] = True
    calibrated = gs.Image(b, "ZYX", {"Z": 0.3, "Y": 0.1, "X": 0.1})
    assert m.hausdorff_95(a, calibrated) == m.hausdorff_95(calibrated, a) == pytest.approx(0.6)
    assert m.hausdorff_95(a, calibrated, spacing=1) == 2


def test_no_distance_crosses_from_one_time_to_another():
    a, b = np.zeros((2, 2, 1, 9), bool)
    a[0, 0, 0] = b[0, 0, 8] = a[1, 0, 8] = b[1, 0, 0] = True
    assert m.hausdorff_95(a, b, axes="TYX") == 8
    assert m.hausdorff_95(a, b, axes="ZYX") == 1
