import numpy as np
import pytest

import geoseg_rs as gs
from geoseg_rs.steps.survey import Survey
from scenes import dice, discs, lighting, photographed, with_hot_pixels


@pytest.mark.parametrize("radius", [5, 10, 20])
@pytest.mark.parametrize("noise", [5, 40])
def test_nugget_sill_and_range_are_noise_variance_and_width(radius, noise):
    truth = discs((300, 300), radius, 4000 // radius**2) > 0
    image = photographed(truth, noise, blur=0, light=lighting("vignette", truth.shape))
    nugget, sill, width = Survey(gs.Plane(with_hot_pixels(image))).structure
    assert 0.9 * noise < np.sqrt(nugget) < 1.25 * noise + 60 / radius
    assert sill == pytest.approx(100**2 * truth.var(), rel=0.35)
    assert 1.3 * radius <= width <= 3 * radius


def test_the_trend_leaves_out_a_large_object():
    truth, light = discs(radius=60, count=1) > 0, lighting("vignette")
    survey = Survey(gs.Plane(photographed(truth, light=light)))
    assert survey.trend.span == pytest.approx(np.ptp(light), rel=0.08)


def test_automatic_lags_reach_past_the_noise_of_large_objects():
    truth = discs((400, 400), radius=110, count=1, seed=1) > 0
    image = photographed(truth, noise=8, blur=1.5)
    seg = gs.segment(image, "geostat", lags="auto")
    assert dice(gs.segment(image, "geostat"), truth) < 0.9 < 0.99 < dice(seg, truth)
    stack = gs.segment(np.stack([image, image]), "geostat", lags="auto", axes="TYX", shared=True)
    assert stack.params["lags"] == seg.params["lags"]


def test_automatic_lags_of_a_tiny_image_are_the_default():
    assert gs.segment(np.array([[1, 2, 9, 8]]), "geostat", lags="auto").params["lags"] == (1, 2, 3)
