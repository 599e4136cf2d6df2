import numpy as np
import pytest

import geoseg_rs as gs


@pytest.mark.parametrize("shape", [(64, 64), (100, 300)])
def test_the_truth_marks_the_bright_objects(shape):
    image, truth = gs.sample_scene(shape)
    assert (image.shape, image.dtype, truth.dtype) == (shape, np.uint8, bool)
    assert image[truth].mean() > image[~truth].mean() + 20


def test_the_seed_decides_the_scene():
    first, again, other = (gs.sample_scene((64, 64), seed).image for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("shape", [(10, 100), (100,), 100, (100.5, 100), (10**6, 10**6)])
def test_other_shapes_are_refused(shape):
    with pytest.raises(ValueError, match="from 64 to 8192"):
        gs.sample_scene(shape)
