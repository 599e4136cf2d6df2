"""The local thresholds, against a loop over windows and against scikit-image."""

import numpy as np
import pytest
import skimage.data
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from skimage import filters

import geoseg_rs as gs

NAMES = ["local_mean", "niblack", "sauvola", "wolf", "phansalkar", "bernsen"]
SETTINGS = {"local_mean": {"offset": 2.5}, "bernsen": {"contrast": 150}}


def literal_threshold(name, image, valid, window, dark):
    m, s, low, high = np.full((4, *image.shape), np.nan)
    for at in zip(*np.nonzero(valid), strict=True):
        box = tuple(
            slice(max(0, i - side // 2), i + side // 2 + 1)
            for i, side in zip(at, window, strict=True)
        )
        near = image[box][valid[box]]
        m[at], s[at], low[at], high[at] = near.mean(), near.std(), near.min(), near.max()
    values, side = image[valid], -1 if dark else 1
    white, t = values.max(), gs.threshold(values, "otsu")
    middle = (values[values <= t].mean() + values[values > t].mean()) / 2
    return {
        "local_mean": m + side * 2.5,
        "niblack": m + side * 0.2 * s,
        "sauvola": m * (1 - side * 0.2 * (s / (white / 2) - 1)),
        "wolf": m + side * 0.5 * (1 - s / (np.nanmax(s) or 1)) * (m - values.min()),
        "phansalkar": m * (1 + 2 * np.exp(-10 * m / white) + 0.25 * (2 * s / white - 1)),
        "bernsen": np.where(high - low >= 150, (low + high) / 2, middle),
    }[name]


@st.composite
def cases(draw):
    shape = draw(st.sampled_from([(1, 70), (30, 2), (13, 37), (5, 6, 19), (9, 1, 4), (1, 8, 8)]))
    window = [draw(st.sampled_from([1, 3, 5, 11, 99])) for _ in shape]
    random = np.random.default_rng(draw(st.integers(0, 999)))
    image = (random.random(shape) ** 3 * draw(st.sampled_from([255, 65_000]))).astype(int) + 5
    return image, random.random(shape) < draw(st.sampled_from([0.7, 1])), window


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=40)
@given(cases(), st.sampled_from(["bright", "dark"]))
def test_a_method_is_its_definition(name, case, foreground):
    image, valid, window = case
    arguments = {"mask": valid, "window": window, "foreground": foreground}
    seg = gs.segment(image, name, axes="ZYX"[-image.ndim :], **arguments, **SETTINGS.get(name, {}))
    threshold = literal_threshold(name, image, valid, window, foreground == "dark")
    expected = image < threshold if foreground == "dark" else image > threshold
    clear = ~np.isclose(image, threshold, rtol=1e-9, atol=0)
    np.testing.assert_array_equal(seg.foreground[clear], (expected & valid)[clear])


@pytest.mark.parametrize("window", [15, 51])
def test_a_page_is_as_in_scikit_image_away_from_the_frame(window):
    page, inner = skimage.data.page(), (slice(window // 2, -(window // 2)),) * 2
    for name, own, threshold in [
        ("sauvola", {"limits": (0, 255)}, filters.threshold_sauvola(page, window)),
        ("niblack", {}, filters.threshold_niblack(page, window)),
        ("local_mean", {"offset": 9}, filters.threshold_local(page, window, "mean", offset=9)),
    ]:
        seg = gs.segment(page, name, window=window, foreground="dark", **own)
        agree = (seg.foreground == (page < threshold)) | np.isclose(page, threshold, rtol=1e-6)
        assert agree[inner].all(), name


@pytest.mark.parametrize("name", NAMES)
def test_the_scale_of_the_values_does_not_matter(name):
    page = skimage.data.page()
    expected = gs.segment(page, name, foreground="dark").labels
    for scaled in (page.astype(np.uint16) * 16, page / 255, page * 1e300, page * 1e-300):
        assert (gs.segment(scaled, name, foreground="dark").labels != expected).mean() < 1e-3


@pytest.mark.parametrize("name", ["local_mean", "niblack", "sauvola", "wolf"])
@pytest.mark.parametrize("foreground", ["bright", "dark"])
def test_level_ground_is_background_however_large_the_sums(name, foreground):
    image = np.full((700, 700), 65_521, np.uint16)
    image[0, 0] = 0
    assert not gs.segment(image, name, window=601, foreground=foreground).labels[301:].any()


@pytest.mark.parametrize("name", ["sauvola", "wolf", "phansalkar", "bernsen"])
def test_solid_black_stays_ink(name):
    page = np.full((40, 40), 220)
    page[5:35, 5:35] = 0
    assert (gs.segment(page, name, window=7, foreground="dark").foreground == (page == 0)).all()


def test_sauvola_leaves_a_blank_page_blank():
    page = np.random.default_rng(0).normal(200, 5, (100, 100)).round()
    assert not gs.segment(page, "sauvola", foreground="dark").labels.any()


def test_a_window_follows_the_spacing():
    values = np.random.default_rng(0).integers(0, 99, (9, 20, 20))
    stack = gs.Image(values, "ZYX", {"Z": 0.3, "Y": 0.1, "X": 0.1})
    expected = gs.segment(values, "niblack", window=(5, 13, 13)).labels
    np.testing.assert_array_equal(gs.segment(stack, "niblack", window=13).labels, expected)


@pytest.mark.parametrize(
    "wrong", [{"window": 4}, {"window": (3, 3, 3)}, {"limits": (9, 9)}, {"limits": (1, 2, 3)}]
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(gs.SettingError, match=next(iter(wrong))):
        gs.segment(np.eye(5), "sauvola", **wrong)


@pytest.mark.parametrize(
    ("folder", "foreground", "least"), [("documents", "dark", 0.8), ("nuclei", "bright", 0.9)]
)
def test_the_defaults_suit_pages_and_nuclei(data, folder, foreground, least):
    scores = {name: [] for name in ("sauvola", "wolf", "phansalkar")}
    files = (sorted((data / folder / part).iterdir())[::2] for part in ("images", "truth"))
    for image_file, truth_file in zip(*files, strict=True):
        image, truth = gs.read(image_file), np.atleast_3d(Image.open(truth_file))[..., 0] > 0
        for name, found in scores.items():
            seg = gs.segment(image, name, foreground=foreground)
            found.append(gs.metrics.dice(seg, truth ^ (foreground == "dark")))
    assert all(np.mean(found) > least for found in scores.values())


@pytest.mark.parametrize("name", NAMES)
def test_a_far_outlier_counts_as_the_darkest_value(name):
    image = skimage.data.page() / 255
    image[90, 200] = 0
    expected = gs.segment(image, name, foreground="dark").labels
    image[90, 200] = -9999
    np.testing.assert_array_equal(gs.segment(image, name, foreground="dark").labels, expected)
