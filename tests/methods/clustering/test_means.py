import numpy as np
import pytest
from scipy import optimize
from skimage import data
from sklearn.cluster import KMeans

import geoseg_rs as gs
from geoseg_rs import _core
from geoseg_rs.testing import check_method

METHODS = ["kmeans", "fcm", "khm"]
PHOTO = data.astronaut()


def distances(image, centres):
    centres = np.reshape(centres, (len(centres), -1))
    return np.linalg.norm(image.reshape(-1, 1, centres.shape[1]) - centres, axis=2) + 1e-9


def objective(method, d, power):
    if method == "khm":
        return (1 / (d**-power).sum(axis=1)).mean()
    return ((d ** (-2 / (power - 1))).sum(axis=1) ** (1 - power)).mean()


@pytest.mark.parametrize(
    ("method", "power"), [("khm", 3.5), ("khm", 2.3), ("khm", 8), ("fcm", 2), ("fcm", 1.7)]
)
@pytest.mark.parametrize("vector", [False, True])
def test_the_centres_minimise_the_published_objective(method, power, vector):
    image = PHOTO[::16, ::16] if vector else PHOTO[::16, ::16, 0]
    settings = {"p" if method == "khm" else "m": power, "classes": 3, "memberships": True}
    seg = gs.segment(image, method, vector=vector, **settings)
    centres = np.array(seg.details["centres"])
    best = optimize.minimize(
        lambda x: np.log(objective(method, distances(image, x.reshape(3, -1)), power)),
        centres.ravel() + 2,
        tol=1e-8,
    )
    assert seg.details["converged"]
    np.testing.assert_allclose(centres.ravel(), best.x, atol=0.3 if vector else 0.01)
    d = distances(image, centres)
    shares = d ** (-power - 2 if method == "khm" else -2 / (power - 1))
    np.testing.assert_allclose(
        seg.details["memberships"].reshape(3, -1), shares.T / shares.sum(axis=1), atol=1e-9
    )
    np.testing.assert_array_equal(seg.labels.ravel(), d.argmin(axis=1))


def test_khm_with_squares_is_fcm():
    found = gs.segment(data.coins(), "khm", p=2, classes=3).details["centres"]
    np.testing.assert_allclose(found, gs.segment(data.coins(), "fcm", classes=3).details["centres"])


@pytest.mark.parametrize("classes", [2, 5])
def test_colour_kmeans_is_as_tight_as_scikit_learn(classes):
    image = PHOTO[::4, ::4]
    centres = gs.segment(image, "kmeans", vector=True, classes=classes).details["centres"]
    peer = KMeans(classes, n_init=3, random_state=0).fit(image.reshape(-1, 3) * 1.0)
    assert (distances(image, centres).min(axis=1) ** 2).sum() < 1.01 * peer.inertia_
    assert (np.diff((np.array(centres) * [299, 587, 114]).sum(axis=1)) > 0).all()


@pytest.mark.parametrize("method", METHODS)
def test_colours_of_one_grey_are_told_apart_however_rare(method):
    truth = np.zeros((300, 300), int)
    truth[:, 150:], truth[7, 9] = 1, 2
    image = np.array([[200, 0, 0], [0, 102, 0], [100, 30, 110]], np.uint8)[truth]
    np.testing.assert_array_equal(gs.segment(image, method, vector=True, classes=3).labels, truth)
    with pytest.raises(gs.MethodError, match=r"classes=4 .* has 3"):
        gs.segment(image, method, vector=True, classes=4)


@pytest.mark.parametrize("method", METHODS)
def test_channels_keep_their_units_and_a_nan_excludes_the_pixel(method):
    rng, truth = np.random.default_rng(0), np.indices((3, 8, 8))[2] // 4
    noise = rng.random(truth.shape)
    image = np.stack([1e-3 * noise, 500 + truth + 0.1 * noise, 0 * noise, 1e-3 * (noise > 0.5)])
    image[0, 0, 0, 7], image[1, 0, 0, 7], truth[0, 0, 7] = np.nan, 1e4, 0
    seg = gs.segment(image, method, vector=True, axes="CZYX")
    np.testing.assert_array_equal(seg.labels, truth)
    np.testing.assert_allclose(np.array(seg.details["centres"])[:, 1], [500.05, 501.05], atol=0.02)


@pytest.mark.parametrize("method", METHODS)
def test_centres_have_the_same_bits_on_any_threads_and_cpu(method):
    def centres(**options):
        return gs.segment(PHOTO, method, vector=True, classes=3, **options).details["centres"]

    expected, (best, *others) = centres(threads=1), _core.cpu_levels()
    assert centres(threads=3) == expected
    try:
        for level in others:
            _core.use_cpu_level(level)
            assert centres() == expected
    finally:
        _core.use_cpu_level(best)


@pytest.mark.parametrize("method", METHODS)
def test_the_cap_is_reported(method):
    details = gs.segment(PHOTO[::4, ::4], method, vector=True, classes=6, max_iterations=1).details
    assert not details["converged"] and "max_iterations" in details["status"]


def test_vectors_keep_the_conventions():
    check_method("fcm", vector=True, memberships=True)
