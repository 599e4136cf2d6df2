import numpy as np
import pytest

import geoseg_rs as gs
from geoseg_rs.report.curves import bars_of, curve_of
from geoseg_rs.report.pictures import Painter, Window, decoded
from geoseg_rs.selection.select import select

IMAGE, TRUTH = gs.sample_scene((64, 96))


def shown(figure):
    return [np.asarray(image.get_array()) for axes in figure.axes for image in axes.images]


def test_the_figure_is_kerwins():
    found = gs.compare(IMAGE, "thesis", truth=TRUTH)
    figure = found.figure()
    assert [text.get_text() for text in figure.texts if text.get_text().startswith("(")] == [
        *("(a) Histogram", "(b) Original", "(c) Otsu", "(d) k-means", "(e) FCM"),
        *("(f) geostat, 1 lag", "(g) geostat, 3 lags", "(h) Truth"),
    ]
    marked = [line.get_xdata()[0] for line in figure.axes[0].lines[:5]]
    assert marked == [row["threshold"] for row in found.rows]
    assert np.array_equal(shown(figure)[1], (marked[0] < IMAGE) * 255)
    assert np.array_equal(shown(figure)[-1], TRUTH * 255)


def test_a_dark_foreground_is_named_where_methods_differ():
    def notes(**told):
        figure = gs.compare(255 - IMAGE, ["otsu", "auto"], **told).figure()
        return sum("dark objects" in text.get_text() for text in figure.texts)

    assert (notes(), notes(foreground="dark")) == (1, 0)


def test_the_detail_is_the_marked_region_of_the_whole_image():
    found = gs.compare(IMAGE, "otsu", crop=np.s_[:, 16:], zoom=np.s_[16:48, 36:56])
    figure = found.figure(detail=True)
    assert figure.axes[0].patches[-1].get_bbox().bounds == (0.25, 0.25, 0.25, 0.5)
    expected = IMAGE[16:48, 36:56] > found.rows[0]["threshold"]
    assert np.array_equal(shown(figure)[-1], expected * 255)


@pytest.mark.parametrize(
    "image",
    [
        np.full((1, 1), 7),
        np.full((5, 5), 1e30),
        TRUTH,
        np.where(TRUTH, np.nan, IMAGE / -1e9),
        np.dstack([IMAGE] * 3).astype(">u2"),
        gs.Image(np.stack([[IMAGE.T] * 3] * 2).astype("f2"), "TZXY"),
        np.arange(3000)[None],
    ],
    ids=["pixel", "flat", "bool", "nan", "colour", "stack", "row"],
)
def test_any_image_can_be_shown(image):
    found = gs.compare(image, "otsu")
    assert found.rows[0]["message"] is None
    assert decoded(found._repr_png_()).size > (100, 100)
    assert decoded(gs.segment(image, "otsu")._repr_png_()).format == "PNG"


def test_sixteen_bits_with_a_hot_pixel_fill_the_display():
    image = IMAGE.astype(np.uint16) * 4 + 1000
    image[0, 0] = 65_535
    picture = np.asarray(decoded(Painter(Window.of(select(image))).original()))
    assert np.ptp(np.percentile(picture, [1, 99])) > 150
    assert bars_of(gs.histogram(image)).edges[-1] < 2100


@pytest.mark.parametrize("scale", [1, 257, 1 / 255])
def test_stretched_levels_make_no_comb(scale):
    bars = bars_of(gs.histogram(np.arange(256.0)[None] * scale))
    assert bars.counts.tolist() == [1] * 256


def test_a_thinned_curve_keeps_its_optimum():
    seg = gs.segment(np.random.default_rng(0).integers(0, 60_000, (99, 99)), "otsu")
    curve = curve_of(seg.details)
    assert len(curve.values) < 600
    assert curve.candidates[curve.values.argmax()] == seg.thresholds[0]


def test_a_speck_keeps_its_outline_and_a_mask_has_none():
    labels = np.zeros((2000, 2000), np.uint8)
    labels[1001, 1001] = labels[:, :100] = 1
    inside = np.broadcast_to(np.arange(2000) >= 100, labels.shape)
    outline = Painter(Window.of(select(labels, mask=inside))).outline(labels)
    assert 0 < np.count_nonzero(decoded(outline)) <= 4


def test_results_show_in_jupyter():
    assert decoded(gs.semivariogram(IMAGE)._repr_png_()).format == "PNG"
    da = pytest.importorskip("dask.array")
    assert gs.segment(da.from_array(IMAGE), "otsu")._repr_png_() is None
