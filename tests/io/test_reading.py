"""Files as other programs save them give the picture that those programs show."""

import struct
import zlib

import imagecodecs
import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import tifffile
from numpy.testing import assert_array_equal

import geoseg_rs as gs

RNG = np.random.default_rng(0)
GREY = RNG.integers(1, 256, (20, 30), np.uint8)
RGB = RNG.integers(1, 256, (20, 30, 3), np.uint8)
DEEP = RNG.integers(1, 65536, (20, 30, 4), np.uint16)
STACK = RNG.integers(0, 4096, (3, 20, 30), np.uint16)


@pytest.fixture
def tiff(tmp_path):
    def save(data, name="a.tif", **options):
        tifffile.imwrite(tmp_path / name, data, **options)
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", ["a.png", "a.BMP", "a.WebP", "a.ppm", "細胞 é.TIFF"])
def test_lossless_colour_formats(tmp_path, name):
    PIL.Image.fromarray(RGB).save(tmp_path / name, lossless=True)
    image = gs.read(tmp_path / name)
    assert (image.axes, image.name, image.valid, image.spacing) == ("YXS", name, None, {})
    assert_array_equal(image, RGB)


def test_content_outranks_the_extension(tiff):
    assert_array_equal(gs.read(tiff(GREY, "really_tiff.png")), GREY)


@pytest.mark.parametrize("name", ["a.png", "a.pbm", "a.bmp", "a.tif"])
def test_one_bit_files_are_valid_bools(tmp_path, name):
    PIL.Image.fromarray(GREY > 99).save(tmp_path / name)
    for labels in (False, True):
        assert_array_equal(gs.read(tmp_path / name, labels=labels).pixels.view("u1"), GREY > 99)


@pytest.mark.parametrize("samples", [1, 2, 3, 4])
def test_png_keeps_sixteen_bits(tmp_path, samples):
    stored = DEEP[..., :samples].copy()
    stored[0, 0, -1] = 0
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(stored))
    image = gs.read(tmp_path / "a.png")
    assert_array_equal(image, stored[..., :3] if samples > 2 else stored[..., 0])
    assert_array_equal(image.valid, None if samples % 2 else stored[..., -1] > 0)


def test_pnm_keeps_its_values(tmp_path):
    values = DEEP[..., :3] >> 4
    (tmp_path / "a.ppm").write_bytes(
        b"P6\n# camera\n30 20\n4095\n" + values.astype(">u2").tobytes()
    )
    assert_array_equal(gs.read(tmp_path / "a.ppm"), values)


def test_npy_follows_the_rule_for_arrays_and_runs_no_pickle(tmp_path):
    np.save(tmp_path / "a.npy", STACK)
    assert gs.read(tmp_path / "a.npy").axes == "ZYX"
    assert gs.read(tmp_path / "a.npy", axes="TYX").axes == "TYX"
    np.save(tmp_path / "b.npy", np.array([[{}]]))
    with pytest.raises(ValueError, match=r"b\.npy"):
        gs.read(tmp_path / "b.npy")


@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.bmp", "a.tif"])
def test_a_palette_is_colours_for_an_image_and_indices_for_labels(tmp_path, name):
    palette = RNG.integers(0, 256, (256, 3), np.uint8)
    picture = PIL.Image.fromarray(GREY)
    picture.putpalette(palette.tobytes())
    picture.save(tmp_path / name, optimize=False)
    assert_array_equal(gs.read(tmp_path / name), palette[GREY])
    assert_array_equal(gs.read(tmp_path / name, labels=True), GREY)


def test_each_page_has_its_own_palette(tmp_path):
    pages = [PIL.Image.new("P", (4, 5), colour) for colour in ("red", "blue")]
    pages[0].save(tmp_path / "a.tif", save_all=True, append_images=pages[1:])
    assert gs.read(tmp_path / "a.tif").pixels[:, 0, 0].tolist() == [[255, 0, 0], [0, 0, 255]]


