import numpy as np
import pytest

import geoseg_rs as gs

RANDOM = np.random.default_rng(0)
RGB = RANDOM.integers(0, 256, (8, 9, 3), np.uint8)


@pytest.mark.parametrize("dtype", ["u1", "u2", "i8", "f4", ">f8"])
def test_grey_is_rounded_luminance_in_any_dtype(dtype):
    expected = (RGB.astype(int) @ [299, 587, 114] + 500) // 1000
    np.testing.assert_array_equal(gs.grey(RGB.astype(dtype)), expected)
    np.testing.assert_array_equal(
        gs.grey(np.moveaxis(RGB, 2, 0).astype(dtype), axes="SYX"), expected
    )


def test_fractions_are_not_rounded():
    np.testing.assert_allclose(gs.grey(RGB / 255), RGB / 255 @ [0.299, 0.587, 0.114])


def test_a_fourth_channel_must_be_constant_or_named():
    rgba = np.dstack([RGB, np.full((8, 9), 255, np.uint8)])
    np.testing.assert_array_equal(gs.grey(rgba), gs.grey(RGB))
    rgba[0, 0, 3] = 9
    with pytest.raises(ValueError, match="axes="):
        gs.segment(rgba, "otsu")
    assert gs.segment(rgba, "otsu", axes="ZYX").labels.shape == rgba.shape


def test_a_stack_keeps_its_axes_and_shares_a_flat_mask_and_crop():
    stack, inside = RANDOM.integers(0, 99, (2, 3, 4, 8, 9)), RANDOM.random((8, 9)) < 0.8
    where = {"mask": inside, "crop": np.s_[1:7, 2:]}
    seg = gs.segment(stack, "geostat", axes="TZCYX", **where)
    found = gs.threshold(stack, "geostat", axes="TZCYX", **where)
    assert (seg.axes, found.shape, len(seg.planes)) == ("TZCYX", (2, 4), 8)
    for plane in seg.planes:
        t, c = plane.index
        alone = gs.segment(stack[t, :, c], "geostat", **where)
        np.testing.assert_array_equal(seg.labels[t, :, c], alone.labels)
        np.testing.assert_array_equal(seg.valid[t, :, c], alone.valid)
        assert plane.thresholds == alone.thresholds == (found[t, c],)
    picked = gs.segment(stack, "geostat", axes="TZCYX", channel=2, **where)
    np.testing.assert_array_equal(picked.labels, seg.labels[:, :, 2])


def test_an_empty_plane_does_not_end_a_stack():
    stack = RANDOM.random((2, 5, 5))
    stack[0] = np.nan
    seg = gs.segment(stack, "otsu", axes="TYX")
    assert [plane.details["status"] for plane in seg.planes] == ["no valid pixel", "ok"]
    assert np.isnan(gs.threshold(stack, "otsu", axes="TYX")).tolist() == [True, False]


def test_a_shared_threshold_applies_to_a_flat_plane_too():
    stack = np.stack([np.eye(4) * 9, np.full((4, 4), 9)])
    seg = gs.segment(stack, "otsu", axes="TYX", shared=True)
    assert seg.thresholds == (0,)
    assert seg.foreground[1].all()


def test_a_mask_gives_the_threshold_of_the_selected_values():
    image, inside = RANDOM.random((30, 30)), RANDOM.random((30, 30)) < 0.5
    assert gs.threshold(image, "otsu", mask=inside) == gs.threshold(image[inside], "otsu")


@pytest.mark.parametrize(
    ("image", "arguments", "named"),
    [
        (np.zeros(5), {}, r"shape \(5,\)"),
        (np.zeros((0, 5)), {}, "every axis"),
        (np.zeros((2, 2, 2, 2)), {}, "axes="),
        (np.zeros((2, 2), complex), {}, "complex"),
        ("cells.tif", {}, "read"),
        (np.eye(3), {"axes": "YY"}, "axes is 'YY'"),
        (np.eye(3), {"crop": np.s_[::2, :]}, "crop"),
        (np.eye(3), {"crop": np.s_[5:9, :]}, "crop"),
        (np.eye(3), {"mask": np.ones((2, 3))}, r"\(2, 3\).*\(3, 3\)"),
        (np.eye(3), {"threads": 0}, "threads"),
        (np.eye(3), {"foreground": "left"}, "foreground"),
        (RGB, {"channel": 3}, "channel is 3"),
    ],
)
def test_mistakes_are_named(image, arguments, named):
    with pytest.raises(ValueError, match=named):
        gs.segment(image, "otsu", **arguments)
