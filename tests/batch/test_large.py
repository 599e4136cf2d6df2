"""The command on images in blocks, and on a real cluster of processes on loopback."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

import geoseg_rs as gs
from commands import field, runner, save_fields, table
from geoseg_rs.io.formats import blocks

distributed = pytest.importorskip("distributed")

SLIDE = np.tile(field(), (45, 20))
EXPECTED = gs.segment(SLIDE, "geostat")


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("geoseg_rs.io.request.LAZY_BYTES", 10**6)
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 2**19)
    scale = {"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25}
    tifffile.imwrite("slide.ome.tif", SLIDE, tile=(256, 256), compression="zstd", metadata=scale)
    return runner(capfd)


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as started:
        yield started


def tasks_run(cluster):
    return cluster.scheduler.n_tasks


@pytest.mark.parametrize("suffix", [".tif", ".ome.zarr"])
def test_a_large_image_is_read_twice_and_gives_the_same_result(command, monkeypatch, suffix):
    read, plain = [], blocks._read_block
    monkeypatch.setattr(blocks, "_read_block", lambda *a: read.append(plain(*a)) or read[-1])
    assert command(f"segment slide.ome.tif -o out -m geostat --suffix {suffix}").code == 0
    assert sum(block.size for block in read) == 2 * SLIDE.size
    mask, (row,) = gs.read(f"out/slide{suffix}"), table()
    assert_array_equal(mask, EXPECTED.foreground * 255)
    assert mask.spacing == {"Y": 0.25, "X": 0.25}
    assert float(row["foreground_share"]) == EXPECTED.foreground.mean()
    assert (
        "1 already done"
        in command(f"segment slide.ome.tif -o out -m geostat --suffix {suffix}").err
    )


def test_a_colour_slide_in_jpeg_tiles(command):
    tifffile.imwrite(
        "a.svs", np.dstack([SLIDE.astype("u1")] * 3), tile=(240, 240), compression="jpeg"
    )
    assert command("segment a.svs -o m.tif -m otsu --foreground dark").code == 0
    expected = gs.segment(gs.read("a.svs"), "otsu", foreground="dark")
    assert_array_equal(gs.read("m.tif"), expected.foreground * 255)


def test_a_store_with_planes_a_mask_and_a_crop(command):
    stack, roi = np.stack([SLIDE, SLIDE * 2]), SLIDE % 3 > 0
    gs.write("in.zarr", gs.Image(stack, "TYX"))
    gs.write("roi.png", roi)
    assert command("segment in.zarr -o m.zarr -m otsu --mask roi.png --crop 7:900,9:").code == 0
    expected = gs.segment(stack, "otsu", axes="TYX", mask=roi, crop=np.s_[7:900, 9:])
    assert_array_equal(gs.read("m.zarr"), expected.foreground * 255)


def test_each_plane_of_a_stack_in_blocks_has_its_own_share(command):
    stack = np.stack([field(seed, (6, 20, 32)) for seed in range(4)])
    stack[:, 0, :3], stack[1:, 4, :5], stack[3, :, 18:] = 120, 125, 130
    gs.write("in.tif", gs.Image(stack.reshape(4, 3, 2, 20, 32), "TZCYX"))
    for mode in ("lazy", "in-memory"):
        assert command(f"segment in.tif -o {mode} -m otsu --crop 1:,2: --{mode}").code == 0
    lazy, whole = (
        [row["foreground_share"] for row in table(f"{mode}/results.csv")]
        for mode in ("lazy", "in-memory")
    )
    assert lazy == whole
    assert len(set(lazy)) > 2


def test_a_method_that_needs_the_whole_image(command, monkeypatch):
    line = "segment slide.ome.tif -o m.tif -m watershed --crop :48,:64 --overwrite"
    assert command(line).code == 0
    assert "--in-memory" in command(f"{line} --lazy").err
    monkeypatch.setattr("geoseg_rs.batch.work._WHOLE_BYTES", 10**6)
    assert "--in-memory" in command(line).err
    assert command(f"{line} --in-memory").code == 0


@pytest.mark.parametrize("name", ["m.tif", "m.zarr"])
def test_a_cluster_segments_a_large_image(command, cluster, name):
    before = tasks_run(cluster)
    outcome = command(
        f"segment slide.ome.tif -o {name} -m geostat --scheduler", cluster.scheduler_address
    )
    assert outcome.code == 0
    assert tasks_run(cluster) > before + 10
    assert_array_equal(gs.read(name), EXPECTED.foreground * 255)


def test_a_cluster_runs_a_batch_of_images_in_blocks(command, cluster):
    save_fields(6)
    Path("in/bad.tif").touch()
    before = tasks_run(cluster)
    line = "segment in -o out -m otsu --shared files --lazy --scheduler"
    assert command(line, cluster.scheduler_address).code == 1
    assert tasks_run(cluster) > before + 10
    assert [row["thresholds"] for row in table()] == ["34"] * 6 + [""]
    assert_array_equal(gs.read("out/005.tif"), (field(5) > 99) * 255)
