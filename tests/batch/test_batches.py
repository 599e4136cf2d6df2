"""Folders of files: names, rows, and what a second run does."""

import errno
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import geoseg_rs as gs
from commands import field, runner, save_fields, table

OTSU = "segment in -o out -m otsu"


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    return runner(capfd)


def times():
    return {path.name: path.stat().st_mtime_ns for path in Path("out").glob("*.tif")}


def test_an_untidy_folder(command):
    for name in ["a.png", "a.tif", "a_png.npy", "plate 1/=細胞.PNG"]:
        gs.write(f"in/{name}", field())
    gs.write("in/empty.tif", np.zeros((4, 4), np.uint8))
    Path("in/cut.tif").write_bytes(Path("in/a.tif").read_bytes()[:500])
    Path("in/.DS_Store").touch()
    Path("in/notes.txt").touch()
    outcome = command(OTSU)
    assert outcome.code == 1
    assert "5 segmented, 1 failed" in outcome.err
    assert {row["file"]: (row["status"], row["output"]) for row in table()} == {
        "a.png": ("ok", "a_png_.tif"),
        "a.tif": ("ok", "a_tif.tif"),
        "a_png.npy": ("ok", "a_png.tif"),
        "cut.tif": ("failed", ""),
        "empty.tif": ("ok", "empty.tif"),
        "plate 1/=細胞.PNG": ("ok", "plate 1/=細胞.tif"),
    }
    assert_array_equal(gs.read("out/plate 1/=細胞.tif"), (field() > 99) * 255)
    assert "one grey level" in next(row for row in table() if row["file"] == "empty.tif")["message"]


def test_a_row_for_each_plane(command):
    gs.write("in/=t.tif", gs.Image(np.stack([field(0), field(1)]), "TYX"))
    assert command(f"{OTSU} --crop :12,: --foreground dark").code == 0
    first, second = table()
    assert first == {
        "file": "'=t.tif",
        "plane": "T=0",
        "output": "'=t.tif",
        "status": "ok",
        "message": "",
        "method": "otsu",
        "settings": '{"crop": [[0, 12], [0, 32]], "classes": 2}',
        "thresholds": "29",
        "foreground_share": "0.875",
        "objects": "",
        "polarity": "dark",
        "version": gs.__version__,
    }
    assert (second["plane"], second["thresholds"]) == ("T=1", "30")


def test_outputs_and_masks_inside_the_input_are_not_inputs(command):
    save_fields(3)
    roi = field() % 2 == 0
    gs.write("in/roi/000.png", roi)
    gs.write("in/roi/001.png", ~roi)
    for out in ["in/first", "in/first", "in/second"]:
        assert command(f"segment in -o {out} -m otsu --mask in/roi --suffix png").code == 1
        assert [row["status"] for row in table(f"{out}/results.csv")] == ["ok", "ok", "failed"]
    assert_array_equal(gs.read("in/second/001.png"), ((field() > 99) & ~roi) * 255)
    assert "no image named 002" in table("in/second/results.csv")[2]["message"]


def test_a_second_run_does_only_what_is_new_changed_or_missing(command):
    save_fields(4)
    command(OTSU)
    before = times()
    gs.write("in/new.tif", field())
    gs.write("in/001.tif", field(40), overwrite=True)
    Path("out/002.tif").unlink()
    assert "3 segmented, 2 already done" in command(f"{OTSU} -p classes=2 --threads 1").err
    assert {name for name in before if times()[name] == before[name]} == {"000.tif", "003.tif"}
    assert [row["thresholds"] for row in table()] == ["29", "69", "31", "32", "29"]
    assert "5 segmented" in command(f"{OTSU} --overwrite").err


