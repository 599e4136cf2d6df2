import numpy as np
import pytest
from scipy import ndimage

from geoseg_rs.pieces import pieces


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("share", [0, 0.1, 0.3, 0.6, 1])
@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (60, 70), (15, 1, 9), (12, 13, 14)])
def test_agrees_with_scipy(shape, share, diagonal):
    mask = share > np.random.default_rng(0).random(shape[::-1]).T
    expected, _ = ndimage.label(mask, np.ones((3,) * len(shape)) if diagonal else None)
    numbers, sizes = pieces(mask, diagonal=diagonal)
    assert np.array_equal(numbers, expected)
    assert np.array_equal(sizes, np.bincount(expected[mask], minlength=1))
