from collections import deque

import numpy as np
import pytest
from scipy import ndimage
from skimage import measure, segmentation

import geoseg_rs as gs
from geoseg_rs.testing import check_method

SHAPES = [(19, 43), (1, 50), (50, 1), (5, 6, 21), (4, 400)]
CRITERIA = ["mean", "range", "seed"]


def rough(shape, seed=0, dtype=np.uint8):
    rng = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(rng.normal(size=shape), 1.5)
    return (100 + 12 * field / field.std()).astype(dtype), rng.random(shape) > 0.05 * seed


def grown(image, **settings):
    return gs.segment(image, "region_growing", **settings).labels


def touching(labels):
    for axis in range(labels.ndim):
        moved = np.moveaxis(labels, axis, 0)
        pairs = set(zip(moved[:-1].flat, moved[1:].flat, strict=True))
        yield from ((a, b) for a, b in pairs if a and b and a != b)


def assert_is_a_partition(labels, valid):
    np.testing.assert_array_equal(labels > 0, valid)
    assert measure.label(labels, connectivity=1).max() == labels.max() == len(set(labels[valid]))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("tolerance", [0, 7.5, 20, 1e9])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_growing_by_seed_is_a_flood_fill(shape, tolerance, dtype):
    image, middle = rough(shape, dtype=np.uint8)[0], tuple(n // 2 for n in shape)
    expected = segmentation.flood(image * 1.0, middle, connectivity=1, tolerance=tolerance)
    found = grown(image.astype(dtype), seeds=[middle], criterion="seed", tolerance=tolerance)
    np.testing.assert_array_equal(found, expected)


def literal_growth_by_mean(image, valid, seed, tolerance):
    region, front = np.zeros(image.shape, bool), deque([(seed[0], seed[1], seed[1] + 1)])
    region[seed] = True

    def search(y, start, end):
        for x in range(max(start, 0), min(end, image.shape[1])):
            fits = valid[y] & ~region[y] & (abs(image[y] - image[region].mean()) <= tolerance)
            if fits[x]:
                runs = ndimage.label(fits)[0]
                (run,) = np.nonzero(runs == runs[x])
                region[y, run] = True
                front.append((y, run[0], run[-1] + 1))

    search(seed[0], seed[1] - 1, seed[1] + 2)
    while front:
        y, start, end = front.popleft()
        for other in (y - 1, y + 1):
            if 0 <= other < len(image):
                search(other, start, end)
    return region


@pytest.mark.parametrize("seed", range(4))
def test_growing_by_mean_matches_its_definition(seed):
    image, valid = rough((30, 40), seed)
    valid[15, 20] = True
    expected = literal_growth_by_mean(image, valid, (15, 20), 19.37)
    assert expected.sum() > 20
    np.testing.assert_array_equal(
        grown(image, seeds=[(15, 20)], tolerance=19.37, mask=valid), expected
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_growing_by_range_stops_only_where_it_must(shape):
    image = rough(shape)[0].astype(int)
    region = grown(image, seeds=[[n // 2 for n in shape]], criterion="range", tolerance=15) > 0
    low, high, rim = image[region].min(), image[region].max(), ndimage.binary_dilation(region)
    assert high - low <= 15
    assert (np.maximum(image, high) - np.minimum(image, low) > 15)[rim & ~region].all()


@pytest.mark.parametrize("label", [9, 255, 256, 2**32 - 1])
def test_seeds_keep_their_labels_and_the_lowest_grows_first(label):
    image, seeds = np.array([[5, 5, 5, 5, 90, 90, 40]]), np.array([[label, 0, 0, 2, 0, label, 0]])
    expected = [[label, 2, 2, 2, 0, label, 0]]
    np.testing.assert_array_equal(grown(image, seeds=seeds, tolerance=1), expected)


def test_seeds_must_mark_a_valid_pixel():
    with pytest.raises(gs.MethodError, match="seeds marks no valid pixel"):
        grown(np.eye(4), seeds=[(0, 0)], mask=1 - np.eye(4))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("seed", range(2))
def test_growing_without_seeds_divides_the_image(shape, criterion, seed):
    image, valid = rough(shape, seed)
    labels = grown(image, criterion=criterion, tolerance=9, mask=valid)
    assert_is_a_partition(labels, valid)
    if criterion == "range":
        assert all(np.ptp(image[labels == n]) <= 9 for n in range(1, labels.max() + 1))


def test_even_blocks_grow_before_single_pixels():
    image = np.array([[0, 50, 50], [50, 50, 50]])
    np.testing.assert_array_equal(grown(image, tolerance=1), [[2, 1, 1], [1, 1, 1]])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("block", "seed"), [(16, 0), (16, 2), (5, 1), (1, 0)])
def test_split_and_merge_leaves_nothing_to_split_or_merge(shape, block, seed):
    image, valid = rough(shape, seed)
    labels = gs.segment(image, "split_merge", tolerance=14, block=block, mask=valid).labels
    assert_is_a_partition(labels, valid)
    assert all(np.ptp(image[labels == n]) <= 14 for n in range(1, labels.max() + 1))
    assert all(np.ptp(image[(labels == a) | (labels == b)]) > 14 for a, b in touching(labels))


def test_no_block_is_split_below_the_smallest_size():
    image = np.random.default_rng(0).integers(0, 256, (32, 48))
    labels = gs.segment(image, "split_merge", tolerance=1, smallest=4).labels
    np.testing.assert_array_equal(labels, np.kron(np.arange(1, 97).reshape(8, 12), np.ones((4, 4))))


@pytest.mark.parametrize("noise", [0, 3])
@pytest.mark.parametrize(
    ("method", "settings"),
    [
        *(("region_growing", {"criterion": criterion}) for criterion in CRITERIA),
        ("split_merge", {}),
        ("watershed", {}),
        *(("edges", {"operator": name}) for name in ("sobel", "prewitt", "roberts")),
    ],
)
def test_the_defaults_find_plain_objects(method, settings, noise):
    y, x = np.indices((70, 90))
    truth = 1 * ((y - 25) ** 2 + (x - 25) ** 2 < 200)
    truth[35:61, 51:80] = 2
    image = np.array([40, 120, 200])[truth] + np.random.default_rng(0).normal(0, noise, y.shape)
    labels = gs.segment(image, method, **settings).labels
    found = [np.bincount(labels[truth == n]).argmax() for n in range(3)]
    assert len(set(found)) == 3
    assert (labels == np.take(found, truth)).mean() > 0.98


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("region_growing", {"criterion": "range"}),
        ("split_merge", {"smallest": 3, "block": 10}),
        ("watershed", {"relief": "inverted", "lines": True}),
        ("edges", {"operator": "roberts", "gap": 0}),
    ],
)
def test_other_settings_keep_the_conventions(method, settings):
    check_method(method, **settings)
