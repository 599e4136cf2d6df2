import numpy as np
import pytest

import geoseg_rs as gs

Y, X = np.mgrid[-100:100, -110:110]
DISC = np.hypot(Y, X) < 95


def photograph(field=DISC, border=4):
    light = (170 - 0.9 * X - 0.004 * Y**2)[..., None] * [1, 0.4, 0.1]
    noise = np.random.default_rng(0).normal(0, 1, light.shape)
    return (border + light * field[..., None] * 0.85 + noise).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("field", [DISC, np.hypot(Y, X) < 108, np.hypot(Y - 15, X + 20) < 80])
def test_finds_a_whole_cut_or_shifted_field(field):
    assert np.array_equal(gs.fundus_mask(photograph(field)), field)


def test_grey_offset_and_dtype_change_nothing():
    red = photograph()[..., 0]
    for image in (red, red + np.uint16(1000), red / 255, red.astype(np.float16), DISC):
        assert np.array_equal(gs.fundus_mask(image), DISC)


def test_a_label_is_dropped_and_a_dark_lesion_is_kept():
    image = photograph()
    image[:12, :20] = 255
    image[90:110, 60:80] = 0
    assert np.array_equal(gs.fundus_mask(image), DISC)


def test_excluded_pixels_neither_count_nor_cut_the_field():
    mask = abs(X) > 3
    image = np.where(mask[..., None], photograph(), 255)
    assert np.array_equal(gs.fundus_mask(image, mask=mask), DISC & mask)
    assert np.array_equal(gs.fundus_mask(photograph(), mask=DISC), DISC)
    with pytest.raises(ValueError, match="valid"):
        gs.fundus_mask(image, mask=np.zeros_like(DISC))


@pytest.mark.parametrize(
    "image",
    [
        np.random.default_rng(0).normal(100, 5, DISC.shape),
        200 - 0.005 * (X**2 + Y**2),
        200 * ((abs(X) < 20) | (abs(Y) < 8) | (abs(abs(X) - 60) < 8) & (abs(Y) < 80)),
        200 * (np.hypot(Y, X) < 30),
        np.full((1, 1), 7),
    ],
    ids=["noise", "vignetting", "bright tree", "one cell", "one pixel"],
)
def test_an_image_with_no_border_is_kept_whole(image):
    assert gs.fundus_mask(image).all()


def test_the_mask_argument_applies_it_to_each_plane():
    fields = np.stack([DISC, np.hypot(Y, X) < 70])
    stack = np.stack([photograph(field) for field in fields])
    for axes in ("TYXS", "ZYXS"):
        assert np.array_equal(gs.segment(stack, "otsu", axes=axes, mask="fundus").valid, fields)


def test_real_photographs(data):
    scores = []
    for path in sorted((data / "retina/images").iterdir()):
        truth = np.asarray(gs.read(data / "retina/fov" / f"{path.stem}.png"))
        scores.append(gs.metrics.jaccard(gs.fundus_mask(gs.read(path)), truth))
    assert np.mean(scores) >= 0.97
