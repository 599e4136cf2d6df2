"""What is written reads back the same, here and in other libraries, or is refused."""

import numpy as np
import PIL.Image
import pytest
import tifffile
from numpy.testing import assert_array_equal

import geoseg_rs as gs
from geoseg_rs.io import csv_line, whole_file

IDS = np.arange(20).reshape(4, 5)
SPACING = {"T": 2.5, "Z": 0.3, "Y": 0.2, "X": 0.1}


@pytest.mark.parametrize("name", ["a.png", "a.TIF", "a.ome.tif", "a.bmp", "a.pgm"])
def test_a_mask_is_visible(tmp_path, name):
    gs.write(tmp_path / name, gs.segment(IDS, "otsu"))
    with PIL.Image.open(tmp_path / name) as picture:
        assert_array_equal(picture, 255 * (IDS > 9))


def test_classes_keep_their_ids(tmp_path):
    result = gs.segment(IDS, "otsu", classes=3)
    gs.write(tmp_path / "a.png", result)
    assert_array_equal(gs.read(tmp_path / "a.png", labels=True), result.labels)


@pytest.mark.parametrize(
    ("step", "kept", "refused"),
    [
        (1, ".png .bmp .pgm .tif .ome.tif .npy", ".jpg .webp .gif .txt"),
        (1000, ".png .pgm .tif .ome.tif .npy", ".bmp"),
        (10**8 + 1, ".tif .ome.tif .npy", ".png .pgm"),
        (-1, ".tif .ome.tif .npy", ".png"),
        (0.1, ".tif .ome.tif .npy", ".png"),
        (2**40, ".npy", ".tif"),
    ],
)
def test_values_are_kept_or_the_format_is_refused(tmp_path, step, kept, refused):
    for suffix in refused.split():
        with pytest.raises(ValueError, match=suffix):
            gs.write(tmp_path / f"a{suffix}", IDS * step)
    assert not list(tmp_path.iterdir())
    for suffix in kept.split():
        gs.write(tmp_path / f"a{suffix}", IDS * step)
        assert_array_equal(gs.read(tmp_path / f"a{suffix}", labels=True), IDS * step)


@pytest.mark.parametrize("name", ["a.tif", "a.ome.tif"])
@pytest.mark.parametrize("axes", ["YX", "ZYX", "CYX", "TYX", "TZCYX", "ZYXS"])
@pytest.mark.parametrize("top", [200, 100_000])
def test_tiff_keeps_axes_spacing_and_unit(tmp_path, name, axes, top):
    pixels = np.random.default_rng(0).integers(0, top, [3] * len(axes), np.uint32)
    spacing = {axis: size for axis, size in SPACING.items() if axis in axes}
    gs.write(tmp_path / name, gs.Image(pixels, axes, spacing, "µm"))
    image = gs.read(tmp_path / name)
    assert (image.axes, image.unit, image.spacing) == (axes, "µm", pytest.approx(spacing))
    assert_array_equal(image, pixels)
    with tifffile.TiffFile(tmp_path / name) as tiff:
        assert tiff.series[0].kind == ("imagej" if (name, top) == ("a.tif", 200) else "ome")


def test_a_hyperstack_has_the_order_of_imagej_and_reads_back_in_its_own(tmp_path):
    pixels = np.arange(120, dtype=np.uint8).reshape(2, 3, 4, 5)
    gs.write(tmp_path / "a.tif", gs.Image(pixels, "CZYX"))
    image = gs.read(tmp_path / "a.tif")
    assert (image.axes, image.spacing, image.unit) == ("CZYX", {}, None)
    assert_array_equal(image, pixels)
    assert_array_equal(tifffile.imread(tmp_path / "a.tif"), pixels.swapaxes(0, 1))


@pytest.mark.parametrize("shape", [(1, 1), (4, 5), (300, 400)])
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_frames_that_share_a_header_are_each_right(tmp_path, shape, dtype):
    for top in (1, 256):
        pixels = np.random.default_rng(0).integers(0, top, shape).astype(dtype)
        gs.write(tmp_path / f"{top}.tif", pixels)
        with PIL.Image.open(tmp_path / f"{top}.tif") as picture:
            assert_array_equal(picture, pixels, strict=True)
            (start,), (length,) = picture.tag_v2[273], picture.tag_v2[279]
        assert start + length == (tmp_path / f"{top}.tif").stat().st_size


def test_a_stack_is_refused_as_png(tmp_path):
    with pytest.raises(ValueError, match=r"one plane, got axes ZYX"):
        gs.write(tmp_path / "a.png", gs.Image(np.zeros((4, 5, 3), np.uint8), "ZYX"))


def test_an_existing_file_is_replaced_only_when_asked(tmp_path):
    path = tmp_path / "new" / f"{'n' * 250}.png"
    gs.write(path, IDS)
    with pytest.raises(FileExistsError, match="overwrite"):
        gs.write(path, IDS + 1)
    assert_array_equal(gs.read(path), IDS)
    gs.write(path, IDS + 1, overwrite=True)
    assert_array_equal(gs.read(path), IDS + 1)


def test_an_interrupted_write_changes_nothing(tmp_path):
    def interrupted():
        with whole_file(tmp_path / "a", overwrite=True) as partial:
            partial.write_text("new")
            raise KeyboardInterrupt

    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        *[(text, f"'{text}") for text in ("=1+1", "+1", "-a.tif", "@SUM(1)", " =1")],
        ("a;=1", "a;'=1"),
        ("a\r=1", '"a\r\'=1"'),
        ("a-b=c", "a-b=c"),
        ("\udcff.tif", "\\udcff.tif"),
        (-1, "-1"),
        (np.float32(-0.5), "-0.5"),
    ],
)
def test_csv_text_is_never_a_formula(cell, written):
    assert csv_line([cell]) == written + "\n"
