"""Files, folders and patterns, and pairing by stem."""

from pathlib import Path

import pytest

from geoseg_rs.io import Found, StemIndex, find_images
from geoseg_rs.io.finding import OUTPUT_MARK


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(*names):
        for name in map(Path, names):
            name.parent.mkdir(parents=True, exist_ok=True)
            name.touch()

    return make


def stems(*inputs, **options):
    return [found.stem for found in find_images(inputs, **options)]


def test_folders_are_mirrored_and_strays_passed_over(tree):
    tree("in/b.TIF", "in/x/a.1.ome.tif", "in/s.zarr/0/a.png", "in/.DS_Store", "in/._b.TIF")
    tree("in/Thumbs.db", "in/.cache/c.png", "in/out/b.tif", "in/old/b.tif", f"in/old/{OUTPUT_MARK}")
    assert stems("in", exclude="in/out") == ["b", "s", "x/a.1"]
    assert stems("in/**/*.[tT]*", exclude="in/out") == ["b", "x/a.1"]
    assert stems("in/old") == ["b"]


def test_inputs_of_one_name_are_told_apart(tree):
    tree("p1/a.png", "p2/a.png", "p2/b.png", "p2/notes.txt")
    assert stems("p1/a.png", "p2/b.png", "p2/notes.txt", "./p1/a.png") == ["a", "b"]
    assert stems("p1/a.png", "p2/a.png") == ["p1/a", "p2/a"]
    assert stems("p1", "p2") == stems("p*") == ["p1/a", "p2/a", "p2/b"]


def test_a_name_that_exists_is_no_pattern(tree):
    tree("[a].png", "a.png", "b.png")
    assert stems("[a].png", "b.png") == ["[a]", "b"]


def test_a_loop_of_links_ends(tree):
    tree("in/x/a.png")
    Path("in/x/up").symlink_to("..")
    assert stems("in") == ["x/a"]


def test_nothing_found_is_an_error(tree):
    tree("in/notes.txt")
    with pytest.raises(FileNotFoundError, match="no image in in"):
        find_images(["in"])
    with pytest.raises(FileNotFoundError, match="no such file or folder: typo"):
        find_images(["in", "typo"])


def test_partners_are_matched_by_stem_and_never_guessed(tree):
    tree("m/a.png", "m/p1/a.png", "m/p1/B.png", "m/c.png", "m/c.tif", "m/d.ome.tif")

    def match(name):
        return StemIndex("m").match(Found(Path(name), Path(name))).as_posix()

    assert match("a.tif") == match("p2/a.tif") == "m/a.png"
    assert match("p1/a.tif") == "m/p1/a.png"
    assert match("p1/b.tif") == "m/p1/B.png"
    assert match("c.tif") == "m/c.tif"
    assert match("d.jpg") == "m/d.ome.tif"
    with pytest.raises(ValueError, match="both"):
        match("c.jpg")
    with pytest.raises(ValueError, match="no image named p2/b"):
        match("p2/b.tif")
    assert StemIndex("m/c.png").match(Found(Path("z.tif"), Path("z.tif"))) == Path("m/c.png")
