import numpy as np
import pytest

import geoseg_rs as gs


@pytest.mark.parametrize("shape", [(7, 50), (40, 16), (3, 5, 33)])
@pytest.mark.parametrize("view", [np.s_[...], np.s_[1:, 2:], np.s_[..., ::-2]])
def test_a_plane_stored_by_columns_is_copied_into_rows(shape, view):
    rng = np.random.default_rng(0)
    data = np.asfortranarray(rng.random(shape))[view]
    mask = data > 0.3
    plane = gs.Plane(data, mask, range(1, len(shape) + 1))
    plane.channels = (gs.Plane(data),)
    copy = plane.by_rows()
    assert copy.pixels.flags.c_contiguous
    assert copy.mask.flags.c_contiguous
    np.testing.assert_array_equal(copy.pixels, data)
    np.testing.assert_array_equal(copy.valid, mask)
    assert (copy.spacing, copy.channels) == (plane.spacing, plane.channels)


def test_no_other_plane_is_copied():
    colour = np.zeros((20, 30, 3), np.uint8)
    for data in colour[..., 1], colour[::-1, 5:, 0], np.broadcast_to(np.arange(30), (20, 30)):
        plane = gs.Plane(data)
        assert plane.by_rows() is plane
