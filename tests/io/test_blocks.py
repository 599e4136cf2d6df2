"""Large images: read and written in blocks, with the pixels and scale of the plain path."""

import pickle

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

import geoseg_rs as gs
from geoseg_rs.io.formats import blocks

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
zarr = pytest.importorskip("zarr")

RNG = np.random.default_rng(0)
STACK = RNG.integers(0, 4096, (2, 3, 70, 90), np.uint16)
RGB = RNG.integers(0, 256, (70, 90, 3), np.uint8)
HYPERSTACK = {"photometric": "minisblack", "metadata": {"axes": "TZYX"}}


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 5000)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize(
    ("data", "options"),
    [
        (STACK, HYPERSTACK | {"imagej": True, "byteorder": ">", "truncate": True}),
        (STACK, HYPERSTACK | {"ome": True, "tile": (16, 32), "compression": "zstd"}),
        (STACK, HYPERSTACK | {"rowsperstrip": 9, "compression": "lzw", "predictor": True}),
        (STACK[0], {"photometric": "rgb", "planarconfig": "separate", "tile": (16, 16)}),
        (RGB, {"compression": "jpeg", "tile": (32, 32), "extratags": [(274, "H", 1, 6)]}),
        (STACK[0, 0], {"photometric": "miniswhite", "extratags": [(42113, "s", 0, "7")]}),
        (RGB[..., 0], {"colormap": RNG.integers(0, 65536, (3, 256), np.uint16)}),
    ],
)
def test_blocks_of_a_tiff_equal_the_whole(tmp_path, data, options):
    tifffile.imwrite(tmp_path / "a.tif", data, **options)
    whole, lazy = gs.read(tmp_path / "a.tif"), gs.read(tmp_path / "a.tif", lazy=True)
    assert lazy.pixels.npartitions > 1
    assert lazy.axes == whole.axes
    assert_array_equal(pickle.loads(pickle.dumps(lazy.pixels)), whole.pixels)
    assert_array_equal(lazy.pixels[1, ::-2], whole.pixels[1, ::-2])


def test_a_pyramid_gives_its_finest_level(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.ome.tif") as writer:
        writer.write(RGB, tile=(16, 16), subifds=1)
        writer.write(RGB[::2, ::2], tile=(16, 16), subfiletype=1)
    assert_array_equal(gs.read(tmp_path / "a.ome.tif", lazy=True), RGB)


def test_only_large_images_are_lazy_by_themselves(tmp_path, monkeypatch):
    gs.write(tmp_path / "a.tif", RGB)
    assert isinstance(gs.read(tmp_path / "a.tif", lazy="auto").pixels, np.ndarray)
    monkeypatch.setattr("geoseg_rs.io.request.LAZY_BYTES", 1000)
    assert isinstance(gs.read(tmp_path / "a.tif", lazy="auto").pixels, da.Array)


@pytest.mark.parametrize("name", ["a.tif", "a.zarr"])
@pytest.mark.parametrize("chunks", [(2, 300, 700), (1, 512, 1024), -1])
def test_blocks_are_written_with_their_scale(tmp_path, name, chunks):
    pixels = np.arange(3 * 530 * 2100, dtype=np.uint16).reshape(3, 530, 2100) // 999
    spacing = {"Z": 0.3, "Y": 0.2, "X": 0.1}
    gs.write(tmp_path / name, gs.Image(da.from_array(pixels, chunks), "ZYX", spacing, "um"))
    image = gs.read(tmp_path / name)
    assert (image.axes, image.spacing) == ("ZYX", spacing)
    assert image.unit in ("µm", "micrometer")
    assert_array_equal(image, pixels)
    assert list(tmp_path.iterdir()) == [tmp_path / name]
    if name == "a.zarr":
        group = zarr.open_group(tmp_path / name, mode="r")
        coarse = group.attrs["ome"]["multiscales"][0]["datasets"][1]
        assert coarse["coordinateTransformations"][0]["scale"] == [0.3, 0.8, 0.4]
        assert_array_equal(group[coarse["path"]], pixels[:, ::4, ::4])
    else:
        with tifffile.TiffFile(tmp_path / name) as tiff:
            assert tiff.is_bigtiff
            assert tiff.pages.first.is_tiled


@pytest.mark.parametrize("name", ["a.tif", "a.zarr"])
def test_an_interrupted_output_does_not_exist(tmp_path, name):
    def fail(block, block_id=None):
        if block_id == (1, 0):
            raise OSError("no space")
        return block

    pixels = da.ones((1024, 600), chunks=512, dtype="u1").map_blocks(fail, dtype="u1")
    with dask.config.set(scheduler="sync"), pytest.raises(OSError, match="no space"):
        gs.write(tmp_path / name, gs.Image(pixels, "YX"))
    assert not list(tmp_path.iterdir())


def test_a_store_is_replaced_but_never_another_folder(tmp_path):
    gs.write(tmp_path / "a.zarr", STACK[0, 0])
    gs.write(tmp_path / "a.zarr", STACK[0, 1], overwrite=True)
    assert_array_equal(gs.read(tmp_path / "a.zarr"), STACK[0, 1])
    assert gs.read(tmp_path / "a.zarr").spacing == {}
    (tmp_path / "b.zarr").mkdir()
    with pytest.raises(IsADirectoryError):
        gs.write(tmp_path / "b.zarr", STACK[0, 0], overwrite=True)


def test_ome_zarr_version_four(tmp_path):
    group = zarr.open_group(tmp_path / "a.zarr", mode="w", zarr_format=2)
    group.create_array("s0", data=STACK[None, :1], chunks=(1, 1, 1, 32, 32))
    axes = [{"name": name} for name in "tc"] + [{"name": n, "unit": "nanometer"} for n in "zyx"]
    scale = [{"type": "scale", "scale": [1, 1, 30, 10, 10]}]
    datasets = [{"path": "s0", "coordinateTransformations": scale}]
    group.attrs["multiscales"] = [{"version": "0.4", "axes": axes, "datasets": datasets}]
    image = gs.read(tmp_path / "a.zarr", lazy=True)
    assert (image.axes, image.spacing) == ("ZYX", {"Z": 30, "Y": 10, "X": 10})
    assert_array_equal(image, STACK[0])
    assert gs.read(tmp_path / "a.zarr/s0", axes="TCZYX").shape == (1, 1, 3, 70, 90)
