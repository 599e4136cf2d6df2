import numpy as np
import pytest
from scipy import ndimage

import geoseg_rs as gs

Y, X = np.mgrid[:256, :256]


def noise(shape=(256, 256)):
    return np.random.default_rng(0).normal(size=shape)


def waves(width, apart=90):
    return abs((Y + 20 * np.sin(X / 30)) % apart - apart / 2) < width / 2


def drawn(truth, deviation=5):
    return 150 - 50 * ndimage.gaussian_filter(truth * 1.0, 0.7) + deviation * noise(truth.shape)


def dice(image, truth, **settings):
    return gs.metrics.dice(gs.segment(image, "vessels", **settings).foreground, truth)


@pytest.mark.parametrize("deviation", [0, 10])
@pytest.mark.parametrize("width", [3, 6, 12])
def test_finds_lines_and_their_width(width, deviation):
    seg = gs.segment(drawn(waves(width), deviation), "vessels")
    assert gs.metrics.dice(seg.foreground, waves(width)) > 0.9
    assert seg.params["width"] == pytest.approx(width, rel=0.35)
    assert seg.params["border"] is False


@pytest.mark.parametrize("apart", [14, 250])
def test_any_share_of_the_image(apart):
    assert dice(drawn(waves(4, apart)), waves(4, apart)) > 0.9


def test_bright_vessels_mirror_dark_ones():
    image = drawn(waves(5)).round()
    bright = gs.segment(255 - image, "vessels", foreground="bright")
    assert np.array_equal(bright.labels, gs.segment(image, "vessels").labels)


def test_a_photograph_needs_no_settings():
    field = np.hypot(Y - 128, X - 128) < 122
    light = ndimage.gaussian_filter(field * (0.4 + X / 400), 0.7)
    colours = np.dstack([220 + 0 * X, drawn(waves(5)), 30 + 5 * noise()])
    seg = gs.segment((colours * light[..., None]).astype(np.uint8), "vessels")
    assert gs.metrics.dice(seg.foreground, waves(5) & field) > 0.9
    assert not seg.foreground[~field].any()
    assert (seg.params["border"], seg.params["colour"]) == (True, "green")


def test_the_blurred_edge_of_a_masked_field_does_not_set_the_width():
    y, x = np.mgrid[:768, :768]
    radius, lines = np.hypot(y - 384, x - 384), abs((y + 40 * np.sin(x / 90)) % 200 - 100) < 5
    light = ndimage.gaussian_filter((radius < 370) * 1.0, 1.5)
    image = light * (100 - 12 * ndimage.gaussian_filter(lines * 1.0, 1)) + noise(x.shape)
    seg = gs.segment(image, "vessels", mask=radius < 371)
    assert seg.params["width"] == pytest.approx(10, rel=0.35)


def test_another_channel():
    red = np.dstack([drawn(waves(5)), 0 * X, 0 * X])
    assert dice(red, waves(5)) > 0.9
    assert dice(red, waves(5), colour="red") > 0.9
    assert dice(red, waves(5), colour="green") == 0


def test_scattered_gaps_and_their_values_do_no_harm():
    mask = np.random.default_rng(1).random(X.shape) > 0.2
    image = drawn(waves(5))
    seg = gs.segment(np.where(mask, image, -1e6), "vessels", mask=mask)
    assert gs.metrics.dice(seg.foreground, waves(5) & mask) > 0.9
    assert np.array_equal(seg.labels, gs.segment(np.where(mask, image, np.nan), "vessels").labels)


@pytest.mark.parametrize(
    "image",
    [
        noise(),
        noise() + X / 2,
        noise() + (X - 128) ** 2 / 100,
        ndimage.gaussian_filter(noise(), 2),
        np.round(0.3 * noise() + X / 50),
        np.random.default_rng(0).poisson(0.1, X.shape),
        drawn(X > 100),
        noise((32, 48, 48)),
    ],
    ids=["noise", "slope", "trough", "blurred", "few levels", "dim", "edge", "volume"],
)
def test_no_vessels(image):
    assert gs.segment(image, "vessels").foreground.mean() < 0.002


@pytest.mark.parametrize("step", [1, 2])
def test_a_tube_in_a_volume(step):
    z, y, x = np.mgrid[:48:step, :64, :64]
    tube = np.hypot(z - 24, y - 16 - x / 2) < 3.5
    assert dice(gs.Image(drawn(tube), "ZYX", {"Z": step, "Y": 1, "X": 1}), tube) > 0.8


def test_a_thin_stack_is_taken_by_slices():
    truth = np.stack([waves(5), waves(5).T])
    assert dice(np.stack([drawn(one) for one in truth]), truth) > 0.9


@pytest.mark.parametrize("shape", [(1, 2), (9, 1), (3, 5), (2, 1, 2), (9, 2, 2)])
@pytest.mark.parametrize("width", ["auto", 1, 10_000])
def test_tiny_images(shape, width):
    assert gs.segment(noise(shape), "vessels", width=width).labels.shape == shape


def test_real_photographs(data):
    scores = []
    for path in sorted((data / "retina/images").iterdir()):
        truth, field = (gs.read(data / "retina" / f / f"{path.stem}.png") for f in ("truth", "fov"))
        scores.append(
            gs.evaluate(gs.segment(gs.read(path), "vessels"), truth, metrics="dice", mask=field)
        )
    assert np.mean([score["dice"] for score in scores]) >= 0.74
