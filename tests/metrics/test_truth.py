import numpy as np
import PIL.Image
import pytest
from scipy.io import savemat

from geoseg_rs import metrics as m

DISC = np.hypot(*np.ogrid[-30:30, -40:40]) < 20
WHITE_DISC = DISC * np.uint8(255)


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
def test_black_on_white(tmp_path, mode):
    PIL.Image.fromarray(~WHITE_DISC).convert(mode).save(tmp_path / "ink.png")
    assert m.dice(DISC, m.read_truth(tmp_path / "ink.png", foreground="dark")) == 1


def test_black_on_nothing(tmp_path):
    PIL.Image.fromarray(np.dstack([0 * WHITE_DISC, WHITE_DISC])).save(tmp_path / "ink.png")
    (truth,) = m.read_truth(tmp_path / "ink.png", foreground="dark")
    assert np.array_equal(truth, DISC)


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_the_ripples_of_a_jpeg_are_no_labels(tmp_path, mode):
    PIL.Image.fromarray(WHITE_DISC).convert(mode).save(tmp_path / "mask.jpg")
    assert m.rand_index(DISC, tmp_path / "mask.jpg") == 1
    assert m.dice(~DISC, m.read_truth(tmp_path / "mask.jpg", foreground="dark")) == 1


def test_a_jpeg_with_more_labels_is_refused(tmp_path):
    PIL.Image.fromarray(WHITE_DISC // 2).save(tmp_path / "labels.jpg")
    with pytest.raises(ValueError, match="JPEG that is not black and white"):
        m.read_truth(tmp_path / "labels.jpg")


@pytest.mark.parametrize("count", [1, 3])
def test_a_mat_file_holds_several_truths(tmp_path, count):
    people = np.empty((1, count), object)
    people[0] = [{"Segmentation": DISC + np.uint16(n), "Boundaries": DISC} for n in range(count)]
    savemat(tmp_path / "a.mat", {"groundTruth": people})
    assert [truth.pixels.min() for truth in m.read_truth(tmp_path / "a.mat")] == list(range(count))
    assert m.rand_index(DISC, tmp_path / "a.mat") == 1


def test_other_mat_files_are_refused(tmp_path):
    savemat(tmp_path / "other.mat", {"x": DISC})
    with pytest.raises(ValueError, match="named groundTruth or segs"):
        m.read_truth(tmp_path / "other.mat")
    (tmp_path / "cut.mat").write_bytes((tmp_path / "other.mat").read_bytes()[:60])
    with pytest.raises(ValueError, match="cannot read"):
        m.read_truth(tmp_path / "cut.mat")
