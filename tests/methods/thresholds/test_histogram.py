"""The histogram and fuzzy thresholds, against their definitions and against other libraries."""

import numpy as np
import pytest
import SimpleITK as sitk
import skimage.data
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.special import entr
from skimage import filters

import geoseg_rs as gs
from geoseg_rs.methods.thresholds.entropy import shanbhag

NAMES = [
    *("mean", "percentile", "isodata", "moments", "min_error", "robust_background"),
    *("li", "kapur", "yen", "renyi", "shanbhag", "triangle", "minimum", "intermodes"),
    *("fuzzy_index", "fuzzy_entropy", "fuzzy_correlation", "huang"),
]
small_images = st.lists(st.integers(0, 60), min_size=3, max_size=80).filter(
    lambda values: len(set(values)) > 2
)


def two_modes(pixels, seed=0):
    """Values for 16 bits, a fifth of them bright."""
    random = np.random.default_rng(seed)
    dark = random.normal(20_000, 3000, pixels * 4 // 5)
    return np.append(dark, random.normal(42_000, 5000, pixels // 5)).clip(0, 65_535)


def shares(values):
    return np.unique(values, return_counts=True)[1] / len(values)


def distances(dark, bright):
    spread = [np.abs(part - np.floor(part.mean() + 0.5)) for part in (dark, bright)]
    return np.concatenate(spread) / (bright.max() - dark.min())


def fuzzy_entropy(u):
    return (entr(u) + entr(1 - u)).mean() / np.log(2)


def correlation(u):
    return 1 - 4 * ((1 - u) ** 2).sum() / (len(u) + ((2 * u - 1) ** 2).sum())


def information(values):
    """Of a class whose values rise towards the threshold."""
    further_out = np.searchsorted(np.sort(values), values) / len(values)
    return -np.log(1 - further_out / 2).mean() / 2


def error(dark, bright):
    parts = [(len(part) / (len(dark) + len(bright)), part.var()) for part in (dark, bright)]
    return 1 + sum(p * (np.log(variance + 1 / 12) - 2 * np.log(p)) for p, variance in parts)


CRITERIA = {
    "kapur": (max, lambda *parts: sum(entr(shares(part)).sum() for part in parts)),
    "yen": (max, lambda *parts: -sum(np.log((shares(part) ** 2).sum()) for part in parts)),
    "shanbhag": (min, lambda dark, bright: abs(information(dark) - information(-bright))),
    "min_error": (min, error),
    "fuzzy_index": (min, lambda *parts: distances(*parts).mean()),
    "fuzzy_entropy": (min, lambda *parts: fuzzy_entropy(1 - distances(*parts) / 2)),
    "fuzzy_correlation": (max, lambda *parts: correlation(1 - distances(*parts) / 2)),
    "huang": (min, lambda *parts: fuzzy_entropy(1 / (1 + distances(*parts)))),
}


def literal_sweep(name, values):
    """Return the occupied levels but the last, the criterion at each, and the lowest best one."""
    best, criterion = CRITERIA[name]
    splits = np.unique(values)[:-1]
    curve = np.array([criterion(values[values <= t], values[values > t]) for t in splits])
    return splits, curve, splits[np.abs(curve - best(curve)) < 1e-13][0]


@pytest.mark.parametrize("name", CRITERIA)
@given(small_images)
def test_a_sweep_is_its_definition(name, values):
    values = np.array(values)
    splits, curve, best = literal_sweep(name, values)
    seg = gs.segment(values[None], name)
    np.testing.assert_allclose(seg.details["objective"][splits - values.min()], curve, atol=1e-11)
    assert seg.thresholds == (best,)


@pytest.mark.parametrize("name", ["huang", "fuzzy_entropy", "fuzzy_index", "min_error"])
@pytest.mark.parametrize("seed", range(3))
def test_the_optimum_is_exact_on_16_bits(name, seed):
    random = np.random.default_rng(seed)
    centres = random.uniform(0, 50_000, 6)
    for values in (
        two_modes(300, seed),
        random.uniform(0, 1500, 300),
        random.choice(centres, 300) + random.exponential(900, 300),
    ):
        values = values.astype(int)
        assert gs.threshold(values, name) == literal_sweep(name, values)[2]


@pytest.mark.parametrize("name", ["huang", "fuzzy_entropy"])
def test_few_of_65536_splits_are_scored(name):
    seg = gs.segment(np.arange(65_536)[None], name)
    assert np.isfinite(seg.details["objective"]).sum() < 500
    assert abs(seg.thresholds[0] - 32_767) <= 1


def test_shanbhag_keeps_its_precision_on_a_trillion_pixels():
    counts = np.array([1, 2, 10**12, 3 * 10**11, 7, 10**12, 5, 1])
    p = counts / counts.sum()

    def of_class(p):
        return -(p * np.log1p(-(p.cumsum() - p) / p.sum() / 2)).sum() / p.sum() / 2

    expected = [abs(of_class(p[:k]) - of_class(p[k:][::-1])) for k in range(1, len(p))]
    histogram = gs.Histogram(gs.histogram(np.arange(8)[None]).bins, counts)
    np.testing.assert_allclose(shanbhag(histogram).details["objective"], expected, atol=1e-14)


@given(small_images, st.integers(0, 100))
def test_percentile_takes_the_nearest_share(values, percent):
    values = np.array(values)
    splits = np.unique(values)[:-1]
    misses = [abs(100 * (values <= t).sum() - percent * len(values)) for t in splits]
    assert gs.threshold(values, "percentile", percent=percent) == splits[np.argmin(misses)]


@given(small_images, st.sampled_from([0, 5, 30]), st.sampled_from([-1.7, 0.3, 2.1]))
def test_robust_background_is_its_definition(values, trim, deviations):
    values = np.sort(values)
    left_out = round(len(values) * trim / 100)
    kept = values[left_out : len(values) - left_out]
    seg = gs.segment(values[None], "robust_background", trim=trim, deviations=deviations)
    assert (seg.foreground == (values > kept.mean() + deviations * kept.std())).all()


def test_moments_finds_the_share_of_two_narrow_classes():
    values = np.repeat([9, 10, 11, 199, 200, 201], [20, 40, 20, 5, 10, 5])
    assert gs.threshold(values, "moments") == 11


def simpleitk(name):
    def threshold(image):
        method = getattr(sitk, f"{name}ThresholdImageFilter")()
        method.SetNumberOfHistogramBins(256)
        method.Execute(sitk.GetImageFromArray(image))
        return method.GetThreshold()

    return threshold


PEERS = {
    **{
        name: getattr(filters, f"threshold_{name}")
        for name in ("li", "yen", "triangle", "isodata", "mean", "minimum")
    },
    **{name: simpleitk(name.title()) for name in ("huang", "shanbhag", "moments", "intermodes")},
    "kapur": simpleitk("MaximumEntropy"),
    "renyi": simpleitk("RenyiEntropy"),
}


@pytest.mark.parametrize("name", PEERS)
def test_within_a_level_of_peers(name):
    for image in (skimage.data.camera(), skimage.data.coins(), skimage.data.page()):
        assert abs(gs.threshold(image, name) - float(PEERS[name](image))) <= 1


@pytest.mark.parametrize("name", PEERS)
def test_within_a_level_of_peers_on_public_data(name, data):
    files = [data / "kerwin" / file for file in ("cameraman.tif", "rice.tif", "helicopter.png")]
    for file in files + sorted((data / "documents" / "images").iterdir())[::8]:
        image = np.asarray(Image.open(file).convert("L"))
        assert abs(gs.threshold(image, name) - float(PEERS[name](image))) <= 1, file.name


@pytest.mark.parametrize("name", NAMES)
def test_a_scaled_picture_gives_the_same_mask(name):
    image = skimage.data.coins()
    expected = gs.segment(image, name).labels
    wide = image.astype(np.uint16)
    for scaled in (wide * 257, wide * 16 + 1000, image / 255, np.float32(image) * 0.37 - 20):
        np.testing.assert_array_equal(gs.segment(scaled, name).labels, expected)


@pytest.mark.parametrize("name", NAMES)
def test_thinly_filled_levels_give_what_full_ones_give(name):
    expected = 256 * (gs.threshold((two_modes(500_000) / 256).astype(np.uint8), name) + 0.5)
    for values in (two_modes(20_000).astype(np.uint16), two_modes(100_000)):
        assert gs.threshold(values, name) == pytest.approx(expected, abs=1100)


def test_triangle_takes_no_gap_of_an_uneven_comb_for_the_knee():
    linear = two_modes(400_000) / 65_535
    coarse = ((linear**0.5 * 255).round() / 255) ** 2
    expected = gs.threshold(linear, "triangle")
    assert gs.threshold(coarse, "triangle") == pytest.approx(expected, abs=0.03)


def test_triangle_keeps_its_resolution_beside_a_hot_pixel():
    values = np.append(two_modes(400_000) / 100, 65_535).astype(np.uint16)
    assert gs.threshold(values, "triangle") == filters.threshold_triangle(values)


@pytest.mark.parametrize("name", ["minimum", "intermodes"])
def test_one_broad_peak_is_an_error(name):
    smooth = np.repeat(np.arange(101), 51 - np.abs(np.arange(101) - 50))
    noisy = [np.random.default_rng(seed).normal(120, 25, 40_000) for seed in range(5)]
    for values in (smooth, *noisy, *(values.round() for values in noisy)):
        with pytest.raises(gs.MethodError, match="two peaks"):
            gs.threshold(values, name)


@pytest.mark.parametrize("name", ["minimum", "intermodes"])
@pytest.mark.parametrize("saturated", [400, 40_000])
def test_a_saturated_class_is_a_peak(name, saturated):
    dark = np.random.default_rng(0).normal(60, 10, 10_000).round()
    assert 90 < gs.threshold(np.append(dark, [255] * saturated), name) < 255


@pytest.mark.parametrize("name", ["minimum", "intermodes"])
def test_a_stray_pixel_is_no_peak(name):
    values = np.append(two_modes(100_000) / 600, 255).round()
    assert 45 < gs.threshold(values, name) < 56


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"robust_background"}))
@given(st.lists(st.integers(0, 65_535), min_size=3, max_size=12, unique=True), st.booleans())
def test_neither_class_is_empty(name, values, as_floats):
    values = np.array(values) / 7 if as_floats else np.array(values)
    try:
        assert values.min() <= gs.threshold(values, name) < values.max()
    except gs.MethodError:
        assert name in ("minimum", "intermodes")
