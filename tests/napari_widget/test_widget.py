import os
import sys
import threading
import time

import numpy as np
import pytest

import geoseg_rs as gs
from geoseg_rs.testing.subject import picture, region

napari = pytest.importorskip("napari")
pytestmark = pytest.mark.skipif(
    sys.platform == "linux" and not os.environ.get("DISPLAY"), reason="needs a display"
)


@pytest.fixture(scope="module")
def opened():
    viewer = napari.Viewer()
    viewer.add_image(picture(), name="cells", scale=(0.5, 0.25), translate=(3, 4))
    yield viewer, viewer.window.add_plugin_dock_widget("geoseg-rs", "Segment")[1]
    viewer.close()


def press(widget):
    from qtpy.QtWidgets import QApplication

    widget.run.native.click()
    deadline = time.monotonic() + 60
    while not widget.run.enabled and time.monotonic() < deadline:
        QApplication.processEvents()


def test_the_manifest_is_valid():
    from npe2 import PluginManifest

    PluginManifest.from_distribution("geoseg-rs").validate_imports()


def test_settings_and_mask_give_a_labels_layer_in_place(opened):
    viewer, widget = opened
    widget.mask.value = viewer.add_labels(region(), scale=(0.5, 0.25))
    widget.method.value, widget.foreground.value = "otsu", "dark"
    widget.settings[0].value = "3"
    press(widget)
    layer = viewer.layers["cells otsu"]
    expected = gs.segment(picture(), "otsu", classes=3, foreground="dark", mask=region())
    np.testing.assert_array_equal(layer.data, expected.labels)
    assert (list(layer.scale), list(layer.translate)) == ([0.5, 0.25], [3, 4])


@pytest.mark.parametrize("name", sorted(set(gs.methods()) - {"manual"}))
def test_every_method_runs_with_the_defaults_shown(opened, name):
    viewer, widget = opened
    widget.method.value = name
    press(widget)
    assert viewer.layers[-1].name.startswith(f"cells {name}"), widget.message.value


def test_the_work_is_off_the_gui_thread_and_an_error_is_shown(opened, monkeypatch):
    def fail(*_, **__):
        raise ValueError(f"<b>main: {threading.current_thread() is threading.main_thread()}</b>")

    monkeypatch.setattr("geoseg_rs.napari.widget.segment", fail)
    viewer, widget = opened
    before = len(viewer.layers)
    widget.method.value = "otsu"
    press(widget)
    assert (widget.message.value, len(viewer.layers)) == ("<b>main: False</b>", before)
