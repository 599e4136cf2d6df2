"""`segment` on one file, and the errors that a user meets."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import geoseg_rs as gs
from commands import field, runner, table


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    gs.write("a.png", field())
    return runner(capfd)


def test_the_options_are_those_of_the_function(command):
    rgb = np.dstack([field(seed, dtype="u1") for seed in range(3)])
    roi = field(5) % 7 > 0
    gs.write("rgb.png", rgb)
    gs.write("roi.png", roi)
    outcome = command(
        "segment rgb.png -o m.png -m geostat -p lags=1,3 -p estimator=per_lag --mask roi.png "
        "--crop 2:-2,:30 --foreground dark --channel green"
    )
    chosen = {"mask": roi, "crop": np.s_[2:-2, :30], "foreground": "dark", "channel": 1}
    expected = gs.segment(rgb, "geostat", lags=(1, 3), estimator="per_lag", **chosen)
    assert (outcome.code, outcome.err) == (0, "")
    assert str(expected.thresholds[0]) in outcome.out.split()
    assert_array_equal(gs.read("m.png"), expected.foreground * 255)


def test_steps_before_the_method_see_nothing_outside_the_crop(command):
    pixels = field(shape=(48, 64)) + np.arange(64, dtype=np.uint16)
    pixels[20, 40] = pixels[:, 56:] = 60_000
    gs.write("b.png", pixels)
    line = "segment b.png -o m.png -m otsu --crop :,:56 --hot-pixels --denoise 0.7 --flatten 12"
    assert command(line).code == 0
    assert_array_equal(gs.read("m.png"), (field(shape=(48, 64)) > 99) * 255)


@pytest.mark.parametrize(("out", "rows"), [("m.tif", "m.csv"), ("out", "out/objects.csv")])
def test_steps_after_the_method_and_the_table_of_objects(command, out, rows):
    y, x = np.ogrid[:40, :60]
    discs = (np.hypot(y - 20, x - 20) < 11) | (np.hypot(y - 20, x - 39) < 11)
    pixels = discs * np.uint8(200)
    pixels[20, 20], pixels[2, 2] = 0, 200
    gs.write("m.png", pixels)
    line = f"segment m.png -o {out} -m otsu --fill-holes --split --min-area 5 --table"
    assert command(line).code == 0
    labels = gs.read(Path(rows).with_name("m.tif")).pixels
    assert_array_equal(labels > 0, discs)
    assert {int(row["label"]): int(row["pixels"]) for row in table(rows)} == {
        label: np.count_nonzero(labels == label) for label in {labels[20, 20], labels[20, 39]}
    }
    assert len(table(rows)) == 2


def test_the_objects_of_each_plane_are_counted(command):
    pixels = np.zeros((3, 2, 8, 8), np.uint8)
    pixels[0, 1, 1, 1:6:2] = pixels[2, 0, 4, 4] = 200
    gs.write("t.tif", gs.Image(pixels, "TCYX"))
    assert command("segment t.tif a.png -o out -m otsu --table").code == 0
    assert [int(row["objects"]) for row in table()] == [1, 0, 3, 0, 0, 1, 0]
    assert "objects" in command("segment a.png -o m.png --table").out


def test_a_least_area_replaces_the_rule_for_specks(command):
    pixels = field() > 99
    pixels[16:, :], pixels[1, 1] = True, True
    gs.write("b.png", pixels)
    for more, count in [("", 1), ("--min-area 0", 2)]:
        assert (
            command(f"segment b.png -o m.tif -m otsu --split --table --overwrite {more}").code == 0
        )
        assert len(table("m.csv")) == count


def test_the_best_method_is_shown_with_the_options_that_select(command):
    gs.write("truth.png", field() > 99)
    out = command("compare a.png --truth truth.png -o report -m otsu --crop 2:,:").out
    assert out.endswith("-m otsu --foreground bright --crop 2:,:\n")


def test_a_mask_can_be_written_in_black_on_white(command):
    assert command("segment a.png -o m.png -m otsu --invert").code == 0
    assert_array_equal(gs.read("m.png"), (field() < 99) * 255)
    assert "more than two" in command("segment a.png -o n.png -m otsu -p classes=3 --invert").err


def test_a_fundus_needs_no_mask_file(command):
    y, x = np.ogrid[:96, :96]
    eye = np.hypot(y - 48, x - 48) < 44
    gs.write("eye.png", np.where(eye, np.where(x == 48, 120, 180), 2).astype(np.uint8))
    assert command("segment eye.png -o m.png -m otsu --foreground dark --mask fundus").code == 0
    assert set(np.nonzero(gs.read("m.png").pixels)[1]) == {48}


def test_a_setting_can_be_a_file_of_labels(command):
    markers = np.zeros((24, 32), np.uint8)
    markers[1, 1], markers[12, 12] = 4, 9
    gs.write("markers/a.png", markers)
    assert command("segment a.png -o m.png -m watershed -p markers=markers").code == 0
    assert_array_equal(gs.read("m.png"), gs.segment(field(), "watershed", markers=markers))


def test_a_stack_keeps_its_axes_and_scale(command):
    spacing = {"Z": 0.3, "Y": 0.1, "X": 0.1}
    gs.write("z.tif", gs.Image(field(shape=(3, 2, 24, 32)), "ZCYX", spacing, "um"))
    assert "C=1" in command("segment z.tif -o m.tif -m otsu").out
    mask = gs.read("m.tif")
    assert (mask.axes, mask.spacing, mask.unit) == ("ZCYX", spacing, "um")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a.png", "--out"),
        ("typo.png -o m.png", "no such file or folder: typo.png"),
        ("a.png -o m.jpg", "lossy"),
        ("a.png -o out --suffix .jpg", "lossy"),
        ("a.png -o m.png -m otzu", "no method 'otzu'"),
        ("a.png -o m.png -m otsu -p lags=3", "its settings are classes"),
        ("a.png -o m.png -m otsu -p classes=one", "classes must be an integer"),
        ("a.png -o m.png -p classes", "KEY=VALUE"),
        ("a.png -o m.png -m manual", "needs threshold"),
        ("a.png -o m.png --crop 1,2", "--crop takes"),
        ("a.png -o m.png --channel pink", "--channel takes"),
        ("a.png -o m.png --axes QYX", "--axes takes"),
        ("a.png -o m.png --denoise -1", "--denoise takes"),
        ("a.png -o m.png --max-size big", "--max-size takes"),
        ("a.png -o m.png --foreground grey", "bright"),
        ("a.png -o m.png --split --invert", "--invert is for masks"),
        ("a.png -o m.png --threads 0", "--threads"),
        ("a.png -o m.png --mask none.png", "none.png"),
        ("a.png -o ./a.png --overwrite", "never overwritten"),
        (". -o .", "holds the inputs"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(command, line, cause):
    outcome = command(f"segment {line}")
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert cause in outcome.err
    assert list(Path().iterdir()) == [Path("a.png")]
    assert_array_equal(gs.read("a.png"), field())


def test_an_output_is_replaced_only_when_asked(command):
    Path("m.png").write_text("mine")
    assert command("segment a.png -o m.png -m otsu").code == 2
    assert Path("m.png").read_text() == "mine"
    assert command("segment a.png -o m.png -m otsu --overwrite").code == 0
    assert_array_equal(gs.read("m.png"), (field() > 99) * 255)


def test_a_name_cannot_steer_the_terminal(command):
    Path("[red]\x1b[2J\n.png").write_text("not an image")
    outcome = command("segment -o m.png", "[red]\x1b[2J\n.png")
    assert outcome.code == 1
    assert outcome.err.startswith(r"error: cannot read [red]\x1b[2J\n.png: it is not PNG")


def test_the_size_limit_can_be_set(command):
    assert "over the limit of 1 kB" in command("segment a.png -o m.png --max-size 1kB").err
    assert command("segment a.png -o m.png --max-size 2kB").code == 0
