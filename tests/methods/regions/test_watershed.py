import heapq
from itertools import count

import numpy as np
import pytest
from scipy import ndimage
from skimage import morphology, segmentation

import geoseg_rs as gs

SHAPES = [(17, 23), (1, 30), (30, 1), (5, 6, 7)]


def neighbours(place, shape):
    moves = [(axis, step) for axis in range(len(shape)) for step in (-1, 1)]
    moved = ((*place[:a], place[a] + step, *place[a + 1 :]) for a, step in moves)
    return sorted(p for p in moved if all(0 <= i < n for i, n in zip(p, shape, strict=True)))


def literal_flood(relief, markers, valid, lines):
    labels, age = markers * valid, count()
    reached, settled = ~valid | (labels > 0), labels > 0
    heap = [(relief[p], next(age), p) for p in map(tuple, np.argwhere(labels))]
    heapq.heapify(heap)
    while heap:
        water, _, place = heapq.heappop(heap)
        around = neighbours(place, relief.shape)
        if lines and any(settled[p] and labels[p] != labels[place] for p in around):
            labels[place], settled[place] = 0, False
            continue
        settled[place] = True
        for p in around:
            if not reached[p]:
                reached[p], labels[p] = True, labels[place]
                heapq.heappush(heap, (max(water, relief[p]), next(age), p))
    return labels


def flooded(image, **settings):
    return gs.segment(image, "watershed", relief="image", **settings).labels


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("lines", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_matches_a_literal_flood(shape, lines, seed):
    rng = np.random.default_rng(seed)
    relief, valid = rng.integers(0, 6, shape), rng.random(shape) > 0.1 * seed
    markers = rng.choice([1, 2, 7, 2**32 - 1], shape) * (rng.random(shape) < 0.2)
    found = flooded(relief, markers=markers, mask=valid, lines=lines)
    np.testing.assert_array_equal(found, literal_flood(relief, markers, valid, lines))


@pytest.mark.parametrize("shape", [(60, 70), (12, 14, 16)])
def test_matches_scikit_image(shape):
    rng = np.random.default_rng(0)
    relief = rng.permutation(np.prod(shape)).reshape(shape)
    minima = ndimage.label(morphology.local_minima(relief, connectivity=1))[0]
    expected = segmentation.watershed(relief, minima)
    np.testing.assert_array_equal(flooded(relief, markers=np.asfortranarray(minima)), expected)
    np.testing.assert_array_equal(flooded(relief, depth=0), expected)
    inverted = gs.segment(-relief, "watershed", relief="inverted", depth=0)
    np.testing.assert_array_equal(inverted.labels, expected)


@pytest.mark.parametrize("depth", [1, 40, 150])
def test_its_own_markers_are_the_deep_minima(depth):
    relief = np.random.default_rng(1).permutation(400).reshape(20, 20)
    deep = np.zeros(relief.shape, bool)
    for place in np.ndindex(relief.shape):
        lakes = ndimage.label(relief < relief[place] + depth)[0]
        deep[place] = relief[lakes == lakes[place]].min() == relief[place]
    expected = flooded(relief, markers=np.argwhere(deep))
    np.testing.assert_array_equal(flooded(relief, depth=depth), expected)


def test_touching_markers_get_a_line():
    markers = np.repeat([[1, 1, 1, 2, 2, 2]], 4, axis=0)
    labels = gs.segment(np.zeros((4, 6)), "watershed", markers=markers, lines=True).labels
    np.testing.assert_array_equal(labels, np.repeat([[1, 1, 0, 2, 2, 2]], 4, axis=0))


def test_markers_must_mark_a_valid_pixel():
    with pytest.raises(gs.MethodError, match="markers marks no valid pixel"):
        gs.segment(np.eye(4), "watershed", markers=[(0, 0)], mask=1 - np.eye(4))