@pytest.mark.parametrize("mode", ["L", "P", "RGB", "LA", "RGBA"])
def test_transparent_pixels_are_excluded(tmp_path, mode):
    hole = GREY[0, 0] == GREY
    picture = PIL.Image.fromarray(GREY).convert(mode)
    if "A" in mode:
        picture.putalpha(PIL.Image.fromarray(np.where(hole, 0, GREY)))
        picture.save(tmp_path / "a.png")
    else:
        picture.save(tmp_path / "a.png", transparency=picture.getpixel((0, 0)))
    assert_array_equal(gs.read(tmp_path / "a.png").valid, ~hole)


def test_transparent_labels_are_background(tiff):
    path = tiff(np.dstack([GREY, GREY // 128]), photometric="minisblack", extrasamples=[2])
    assert_array_equal(gs.read(path).valid, GREY >= 128)
    labels = gs.read(path, labels=True)
    assert labels.valid is None
    assert_array_equal(labels, GREY * (GREY >= 128))


@pytest.mark.parametrize(
    ("dtype", "value", "text"),
    [("i2", -9999, "-9999"), ("f4", 0.1, "0.1"), ("f4", -3.4028235e38, "-3.40282e+38")],
)
def test_no_data_is_excluded(tiff, dtype, value, text):
    pixels = np.where(GREY > 200, value, GREY.astype(dtype)).astype(dtype)
    image = gs.read(tiff(pixels, extratags=[(42113, "s", 0, text)]))
    assert_array_equal(image.valid, GREY <= 200)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif"])
def test_orientation_is_applied(tmp_path, name, orientation):
    exif = PIL.Image.Exif()
    exif[274] = orientation
    PIL.Image.fromarray(RGB).save(tmp_path / name, exif=exif)
    with (tmp_path / name).open("rb") as file:
        assert_array_equal(
            gs.read(tmp_path / name), PIL.ImageOps.exif_transpose(PIL.Image.open(file))
        )


def test_spacing_turns_with_the_picture(tiff):
    path = tiff(GREY, resolution=(2, 4), resolutionunit="centimeter", extratags=[(274, "H", 1, 6)])
    assert gs.read(path).spacing == {"Y": 0.5, "X": 0.25}


def test_white_is_zero(tiff):
    path = tiff(STACK[0], photometric="miniswhite")
    assert_array_equal(gs.read(path), 65535 - STACK[0])
    assert_array_equal(gs.read(path, labels=True), STACK[0])
    assert_array_equal(gs.read(tiff(GREY > 99), labels=True), GREY > 99)


@pytest.mark.parametrize(
    ("mode", "name"), [("CMYK", "a.tif"), ("CMYK", "a.jpg"), ("YCbCr", "a.tif")]
)
def test_other_colour_spaces_become_rgb(tmp_path, mode, name):
    picture = PIL.Image.frombytes(mode, (30, 20), DEEP.tobytes())
    picture.save(tmp_path / name)
    shown = (PIL.Image.open(tmp_path / name) if name == "a.jpg" else picture).convert("RGB")
    assert np.abs(gs.read(tmp_path / name).pixels - np.asarray(shown, int)).max() <= 1


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "lzw", "predictor": True},
        {"compression": "zstd", "tile": (16, 16)},
        {"compression": "packbits", "byteorder": ">"},
        {"compression": "zlib", "bigtiff": True},
    ],
)
def test_tiff_layouts(tiff, options):
    rgb = DEEP[..., :3]
    planar = np.moveaxis(rgb, -1, 0)
    assert_array_equal(gs.read(tiff(rgb, photometric="rgb", **options)), rgb)
    assert_array_equal(gs.read(tiff(planar, photometric="rgb", planarconfig=2, **options)), rgb)


@pytest.mark.parametrize(
    ("options", "axes"),
    [
        ({}, "TYX"),
        ({"metadata": None}, "TYX"),
        ({"imagej": True, "metadata": {"axes": "ZYX"}}, "ZYX"),
        ({"imagej": True, "metadata": {"axes": "CYX"}}, "CYX"),
        ({"ome": True, "metadata": {"axes": "ZYX"}}, "ZYX"),
        ({"planarconfig": "separate"}, "CYX"),
    ],
)
def test_three_planes_are_not_rgb(tiff, options, axes):
    image = gs.read(tiff(STACK, photometric="minisblack", **options))
    assert image.axes == axes
    assert_array_equal(image, STACK)


