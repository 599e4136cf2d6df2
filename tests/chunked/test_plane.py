import dask
import dask.array as da
import numpy as np
import pytest
import zarr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import maximum_filter

import geoseg_rs as gs
from geoseg_rs.chunked import grid
from geoseg_rs.chunked.plane import ChunkedPlane

RANDOM = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def _keep_small_chunks_apart(monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_PIXELS", 1)


@st.composite
def chunks_of(draw, shape):
    cuts = [draw(st.lists(st.integers(0, length), max_size=3)) for length in shape]
    return tuple(
        tuple(np.diff(sorted([0, *at, n])).tolist()) for at, n in zip(cuts, shape, strict=True)
    )


@settings(max_examples=40)
@given(st.sampled_from([(90, 100), (20, 21, 22)]), st.sampled_from([1, 2, 30]), st.data())
def test_summaries_are_identical_for_any_chunks(shape, lag, data):
    image, inside = RANDOM.normal(size=shape), RANDOM.random(shape) < 0.9
    lazy, mask = (da.from_array(a, data.draw(chunks_of(shape))) for a in (image, inside))
    found, expected = gs.pair_sums(lazy, [lag], mask=mask), gs.pair_sums(image, [lag], mask=inside)
    assert found.bins == expected.bins
    for name in ("counts", "pairs", "limbs"):
        np.testing.assert_array_equal(getattr(found, name), getattr(expected, name))
    np.testing.assert_array_equal(
        gs.semivariogram(lazy, [lag], mask=mask).sums,
        gs.semivariogram(image, [lag], mask=inside).sums,
    )


@pytest.mark.parametrize("block_pixels", [1, 500])
@pytest.mark.parametrize(
    "wrap", [lambda a: da.from_array(a, 7), lambda a: zarr.array(a, chunks=(7,) * a.ndim)]
)
def test_colour_stacks_crops_and_lazy_masks(wrap, block_pixels, monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_PIXELS", block_pixels)
    image, inside = (
        RANDOM.integers(0, 999, (20, 2, 30, 3)).astype("f4"),
        RANDOM.random((20, 30)) < 0.9,
    )
    given = {"axes": "YTXS", "crop": np.s_[2:18, 5:]}
    expected = gs.segment(image, "geostat", mask=inside, **given)
    for pixels, mask in ((wrap(image), inside), (image, wrap(inside)), (wrap(image), wrap(inside))):
        seg = gs.segment(pixels, "geostat", mask=mask, **given)
        assert isinstance(seg.labels, da.Array)
        np.testing.assert_array_equal(seg.labels.compute(), expected.labels)
        np.testing.assert_array_equal(seg.valid.compute(), expected.valid)


def test_masked_and_big_endian_chunks():
    image = np.ma.masked_less(RANDOM.integers(0, 999, (20, 30)).astype(">u2"), 400)
    found = gs.segment(da.from_array(image, 8), "otsu").labels
    np.testing.assert_array_equal(found, gs.segment(image, "otsu").labels)


def test_each_chunk_is_read_once_for_a_threshold():
    reads = []

    def chunk(block_id):
        reads.append(block_id)
        return RANDOM.integers(0, 999, (64, 64), np.uint16)

    lazy = da.map_blocks(chunk, chunks=((64,) * 3,) * 2, meta=np.empty((0, 0), np.uint16))
    with dask.config.set(scheduler="synchronous"):
        gs.segment(lazy, "geostat")
    assert len(reads) == len(set(reads)) == 9


@pytest.mark.parametrize("method", ["watershed", "edges", "spots", "vessels", "kernel_fcm"])
def test_a_refusal_reads_nothing(method):
    unreadable = da.eye(8, chunks=4).map_blocks(lambda _: 1 / 0, meta=np.empty((0, 0)))
    with pytest.raises(gs.NotChunkableError, match=method):
        gs.segment(unreadable, method)


def test_a_method_that_needs_the_whole_image_says_so():
    @gs.image_method
    def whole(plane):
        return plane.pixels > 0

    with pytest.raises(gs.NotChunkableError, match=r"whole: .*cannot work in chunks"):
        gs.segment(da.eye(8, chunks=4), whole)


@pytest.mark.parametrize(("reach", "copies"), [(2, True), (20, False)])
def test_only_thin_halos_are_copied(reach, copies):
    image = np.arange(96 * 96, dtype=np.uint16).reshape(96, 96)
    plane = ChunkedPlane(da.from_array(image, 32)).map(lambda b: b.pixels, reach=reach, dtype="u2")
    assert any(key[0].startswith("cut") for key in plane.data.dask) == copies
    np.testing.assert_array_equal(plane.data, image)


@pytest.mark.parametrize("dtype", ["u2", "f4"])
def test_chained_maps_give_the_result_in_memory(dtype):
    def widest(block, *others):
        values = sum((other.pixels for other in others), block.pixels)
        return maximum_filter(np.where(block.valid, values, 0), 5, mode="nearest")

    def chain(plane):
        first = plane.map(widest, reach=2, dtype=image.dtype)
        return plane.map(
            widest, first.map(widest, reach=2, dtype=image.dtype), reach=2, dtype=image.dtype
        ).data

    image, mask = RANDOM.integers(0, 999, (40, 50)).astype(dtype), RANDOM.random((40, 50)) > 0.1
    lazy = chain(ChunkedPlane(da.from_array(image, (3, 17)), mask))
    np.testing.assert_array_equal(lazy, chain(gs.Plane(image, mask)))
    # A map of floats is also run by itself, to find which of its values are finite.
    if dtype == "u2":
        assert sum(name.startswith("geoseg-apply") for name in lazy.dask.layers) == 1
