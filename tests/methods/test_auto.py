import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage

import geoseg_rs as gs
from scenes import dice, discs, lighting, photographed, with_hot_pixels

LABELS = discs()
TRUTH = LABELS > 0
IMAGE = photographed(TRUTH, noise=10, light=lighting("ramp"))
LIGHTS = ["even", "ramp", "vignette", "spotlight", "waves"]


def auto(image, **settings):
    return gs.segment(image, "auto", **settings)


def continents():
    field = ndimage.gaussian_filter(np.random.default_rng(3).normal(size=(256, 256)), 25)
    truth = field > np.quantile(field, 0.72)
    return photographed(truth, noise=7, blur=1.5), truth


def stained_page():
    field = ndimage.gaussian_filter(np.random.default_rng(4).normal(size=(192, 256)), 4)
    strokes = np.abs(field) < 1.2 * np.hypot(*np.gradient(field))
    stain = ndimage.gaussian_filter(discs(radius=40, count=2) > 0, 6, output=float)
    return photographed(strokes, blur=0.6, light=50 * stain), strokes


def one_glaring_object():
    heights = np.where(LABELS == 20, 25, TRUTH)
    return photographed(heights), TRUTH


def hot_clusters():
    """They are marked as objects, but must not hide the others."""
    return ndimage.maximum_filter(with_hot_pixels(0 * IMAGE, 3e-4), 3) | IMAGE, TRUTH


SCENES = {
    "plain": (lambda: (photographed(TRUTH), TRUTH), 0.96),
    "blurred": (lambda: (photographed(TRUTH, blur=2.5), TRUTH), 0.92),
    "noisy": (lambda: (photographed(TRUTH, noise=50), TRUTH), 0.88),
    "hot pixels": (lambda: (with_hot_pixels(IMAGE), TRUTH), 0.95),
    "hot clusters": (hot_clusters, 0.9),
    "unequal": (lambda: (photographed(TRUTH * (1 + LABELS % 3)), TRUTH), 0.95),
    "glaring": (one_glaring_object, 0.94),
    "large": (continents, 0.985),
    "strokes": (stained_page, 0.86),
}


@pytest.mark.parametrize("name", SCENES)
def test_accuracy_in_either_polarity(name):
    make, least = SCENES[name]
    image, truth = make()
    bright, dark = auto(image), auto(65_535 - image)
    assert (bright.params["foreground"], dark.params["foreground"]) == ("bright", "dark")
    assert min(dice(bright, truth), dice(dark, truth)) > least


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize(("radius", "count"), [(4, 80), (8, 25), (35, 2)])
def test_accuracy_under_uneven_light(light, radius, count):
    truth = discs(radius=radius, count=count) > 0
    assert dice(auto(photographed(truth, light=lighting(light))), truth) > 0.9


def test_print_in_a_deep_shadow_is_found_also_in_chunks(monkeypatch):
    monkeypatch.setattr("geoseg_rs.chunked.grid.BLOCK_PIXELS", 1)
    _, strokes = stained_page()
    light = (230 - 180 * np.linspace(1, 0, strokes.shape[1]) ** 4) * (1 - 0.5 * strokes)
    page = np.random.default_rng(0).normal(ndimage.gaussian_filter(light, 0.6), 1).round()
    found = auto(page).foreground
    assert dice(found[:, :20], strokes[:, :20]) > 0.85
    np.testing.assert_array_equal(auto(da.from_array(page, (70, 97))).foreground, found)


@pytest.mark.parametrize("zoom", [0.5, 2, 4])
def test_the_scale_follows_the_resolution(zoom):
    noisy = photographed(TRUTH, noise=25)
    seg = auto(ndimage.zoom(noisy, zoom, order=1, grid_mode=True, mode="nearest"))
    truth = ndimage.zoom(TRUTH * 1.0, zoom, order=1, grid_mode=True, mode="nearest") >= 0.5
    assert 11 <= seg.params["scale"] / zoom <= 23
    assert dice(seg, truth) > 0.88


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("noise", [0, 0.4, 3, 30, "shot"])
def test_an_empty_field_gives_nothing(light, noise):
    if noise == "shot":
        field = np.random.default_rng(0).poisson(20 + lighting(light) / 10)
    else:
        field = photographed(0 * TRUTH, noise, light=lighting(light))
    seg = auto(with_hot_pixels(field) if noise else field)
    assert not seg.foreground.any()
    assert seg.details["status"] != "ok"


@pytest.mark.parametrize("sign", [1, -1])
def test_one_speck_in_a_wide_field_is_found(sign):
    truth = np.zeros((1500, 1500), bool)
    truth[700:706, 900:906] = True
    assert dice(auto(photographed(sign * truth, noise=8)), truth) > 0.75


