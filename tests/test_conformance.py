import pytest

import geoseg_rs as gs
from geoseg_rs.testing import CHECKS, check_method

NEEDED = {"manual": {"threshold": 60}}


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
@pytest.mark.parametrize("name", gs.methods())
def test_method_keeps_the_convention(name, check):
    check(name, **NEEDED.get(name, {}))


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("geostat", {"estimator": "per_lag", "lags": [1, 5]}),
        ("otsu", {"classes": 3}),
        ("fcm", {"classes": 3, "m": 1.5, "memberships": True}),
    ],
)
def test_other_settings_keep_the_conventions(name, settings):
    check_method(name, **settings)


def test_the_suite_catches_a_method_that_reads_excluded_pixels():
    @gs.image_method
    def careless(plane):
        """Above the mean of all pixels."""
        return plane.pixels > plane.pixels.mean(dtype=float)

    with pytest.raises(AssertionError, match="careless: wild values outside"):
        check_method(careless)
