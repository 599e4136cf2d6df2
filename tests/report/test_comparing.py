import numpy as np
import pytest

import geoseg_rs as gs

IMAGE, TRUTH = gs.sample_scene((96, 128))


@gs.image_method
def shy(plane):
    """Is exactly right on the sample, and fails on anything else."""
    if not np.array_equal(plane.pixels, IMAGE):
        raise RuntimeError("a bug")
    return TRUTH


def test_rows_are_what_segment_and_evaluate_give():
    chosen = {"mask": IMAGE % 7 > 0, "crop": np.s_[8:, :100]}
    methods = ["geostat:lags=1,4", ("otsu", {"classes": 3})]
    first, second = gs.compare(IMAGE, methods, truth=TRUTH, **chosen).rows
    seg = gs.segment(IMAGE, "geostat", lags=(1, 4), **chosen)
    assert first.items() >= gs.evaluate(seg, TRUTH).items()
    assert (first["method"], first["threshold"]) == ("geostat:lags=1,4", seg.thresholds[0])
    assert first["foreground_share"] == seg.foreground.sum() / seg.valid.sum()
    assert second["threshold"] == gs.segment(IMAGE, "otsu", classes=3, **chosen).thresholds


def test_the_default_starts_with_kerwins_table(data):
    (row,) = gs.compare(data / "kerwin" / "cameraman.tif").thresholds
    assert list(row.values())[:6] == ["cameraman.tif", 88, 88, 89, 115, 115]
    assert "auto" in row


def test_the_ranking_follows_the_metric_and_shares_ties():
    methods = ["manual:threshold=250", "otsu", "kmeans"]
    for metric in ("dice", "hausdorff_95"):
        found = gs.compare([IMAGE, IMAGE.T], methods, truth=[TRUTH, TRUTH.T], rank_by=metric)
        assert [(row["rank"], row["method"]) for row in found.ranking] == [
            (1, "otsu"),
            (1, "kmeans"),
            (3, methods[0]),
        ]
    assert found.command == "geoseg-rs segment IN -o OUT -m otsu --foreground bright"


def test_a_failure_is_one_cell_and_cannot_help_a_method():
    images, truths = {"a": IMAGE, "b": IMAGE.T, "c": IMAGE}, {"a": TRUTH, "b": TRUTH.T}
    found = gs.compare(images, [shy, "otsu"], truth=truths)
    assert [row["message"] for row in found.rows] == [
        None,
        None,
        "RuntimeError: a bug",
        *[None] * 3,
    ]
    assert [(row["method"], row["images"], row["failures"]) for row in found.ranking] == [
        ("otsu", 2, 0),
        ("shy", 1, 1),
    ]


def test_the_truth_tells_which_side_the_objects_are_on():
    bright, dark = gs.compare([IMAGE, 255 - IMAGE], "otsu", truth=TRUTH).rows
    assert (bright["foreground"], dark["foreground"]) == ("bright", "dark")
    assert bright["dice"] == dark["dice"]
    (told,) = gs.compare(IMAGE, "otsu", truth=TRUTH, foreground="dark").rows
    assert told["dice"] < 0.2


def test_a_partition_is_not_ranked_by_dice():
    assert gs.compare(IMAGE, "otsu", truth=[TRUTH + 1, TRUTH + 2]).metric == "adjusted_rand_index"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"methods": ["otsu", "nope"]}, "no method 'nope'"),
        ({"methods": ["geostat:1"]}, "as in geostat:lags=1"),
        ({"methods": [("otsu", {"lags": 1})]}, "otsu has no setting 'lags'"),
        ({"methods": ["manual"]}, "manual needs threshold"),
        ({"methods": []}, "methods is empty"),
        ({"image": []}, "image is empty"),
        ({"truth": TRUTH.T}, "truth has shape"),
        ({"image": [IMAGE] * 2, "truth": [TRUTH]}, "truth has 1 items for 2 images"),
        ({"image": {"a": IMAGE}, "truth": {"b": TRUTH}}, "no image is named 'b'"),
        ({"mask": 0 * TRUTH}, "no valid pixel"),
        ({"zoom": np.s_[500:600, :]}, "zoom is"),
        ({"zoom": np.s_[:9, :9], "crop": np.s_[20:, :]}, "outside the crop"),
        ({"rank_by": "f1"}, "no metric 'f1'"),
        ({"foreground": "black"}, "'bright' or 'dark'"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        gs.compare(**{"image": IMAGE, "methods": "otsu"} | arguments)


def test_a_chunked_image_is_not_loaded_unasked():
    da = pytest.importorskip("dask.array")
    with pytest.raises(gs.NotChunkableError):
        gs.compare(da.from_array(IMAGE), "otsu")
