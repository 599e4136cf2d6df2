import doctest
import importlib
import pkgutil

import numpy as np
import pytest

import geoseg_rs as gs

MODULES = [found.name for found in pkgutil.walk_packages(gs.__path__, "geoseg_rs.")]


@pytest.mark.parametrize("name", ["geoseg_rs", *MODULES])
def test_examples_run(name, tmp_path, monkeypatch):
    if "napari" in name:
        pytest.importorskip("napari")
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for example in doctest.DocTestFinder().find(
        importlib.import_module(name), extraglobs={"gs": gs, "np": np}
    ):
        runner.run(example)
    assert runner.failures == 0