def test_given_axes_replace_those_of_the_file(tiff):
    assert gs.read(tiff(STACK, photometric="minisblack"), axes="zyx").axes == "ZYX"
    assert_array_equal(
        gs.read(tiff(STACK, photometric="minisblack"), axes="YXS").shape, (20, 30, 3)
    )
    slices = np.moveaxis(DEEP, -1, 0) // 30000
    image = gs.read(tiff(slices, photometric="rgb", planarconfig="separate"), axes="ZYX")
    assert (image.axes, image.valid) == ("ZYX", None)
    assert_array_equal(image, slices)
    with pytest.raises(ValueError, match=r"'TZCYX' do not fit the shape \(20, 30\)"):
        gs.read(tiff(GREY), axes="TZCYX")


def test_too_many_unnamed_axes_must_be_named(tiff):
    path = tiff(np.zeros((2, 2, 2, 5, 6), np.uint8))
    with pytest.raises(ValueError, match="--axes"):
        gs.read(path)
    assert gs.read(path, axes="TZCYX").shape == (2, 2, 2, 5, 6)


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.webp"])
def test_frames_are_time_points(tmp_path, name):
    first, *rest = (PIL.Image.new("RGB", (4, 5), (level, 0, 0)) for level in (10, 20, 30))
    first.save(tmp_path / name, save_all=True, append_images=rest, lossless=True)
    image = gs.read(tmp_path / name)
    assert image.axes == "TYXS"
    assert image.pixels[:, 0, 0, 0].tolist() == [10, 20, 30]


@pytest.mark.parametrize("metadata", [{}, None])
def test_pages_written_one_by_one_keep_their_order(tmp_path, metadata):
    with tifffile.TiffWriter(tmp_path / "a.tif") as writer:
        for page, compression in zip(STACK, [None, "lzw", None], strict=True):
            writer.write(page, compression=compression, metadata=metadata)
        writer.write(GREY[:3, :7], subfiletype=1, metadata=metadata)
    assert_array_equal(gs.read(tmp_path / "a.tif"), STACK)
    assert gs.read(tmp_path / "a.tif", axes="ZYX").axes == "ZYX"


def test_pages_of_unlike_size_are_ambiguous(tiff):
    tiff(GREY, metadata=None)
    path = tiff(GREY[:10, :15], append=True, metadata=None)
    with pytest.raises(ValueError, match=r"unlike size.*\(20, 30\).*\(10, 15\).*--series"):
        gs.read(path)
    assert_array_equal(gs.read(path, series=1), GREY[:10, :15])


def test_one_file_of_an_ome_set_gives_its_own_planes(tiff):
    planes = "".join(
        f'<TiffData FirstT="{t}" FirstZ="{z}" IFD="{z}" PlaneCount="1">'
        f'<UUID FileName="t{t}.ome.tif">urn:uuid:{t}</UUID></TiffData>'
        for t in range(2)
        for z in range(3)
    )
    xml = (
        '<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:1"><Image>'
        '<Pixels DimensionOrder="XYZCT" Type="uint16" SizeX="30" SizeY="20" SizeZ="3" SizeC="1" '
        f'SizeT="2" PhysicalSizeX="0.5">{planes}</Pixels></Image></OME>'
    )
    image = gs.read(tiff(STACK, "t1.ome.tif", photometric=1, description=xml, metadata=None))
    assert (image.axes, image.spacing) == ("ZYX", {"X": 0.5})
    assert_array_equal(image, STACK)


def test_calibration_is_brought_to_one_unit(tiff):
    metadata = {"axes": "ZYX", "PhysicalSizeX": 0.1, "PhysicalSizeY": 0.1, "PhysicalSizeZ": 300}
    image = gs.read(tiff(STACK, ome=True, metadata=metadata | {"PhysicalSizeZUnit": "nm"}))
    assert image.unit == "µm"
    assert image.spacing == pytest.approx({"Z": 0.3, "Y": 0.1, "X": 0.1})
    slide = tiff(RGB, description="Aperio Image Library|MPP = 0.25", metadata=None, tile=(16, 16))
    assert gs.read(slide).spacing == {"Y": 0.25, "X": 0.25}
    assert gs.read(tiff(GREY, resolution=(72, 72))).spacing == {}
    assert gs.read(tiff(GREY, resolution=(300, 300))).unit == "inch"