def test_a_volume_follows_its_spacing():
    truth = discs((24, 80, 96), radius=9, count=14, spacing=(3, 1, 1)) > 0
    deeper_is_darker = -6 * np.arange(24)[:, None, None]
    pixels = photographed(truth, noise=30, blur=(0.3, 0.8, 0.8), light=deeper_is_darker)
    seg = auto(gs.Image(pixels, "ZYX", {"Z": 0.3, "Y": 0.1, "X": 0.1}))
    assert 11 <= seg.params["scale"] <= 23
    assert dice(seg, truth) > 0.9


def test_a_far_outlier_changes_next_to_nothing():
    image = IMAGE / IMAGE.max()
    spoiled = image.copy()
    spoiled[0, 0] = spoiled[100, 100] = -9999
    assert np.count_nonzero(auto(spoiled).labels != auto(image).labels) <= 2


@pytest.mark.parametrize("factor", [1e-200, 1 / 255, 1e200])
def test_the_unit_of_brightness_does_not_matter(factor):
    assert dice(auto(IMAGE * factor), auto(IMAGE).labels) > 0.999


def test_a_rectangular_mask_is_a_crop():
    window, mask = np.s_[17:150, 31:222], np.zeros(IMAGE.shape, bool)
    mask[window] = True
    masked = auto(np.where(mask, IMAGE, 60_000), mask=mask)
    np.testing.assert_array_equal(masked.labels, auto(IMAGE, crop=window).labels)


def test_accuracy_inside_a_ragged_mask():
    mask = (discs(radius=70, count=3, seed=5) > 0) & (
        np.random.default_rng(0).random(IMAGE.shape) > 0.1
    )
    assert dice(auto(IMAGE, mask=mask), TRUTH & mask) > 0.94


@pytest.mark.parametrize(
    "image",
    [IMAGE, IMAGE / 7, TRUTH, IMAGE[:5, :6], photographed(0 * TRUTH), continents()[0]],
    ids=["objects", "floats", "two levels", "tiny", "empty", "large"],
)
def test_params_are_resolved_and_repeat_the_run(image):
    seg = auto(image)
    again = auto(image, **seg.params)
    assert "auto" not in seg.params.values()
    assert again.params == seg.params
    np.testing.assert_array_equal(again.labels, seg.labels)


@pytest.mark.parametrize(
    "setting",
    [
        {"foreground": "dark"},
        {"outlier": None},
        {"degree": 0},
        {"noise": 200},
        {"scale": 3},
        {"sigma": 4},
        {"radius": 3},
        {"threshold": 500},
        {"sigma": 1e9, "radius": 1e12, "scale": 1e15},
    ],
    ids=str,
)
def test_each_setting_can_be_overridden(setting):
    image = with_hot_pixels(IMAGE)
    seg = auto(image, **setting)
    assert setting.items() <= seg.params.items()
    assert (seg.labels != auto(image).labels).any()


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([17, 17, 18], [0, 0, 1]),
        ([50, 200, 200], [1, 0, 0]),
        ([0.25, 0.5], [0, 1]),
        ([0, 5, 1_999_999_999, 2_000_000_000], [0, 0, 1, 1]),
    ],
)
def test_a_few_pixels_are_split_as_they_are(values, expected):
    assert auto(np.array([values])).labels.tolist() == [expected]


@pytest.mark.parametrize(
    ("shape", "chunks", "radius"),
    [((300, 400), (70, 97), 4), ((500, 600), (170, 230), 16), ((30, 90, 100), (11, 40, 33), 5)],
)
def test_chunks_give_the_same_bits(shape, chunks, radius, monkeypatch):
    monkeypatch.setattr("geoseg_rs.chunked.grid.BLOCK_PIXELS", 1)
    image = with_hot_pixels(photographed(discs(shape, radius, 40) > 0, noise=40))
    mask = np.random.default_rng(0).random(shape) > 0.01
    mask[..., :13] = False
    whole, chunked = auto(image, mask=mask), auto(da.from_array(image, chunks), mask=mask)
    assert chunked.params == whole.params
    np.testing.assert_array_equal(chunked.labels, whole.labels)


@given(
    arrays(
        np.float32,
        array_shapes(min_dims=2, max_dims=3, max_side=24),
        elements=st.floats(width=32) | st.integers(0, 9),
    )
)
def test_any_array_gives_a_mask(image):
    image.flat[0] = 1
    seg = auto(image, axes="ZYX"[-image.ndim :])
    assert seg.labels.max() <= 1
    assert not seg.labels[~np.isfinite(image)].any()


def test_the_helicopter_and_the_rice(data):
    helicopter = auto(gs.read(data / "kerwin/helicopter.png"))
    rows, columns = np.nonzero(helicopter.labels)
    assert helicopter.params["foreground"] == "dark"
    assert 100 < np.ptp(columns) < 160 and np.ptp(rows) < 90
    rice = auto(gs.read(data / "kerwin/rice.tif")).foreground
    assert 0.2 < rice[:64].mean() < 0.36 and 0.2 < rice[-64:].mean() < 0.36


def test_the_blank_field(data):
    assert auto(gs.read(data / "blank/L01_s2.tif")).details["status"].startswith("nothing here")
