import dask.array as da
import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

import geoseg_rs as gs
from geoseg_rs.testing import check_method


def shaded_discs(keep=np.s_[:]):
    """Discs 60 above a ground that rises by 150, in the columns that are kept."""
    y, x = np.indices((256, 384))
    truth = np.zeros(y.shape, bool)
    truth[:, keep] = (np.hypot(y % 32 - 16, x % 32 - 16) < 8)[:, keep]
    noise = np.random.default_rng(0).normal(0, 3, y.shape)
    return (20 + 150 * x / 384 + 60 * truth + noise).round(), truth


@pytest.mark.parametrize("using", ["otsu", "geostat", "li", "minimum", "edge_otsu"])
def test_uneven_lighting_is_followed(using):
    image, truth = shaded_discs()
    assert (gs.segment(image, "otsu").foreground != truth).mean() > 0.1
    assert (gs.segment(image, "tiled", using=using).foreground != truth).mean() < 0.002


@pytest.mark.parametrize("foreground", ["bright", "dark"])
def test_tiles_of_one_class_are_passed_over(foreground):
    image, truth = shaded_discs(np.s_[:96])
    seg = gs.segment(image if foreground == "bright" else -image, "tiled", foreground=foreground)
    assert seg.details["tiles_used"] == 12
    np.testing.assert_array_equal(seg.foreground, truth)


def test_a_tile_inside_an_object_is_foreground():
    truth = np.hypot(*np.indices((200, 200)) - 100) < 70
    image = 50 + 80 * truth + np.random.default_rng(0).normal(0, 4, truth.shape)
    np.testing.assert_array_equal(gs.segment(image, "tiled", tile=25).foreground, truth)


def test_thresholds_are_linear_between_the_centres_of_tiles():
    image = np.random.default_rng(0).integers(0, 200, (30, 40)) + 3 * np.arange(40)
    seg = gs.segment(image, "tiled", tile=10, separation=0)
    thresholds = seg.details["tile_thresholds"]
    for (row, column), t in np.ndenumerate(thresholds):
        tile = image[10 * row :, 10 * column :][:10, :10]
        split = gs.threshold(tile, "otsu")
        assert t == (split + tile[tile > split].min()) / 2
    centres = [4.5 + 10 * np.arange(count) for count in thresholds.shape]
    places = np.moveaxis(np.indices(image.shape), 0, -1).clip(4.5, [24.5, 34.5])
    surface = RegularGridInterpolator(centres, thresholds)(places)
    assert ((seg.foreground == (image > surface)) | np.isclose(image, surface)).all()


def test_with_no_tile_of_two_classes_the_threshold_is_global():
    noise = np.random.default_rng(0).normal(100, 0.5, (128, 128)).round()
    seg = gs.segment(noise, "tiled")
    assert "no tile" in seg.details["status"]
    np.testing.assert_array_equal(seg.labels, gs.segment(noise, "otsu").labels)


def test_a_masked_tile_takes_its_neighbours_threshold():
    image, truth = shaded_discs()
    mask = np.ones(image.shape, bool)
    mask[:130, 90:200] = False
    np.testing.assert_array_equal(gs.segment(image, "tiled", mask=mask).foreground, truth & mask)


def test_chunks_need_not_line_up_with_tiles(monkeypatch):
    monkeypatch.setattr("geoseg_rs.chunked.grid.BLOCK_PIXELS", 1)
    image = shaded_discs(np.s_[100:300])[0] / 7
    lazy, whole = (gs.segment(form, "tiled") for form in (da.from_array(image, 70), image))
    np.testing.assert_array_equal(lazy.details["tile_thresholds"], whole.details["tile_thresholds"])
    np.testing.assert_array_equal(lazy.labels, whole.labels)


def test_another_method_keeps_the_conventions():
    check_method("tiled", using="geostat", options={"lags": 2}, tile=40)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"using": "sauvola"}, "no global threshold"),
        ({"options": {"classes": 3}}, "one threshold"),
        ({"using": "manual", "options": {"threshold": 1}}, "one threshold"),
        ({"options": {"lags": 3}}, "lags"),
        ({"tile": (4, 4, 4)}, "tile"),
    ],
)
def test_a_wrong_setting_is_named(wrong, message):
    with pytest.raises(gs.SettingError, match=message):
        gs.segment(np.eye(5), "tiled", **wrong)