@pytest.mark.parametrize(
    "other",
    ["in -m geostat", "in -m otsu -p classes=3", "in -m otsu --crop 1:,:", "copy -m otsu"],
)
def test_other_settings_never_pass_off_or_replace_old_results(command, other):
    save_fields(2)
    shutil.copytree("in", "copy")
    command(OTSU)
    before = times(), table()
    outcome = command(f"segment {other} -o out")
    assert outcome.code == 2
    assert "other settings" in outcome.err
    assert (times(), table()) == before
    assert "2 segmented" in command(f"segment {other} -o out --overwrite").err


@pytest.mark.parametrize("name", ["000.tif", "results.csv"])
def test_files_of_the_user_are_kept(command, name):
    save_fields(2)
    Path("out").mkdir()
    Path("out", name).write_text("mine")
    assert command(OTSU).code == 2
    assert Path("out", name).read_text() == "mine"


def test_a_corrected_mask_is_kept(command):
    save_fields(2)
    command(OTSU)
    gs.write("out/000.tif", field(), overwrite=True)
    assert command(OTSU).code == 2
    assert_array_equal(gs.read("out/000.tif"), field())


def test_an_input_is_never_overwritten(command):
    save_fields(2)
    assert "never overwritten" in command("segment in/*.tif -o in --overwrite").err
    assert_array_equal(gs.read("in/000.tif"), field())


def test_a_failure_owns_up_to_an_old_output(command):
    save_fields(2)
    command(OTSU)
    Path("in/001.tif").write_text("spoilt")
    assert command(OTSU).code == 1
    assert table()[1]["message"].endswith("001.tif is from an earlier run")


def test_a_full_disk_stops_the_run_and_the_same_command_finishes_it(command, monkeypatch):
    def fill(finished, path, **options):
        if len(times()) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        finished.rename(path)

    save_fields(6)
    with monkeypatch.context() as patch:
        patch.setattr("geoseg_rs.batch.run.put_in_place", fill)
        outcome = command(OTSU)
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert sorted(row["status"] for row in table()) == ["ok"] * 2 + ["pending"] * 4
    assert "4 segmented, 2 already done" in command(OTSU).err


def test_the_table_of_objects_follows_the_outputs(command):
    save_fields(2)
    gs.write("in/z.tif", gs.Image(field(shape=(3, 24, 32)), "ZYX"))
    command(OTSU)
    assert "3 segmented" in command(f"{OTSU} --table").err
    found = [(row["file"], row["pixels"], row["centroid_z"]) for row in table("out/objects.csv")]
    assert found == [("000.tif", "96", ""), ("001.tif", "96", ""), ("z.tif", "288", "1.0")]
    command(f"{OTSU} --foreground dark --overwrite")
    assert not Path("out/objects.csv").exists()


def test_separate_commands_add_to_one_table(command):
    save_fields(2)
    command("segment in/000.tif -o out -m otsu")
    command("segment in/001.tif -o out -m geostat")
    assert [row["method"] for row in table()] == ["otsu", "geostat"]


@pytest.mark.parametrize("scale", [1, 0.37])
@pytest.mark.parametrize("method", ["otsu", "geostat"])
def test_one_threshold_for_all_files_is_that_of_their_stack(command, method, scale):
    stack = np.stack([field(seed) * scale for seed in (0, 20, 45)])
    for index, plane in enumerate(stack):
        gs.write(f"in/{index}.tif", plane)
    Path("in/3.tif").touch()
    expected = gs.segment(stack, method, axes="TYX", shared=True)
    line = f"segment in -o out -m {method} --shared files"
    assert command(line).code == 1
    *rows, bad = table()
    assert bad["status"] == "failed"
    found = {(row["method"], float(row["thresholds"])) for row in rows}
    assert found == {(method, *expected.thresholds)}
    assert json.loads(rows[0]["settings"])["shared"] == "files"
    assert_array_equal([gs.read(f"out/{i}.tif") for i in range(3)], expected.foreground * 255)

    gs.write("in/3.tif", stack[2] * 3, overwrite=True)
    assert "other settings" in command(line).err
