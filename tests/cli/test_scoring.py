import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat

import geoseg_rs as gs
from commands import field, runner, save_fields, table

SQUARE = field() > 100


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    return runner(capfd)


def test_evaluate_prints_what_python_gives(command):
    ours, inside = np.roll(SQUARE, 2, 0), field() % 5 > 0
    for name, pixels in {"a": ours, "b": SQUARE, "c": SQUARE[::-1, ::-1], "m": inside}.items():
        gs.write(f"{name}.png", pixels)
    done = command("evaluate a.png b.png c.png --mask m.png --spacing 2,1 --format json")
    expected = gs.evaluate(ours, [SQUARE, SQUARE[::-1, ::-1]], mask=inside, spacing=(2, 1))
    assert (done.code, json.loads(done.out), done.err) == (0, [{"file": "a.png"} | expected], "")
    assert command("evaluate a.png b.png --metric dice").out.split()[2:] == ["dice", "0.75"]


def test_evaluate_matches_folders_and_names_the_rest(command):
    for name in [
        "p/a.tif",
        "p/b.png",
        "p/cut.png",
        "p/lone.png",
        "t/a.png",
        "t/spare.png",
        "t/cut.png",
    ]:
        gs.write(name, SQUARE)
    people = np.empty(2, object)
    people[:] = [{"Segmentation": SQUARE * 1}, {"Segmentation": SQUARE * 0}]
    savemat("t/b.mat", {"groundTruth": people})
    Path("p/cut.png").write_bytes(Path("p/cut.png").read_bytes()[:50])
    done = command("evaluate p t --metric dice --threads 1")
    assert done.out.split()[2:] == ["p/a.tif", "1.0000", "p/b.png", "0.5000", "mean", "0.7500"]
    assert done.code == 1
    assert all(name in done.err for name in ("lone.png", "spare.png", "cut.png"))


def test_black_on_white_is_noticed(command):
    gs.write("a.png", SQUARE)
    gs.write("ink.png", ~SQUARE)
    assert "--truth-foreground dark" in command("evaluate a.png ink.png").err
    assert "--prediction-foreground dark" in command("evaluate ink.png a.png").err
    done = command("evaluate a.png ink.png --truth-foreground dark --format json")
    assert (json.loads(done.out)[0]["dice"], done.err) == (1, "")


def test_evaluate_works_in_blocks(command):
    pytest.importorskip("dask")
    gs.write("a.tif", SQUARE)
    done = command("evaluate a.tif a.tif --lazy --format json")
    assert json.loads(done.out)[0]["rand_index"] == 1
    assert "no distances" in done.err


def test_compare_does_the_rest_of_a_batch(command):
    save_fields(2)
    Path("in/cut.tif").write_bytes(Path("in/000.tif").read_bytes()[:40])
    for name in ("000", "cut", "spare"):
        gs.write(f"in/truth/{name}.png", SQUARE)
    done = command("compare in -o in/out --truth in/truth -m geostat -p lags=2 --zoom 0:9,0:9")
    assert done.code == 1
    assert "-m geostat -p lags=2 --foreground bright" in done.out
    assert all(name in done.err for name in ("001.tif", "spare.png", "cut.tif"))
    assert [(row["image"], row["dice"], row["status"]) for row in table("in/out/results.csv")] == [
        ("000.tif", "1.0", "ok"),
        ("001.tif", "", "ok"),
        ("cut.tif", "", "failed"),
    ]
    assert len(list(Path("in/out/figures").glob("*.png"))) == 4
    assert "out/" not in command("threshold in -m otsu").out
    assert command("compare in -o in/out -m otsu").code == 2


def test_compare_takes_masks_and_label_images(command):
    gs.write("a.png", field())
    gs.write("mask.png", field() < 120)
    gs.write("seeds.png", np.pad([[True]], ((10, 13), (10, 21))))
    done = command(
        "compare a.png -o out -m otsu -m region_growing -p seeds=seeds.png --mask mask.png"
    )
    otsu, grown = table()
    assert (done.code, grown["method"], grown["message"]) == (0, "region_growing:seeds=image", "")
    assert int(otsu["threshold"]) == gs.threshold(field(), "otsu", mask=field() < 120)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare in -o in/000.tif -m otsu", "-o takes a folder"),
        ("compare in -o out -m nope", "no method 'nope'"),
        ("compare in -o out -m otsu --zoom 3", "--zoom takes"),
        ("compare in -o out -m otsu --rank-by f1", "no metric"),
        ("compare in -o out -m otsu --truth in/000.tif", "need a folder as --truth"),
        ("evaluate in in --spacing wide", "--spacing takes"),
        ("evaluate in nowhere", "no such file"),
        ("variogram in -o plot.txt", "-o takes"),
    ],
)
def test_mistakes_get_one_line(command, line, message):
    save_fields(3)
    done = command(line)
    assert (done.code, done.err.count("\n")) == (2, 1)
    assert message in done.err
    assert not Path("out").exists()


def test_variogram_finds_the_noise_and_the_size_of_objects(command):
    image, _ = gs.sample_scene()
    gs.write("$a^$.tif", image / np.float32(10))
    (found,) = json.loads(command("variogram '$a^$.tif' --format json -o plot.png").out)
    assert found["gamma"] == pytest.approx(gs.semivariogram(image, found["lags"]).gamma / 100, 1e-4)
    assert found["nugget"] == pytest.approx(0.36, 0.25)
    assert 15 < found["range"] < 40
    assert gs.read("plot.png").shape[1] > 1000
    assert command("variogram '$a^$.tif' -o plot.png").code == 2
    assert command("variogram '$a^$.tif' --lags 3 --format csv").out.count("\n") == 4


def test_variogram_tells_apart_images_with_one_histogram(command, data):
    done = command("variogram", data / "kerwin" / "same-histogram-*.png")
    nuggets = [float(part.split(",")[0]) for part in done.out.split("nugget ")[1:]]
    assert nuggets[1] * 10 < nuggets[0] < nuggets[2] / 10


def test_demo_can_be_repeated_and_spares_other_files(command):
    assert command("demo").code == 0
    done = command("demo")
    dice = gs.metrics.dice(gs.read("geoseg-demo/result.png"), "geoseg-demo/truth.png")
    assert (done.code, dice > 0.9) == (0, True)
    assert f"Dice {dice:.3f}" in done.out
    assert Path("geoseg-demo/report.html").exists()
    shutil.copy("geoseg-demo/truth.png", "image.png")
    assert command("demo -o .").code == 2
    assert Path("image.png").read_bytes() == Path("geoseg-demo/truth.png").read_bytes()
