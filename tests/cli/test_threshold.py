"""`threshold`, `methods`, and the application round them."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import geoseg_rs as gs
from commands import PROGRAM, field, runner, save_fields


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    gs.write("a.png", field())
    return runner(capfd)


def test_all_global_methods_by_default(command):
    outcome = command("threshold a.png --format json")
    found = {row["method"]: row["threshold"] for row in json.loads(outcome.out)}
    assert outcome.code == 0
    assert {"otsu", "geostat", "fcm"} <= found.keys()
    assert all(t == gs.threshold(field(), name) for name, t in found.items() if t is not None)


def test_a_setting_goes_to_the_methods_that_have_it(command):
    outcome = command("threshold a.png -m otsu -m geostat -p classes=3 --format json")
    otsu, geostat = json.loads(outcome.out)
    assert otsu["file"] == "a.png"
    assert otsu["threshold"] == [*gs.threshold(field(), "otsu", classes=3)]
    assert geostat["threshold"] == gs.threshold(field(), "geostat")
    assert command("threshold a.png -m otsu -m geostat -p size=3").code == 2


def test_table_and_csv(command):
    Path("a.png").rename("=a.png")
    assert command("threshold =a.png -m otsu").out == "file    otsu\n=a.png  29\n"
    assert command("threshold =a.png -m otsu --format csv").out == (
        "file,plane,method,threshold,message\n'=a.png,,otsu,29,\n"
    )


def test_the_table_has_a_row_for_each_file_and_folds_to_the_terminal(command, monkeypatch):
    gs.write("b.png", field(1))
    line = "threshold . -m otsu -m kmeans -m geostat"
    monkeypatch.setenv("COLUMNS", "28")
    assert command(line).out.splitlines() == [
        "file   otsu  kmeans  geostat",
        "a.png  29    29      29",
        "b.png  30    30      30",
    ]
    monkeypatch.setenv("COLUMNS", "27")
    assert command(line).out.split("\n\n")[1] == "file   geostat\na.png  29\nb.png  30\n"


def test_a_remark_of_all_methods_is_printed_once(command):
    gs.write("flat.png", field() * 0)
    assert command("threshold flat.png").out.count("one grey level") == 1


def test_planes_and_files_apart_or_together(command):
    save_fields(3)
    stack = np.stack([field(seed) for seed in range(3)])
    gs.write("t.tif", gs.Image(stack, "TYX"))

    def found(line):
        return [row["threshold"] for row in json.loads(command(f"{line} --format json").out)]

    for source, shared in [("t.tif", "planes"), ("in", "files")]:
        assert found(f"threshold {source} -m otsu") == [29, 30, 31]
        assert found(f"threshold {source} -m otsu --shared {shared}") == [31]


def test_a_bad_file_stops_no_other(command):
    Path("b.png").touch()
    outcome = command("threshold . -m otsu")
    assert (outcome.code, outcome.err) == (1, "error: cannot read b.png: it is empty\n")
    assert "29" in outcome.out


def test_a_method_with_no_answer_says_why(command):
    gs.write("two.png", field() > 99)
    outcome = command("threshold two.png -m otsu -p classes=3")
    assert outcome.code == 1
    assert "needs 3 distinct values" in outcome.out


def test_methods_are_listed_and_described(command):
    listed = command("methods").out.split()
    assert set(gs.methods()) <= set(listed)
    described = command("methods geostat").out
    assert "lags (default 3)" in described
    assert ">>>" not in described
    assert command("methods otzu").code == 2


def test_help_and_version(command):
    assert "segment" in command("").out
    assert "overwrite" in command("segment -h").out
    assert command("--version").out == f"geoseg-rs {gs.__version__}\n"


def test_the_shell_completes_method_names():
    words = {"COMP_WORDS": "geoseg-rs segment -m geo", "COMP_CWORD": "3"}
    environment = os.environ | words | {"_GEOSEG_RS_COMPLETE": "complete_bash"}
    assert subprocess.check_output(PROGRAM, env=environment, text=True).split() == ["geostat"]


def test_a_threshold_imports_no_heavy_library(command):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run(
        [*PROGRAM, "threshold", "a.png"],
        env=environment,
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"scipy", "matplotlib", "dask", "rich", "tifffile"}
