import numpy as np
import pytest
from scipy import ndimage

import geoseg_rs as gs
from geoseg_rs import filters
from geoseg_rs.testing import check_method

METHODS = ["spatial_fcm", "kernel_fcm"]


def scene(shape=(96, 128), noise=5.0):
    rng = np.random.default_rng(0)
    field = ndimage.gaussian_filter(rng.normal(size=shape), 3)
    truth = field > np.quantile(field, 0.78)
    return 100 + 100 * truth + rng.normal(0, noise, shape), truth


def dice(image, truth, method, **settings):
    found = gs.segment(image, method, **settings).foreground
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


@pytest.mark.parametrize("bandwidth", [None, 70.0])
@pytest.mark.parametrize(("classes", "m"), [(2, 2.0), (3, 1.7)])
def test_matches_the_published_iteration(bandwidth, classes, m):
    image, alpha = scene((24, 30), 25)[0].round(), 2.5
    method, extra = ("kernel_fcm", {"bandwidth": bandwidth}) if bandwidth else ("spatial_fcm", {})
    seg = gs.segment(image, method, classes=classes, m=m, alpha=alpha, memberships=True, **extra)
    views = np.stack([image, filters.gaussian(gs.Plane(image), 1)]).reshape(2, 1, -1)
    centres, weights = np.array(seg.details["centres"]) + 3, np.reshape([1, alpha], (2, 1, 1))
    for _ in range(300):
        squares = (views - centres[:, None]) ** 2
        kernel = np.exp(-squares / bandwidth**2) if bandwidth else 1
        shares = (weights * (1 - kernel if bandwidth else squares)).sum(axis=0) ** (-1 / (m - 1))
        shares /= shares.sum(axis=0)
        pulls = shares**m * weights * kernel
        centres = (pulls * views).sum(axis=(0, 2)) / pulls.sum(axis=(0, 2))
    np.testing.assert_allclose(seg.details["centres"], centres, atol=0.5)
    np.testing.assert_allclose(seg.details["memberships"].reshape(classes, -1), shares, atol=0.03)
    np.testing.assert_array_equal(seg.labels, seg.details["memberships"].argmax(axis=0))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(96, 128), (20, 40, 40)])
def test_beats_plain_fcm_under_noise(method, shape):
    image, truth = scene(shape, noise=45)
    assert dice(image, truth, method) > 0.87 > 0.75 > dice(image, truth, "fcm")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(96, 128), (20, 40, 40)])
def test_a_bias_field_beats_plain_fcm_under_shading(method, shape):
    image, truth = scene(shape)
    v, u = (2 * axis / axis.max() - 1 for axis in np.indices(shape)[-2:])
    image = image * (1 - 0.2 * (u**2 + v**2)) + 90 * (u + 1)
    assert dice(image, truth, method, bias_field=True) > 0.9 > 0.6 > dice(image, truth, "fcm")


@pytest.mark.parametrize("method", METHODS)
def test_a_bias_field_does_not_absorb_a_large_object(method):
    truth = np.indices((60, 80))[1] >= 45
    image = 100 * truth + np.random.default_rng(0).normal(0, 5, truth.shape)
    assert dice(image, truth, method, bias_field=True) > 0.999


def test_stray_values_hardly_move_the_kernel_centres():
    clean, strays = scene()[0], scene()[0]
    strays[::24, ::24] = 600

    def shift(method):
        found = (gs.segment(image, method).details["centres"] for image in (clean, strays))
        return np.abs(np.subtract(*found)).max()

    assert shift("kernel_fcm") < shift("spatial_fcm") / 2


def test_a_pixel_far_from_every_kernel_goes_to_the_nearest():
    image = scene()[0]
    image[40, 40] = 600
    assert gs.segment(image, "kernel_fcm", bandwidth=20, alpha=0).foreground[40, 40]


@pytest.mark.parametrize("method", METHODS)
def test_a_bias_field_keeps_the_conventions(method):
    check_method(method, bias_field=True, memberships=True)
