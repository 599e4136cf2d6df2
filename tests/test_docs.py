"""The manual's examples run, its links lead somewhere, and its generated page is current.

Blocks marked ``python`` run in order, in one namespace for each page. In blocks marked ``sh``, the
lines that start with ``geoseg-rs`` run. Each page has its own folder of stand-in files.
"""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import geoseg_rs as gs
from geoseg_rs.cli.app import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NEEDS_DASK = re.compile(r"import dask|\.zarr")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-ins")
    image, truth = gs.sample_scene((96, 128))
    y, x = np.indices(image.shape)
    eye = np.hypot(y - 48, x - 64) < 46
    vessel = eye & (abs(y - 48 - 10 * np.sin(x / 15)) < 2)
    fundus = (eye * (1 - 0.3 * vessel))[..., None] * [200, 120, 40] + 2
    files = {
        "cells.tif": gs.Image(np.stack([image] * 3), "ZYX", {"Z": 0.3, "Y": 0.1, "X": 0.1}, "um"),
        **dict.fromkeys(["nuclei.tif", "angiogram.tif", "puncta.tif", "slide.tif"], image),
        **dict.fromkeys(["nuclei/A01.tif", "plates/1/A01.tif", "images/a.png"], image),
        "truth/a.png": truth,
        **dict.fromkeys(["roi.png", "retina/fov/a.png"], eye),
        "pages/a.png": 255 - image,
        "pages-truth/a.png": ~truth,
        **dict.fromkeys(["fundus.png", "retina/images/a.png"], fundus.astype(np.uint8)),
        **dict.fromkeys(["retina/truth/a.png", "retina/truth2/a.png"], vessel),
    }
    for name, pixels in files.items():
        gs.write(folder / name, pixels)
    return folder


@each_page
def test_examples_run(page, stand_ins, tmp_path, monkeypatch):
    shutil.copytree(stand_ins, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        assert language, f"a block does not say what it holds:\n{code}"
        if language in ("python", "sh") and NEEDS_DASK.search(code):
            pytest.importorskip("dask")
        if language == "python":
            exec(compile(code, f"an example in {page.name}", "exec"), names)
        elif language == "sh":
            for line in re.findall(r"^geoseg-rs (.*)", code.replace("\\\n", ""), re.MULTILINE):
                assert run(shlex.split(line, comments=True)) == 0, line


def test_the_calls_in_the_tables_of_other_tools_run():
    image, truth = gs.sample_scene((96, 128))
    markers = np.zeros(image.shape, int)
    markers[5, 5], markers[50, 50] = 1, 2
    names = {"gs": gs, "x": image, "rgb": np.dstack([image] * 3), "markers": markers}
    names |= {"seg": gs.segment(image), "truth": truth, "roi": ~truth}
    calls = re.findall(r"`(gs\.[^`]+\))`", (ROOT / "docs/coming-from.md").read_text("utf-8"))
    assert calls
    for call in calls:
        eval(call, names | {"image": image})


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!\w+://)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in prose(PAGES[0])] == []


def test_the_page_of_methods_is_current():
    tool = runpy.run_path(str(ROOT / "tools" / "methods_page.py"))
    assert tool["PAGE"].read_text("utf-8") == tool["page"](), "run python tools/methods_page.py"