@pytest.mark.parametrize(
    "options",
    [{}, {"metadata": None}, {"imagej": True}, {"ome": True}, {"compression": "lzw"}],
    ids=str,
)
@pytest.mark.parametrize("share", [0.01, 0.4, 0.7])
def test_a_truncated_stack_is_never_a_shorter_one(tiff, capfd, options, share):
    path = tiff(STACK, photometric="minisblack", **options)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(ValueError, match=r"cannot read .*a\.tif"):
        gs.read(path)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.bmp", "a.gif", "a.webp", "a.ppm", "a.tif"])
@pytest.mark.parametrize("share", [0, 0.02, 0.8])
def test_a_truncated_picture_is_an_error_that_names_it(tmp_path, name, share):
    path = tmp_path / name
    PIL.Image.fromarray(RGB).save(path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(ValueError, match=f"cannot read .*{name}"):
        gs.read(path)


@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize("pixels", [GREY, STACK[0], GREY[:1]])
def test_a_plain_frame_is_the_same_by_either_decoder(tiff, monkeypatch, byteorder, pixels):
    path = tiff(pixels, byteorder=byteorder, rowsperstrip=3, resolution=(2, 4), resolutionunit=3)
    with monkeypatch.context() as patch:
        patch.delattr("geoseg_rs.io.formats.tiff.decode")
        quick = gs.read(path)
    monkeypatch.setattr("geoseg_rs.io.formats.tiff_frame.decode", lambda request: None)
    general = gs.read(path)
    assert (quick.spacing, quick.unit) == (general.spacing, general.unit) != ({}, None)
    assert_array_equal(quick.pixels, general.pixels, strict=True)
    assert_array_equal(quick.pixels, pixels)


@pytest.mark.parametrize("missing", [1, 50, 500])
def test_a_truncated_frame_is_not_filled_in(tiff, missing):
    path = tiff(STACK[0], rowsperstrip=7)
    path.write_bytes(path.read_bytes()[:-missing])
    with pytest.raises(ValueError, match="cannot read"):
        gs.read(path)


def test_files_from_other_programs(data):
    for path in [*(data / "formats").iterdir(), data / "blank/L01_s2.tif"]:
        if path.name == "multipage.tiff":
            with pytest.raises(ValueError, match="unlike size"):
                gs.read(path)
        elif (image := gs.read(path)).axes in ("YX", "YXS") and image.dtype in (bool, np.uint8):
            with PIL.Image.open(path) as picture:
                shown = np.asarray(PIL.ImageOps.exif_transpose(picture).convert("RGBA"))[..., :3]
            scale = 255 if image.dtype == bool else 17 if path.name.startswith("hopper4") else 1
            ours = np.atleast_3d(image.pixels).astype(int) * scale
            assert np.abs(ours - shown).mean() < 1, path.name


def test_the_size_limit_can_be_set(tiff):
    with pytest.raises(ValueError, match="600 bytes, which is over the limit of 599 bytes"):
        gs.read(tiff(GREY), max_bytes=599)
    assert_array_equal(gs.read(tiff(GREY), max_bytes=600), GREY)


def test_a_small_file_that_declares_a_huge_picture_is_refused(tmp_path):
    PIL.Image.fromarray(GREY).save(tmp_path / "a.png")
    data = bytearray((tmp_path / "a.png").read_bytes())
    data[16:24] = struct.pack(">II", 50_000, 50_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(ValueError, match=r"2\.5 GB.*too large to believe"):
        gs.read(tmp_path / "a.png")


def test_the_limit_of_pillow_does_not_apply(tmp_path, monkeypatch):
    monkeypatch.setattr(PIL.Image, "MAX_IMAGE_PIXELS", 10)
    PIL.Image.fromarray(GREY).save(tmp_path / "a.png")
    assert_array_equal(gs.read(tmp_path / "a.png"), GREY)
