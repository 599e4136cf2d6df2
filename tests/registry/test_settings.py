import numpy as np
import pytest

import geoseg_rs as gs
from geoseg_rs.registry.discovery import find_method


@pytest.mark.parametrize(
    ("method", "name", "text", "value"),
    [
        ("geostat", "lags", "5", 5),
        ("geostat", "lags", "1,2,8", (1, 2, 8)),
        ("geostat", "lags", "auto", "auto"),
        ("geostat", "estimator", "image", "image"),
        ("fcm", "m", "1.5", 1.5),
        ("fcm", "memberships", "true", True),
        ("manual", "threshold", "-1e3", -1000.0),
    ],
)
def test_text_becomes_a_typed_value(method, name, text, value):
    assert find_method(method).parse(name, text) == value


@pytest.mark.parametrize(
    ("method", "settings", "named"),
    [
        ("otsu", {"clases": 3}, "no setting 'clases'; its settings are classes"),
        ("otsu", {"classes": 2.5}, "an integer from 2 to 256"),
        ("fcm", {"m": 1}, "above 1"),
        ("geostat", {"estimator": "best"}, "'pooled' or 'per_lag' or 'image'"),
        ("manual", {}, "needs threshold"),
        ("manual", {"threshold": np.nan}, "threshold must be"),
        ("otzu", {}, "no method 'otzu'.*otsu"),
    ],
)
def test_a_wrong_setting_says_what_is_accepted(method, settings, named):
    with pytest.raises(gs.SettingError, match=named):
        gs.segment(np.eye(3), method, **settings)


def test_numpy_scalars_become_plain():
    assert type(gs.segment(np.eye(3), "otsu", classes=np.int8(2)).params["classes"]) is int
