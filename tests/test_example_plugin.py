import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import geoseg_rs as gs

EXAMPLE = Path(__file__).parents[1] / "examples" / "plugin"
NAMES = ["midrange", "local_peaks"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs Python in a folder where pip has installed the example."""
    folder = tmp_path_factory.mktemp("plugin")
    source = shutil.copytree(EXAMPLE, folder / "source")
    install = ["install", "--no-deps", "--no-build-isolation", "--no-index", "--target"]
    subprocess.run([sys.executable, "-m", "pip", *install, folder / "site", source], check=True)
    gs.write(folder / "scene.png", gs.sample_scene()[0])
    options = {"cwd": folder, "env": {**os.environ, "PYTHONPATH": str(folder / "site")}}

    def python(*arguments):
        return subprocess.check_output([sys.executable, *arguments], text=True, **options)

    python.folder = folder
    return python


def command(run, *arguments):
    return run("-c", "from geoseg_rs.cli import main; raise SystemExit(main())", *arguments)


def test_the_command_lists_segments_and_compares_with_it(run):
    listed = command(run, "methods")
    assert all(name in listed for name in NAMES)
    command(run, "segment", "scene.png", "-o", "mask.png", "-m", "midrange", "-p", "share=0.25")
    image = gs.read(run.folder / "scene.png").pixels
    cut = image.min() + 0.25 * (image.max() - image.min())
    assert ((gs.read(run.folder / "mask.png").pixels > 0) == (image > cut)).all()
    command(run, "compare", "scene.png", "-o", "report", "-m", NAMES[0], "-m", NAMES[1])
    (page,) = (run.folder / "report").glob("*.html")
    assert all(name in page.read_text() for name in NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_it_conforms_and_runs_on_dask(run, name):
    program = f"""
import dask.array as da, geoseg_rs as gs
from geoseg_rs.testing import check_method
check_method({name!r})
image = gs.read("scene.png").pixels
lazy = gs.segment(da.from_array(image, 100), {name!r}).labels
print((lazy.compute() == gs.segment(image, {name!r}).labels).all())
"""
    assert run("-c", program) == "True\n"
