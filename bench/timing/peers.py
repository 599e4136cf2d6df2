"""What other libraries have of our methods and metrics. Each peer takes a `Scene`."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import dask.array
import diplib as dip
import mahotas
import numpy as np
import SimpleITK as sitk
import skfuzzy
import skimage.metrics
import sklearn.cluster
import sklearn.metrics
import threadpoolctl
from doxapy import Binarization
from skimage import filters, segmentation

WINDOW = 51
TOLERANCE = 0.4
"""How far, as a share of white, a growing region may stray from its seed."""

BYTES, INTEGERS = ("uint8",), ("uint8", "uint16")


class Peer(NamedTuple):
    library: str
    run: Callable
    dtypes: tuple[str, ...] = ("uint8", "uint16", "float32")
    volumes: bool = True
    masks: bool = True

    def takes(self, given):
        fits = (self.volumes or given.ndim == 2) and (self.masks or not given.masked)
        return fits and given.dtype in self.dtypes


def use_threads(count):
    cv2.setNumThreads(count)
    dip.SetNumberOfThreads(count)
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(count)
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    threadpoolctl.threadpool_limits(count)
    dask.config.set(num_workers=count)


def _rows(array):
    """OpenCV takes a volume as one tall image."""
    return array.reshape(-1, array.shape[-1])


def _mask(scene):
    return {} if scene.mask is None else {"mask": scene.mask}


def _cv_mask(scene):
    return None if scene.mask is None else _rows(scene.mask.view(np.uint8))


def opencv(kind, dtypes):
    def run(scene):
        image, level = _rows(scene.image), scene.white / 2
        if scene.mask is None:
            return cv2.threshold(image, level, 1, kind)[1]
        return cv2.thresholdWithMask(image, np.zeros_like(image), _cv_mask(scene), level, 1, kind)[
            1
        ]

    return Peer("OpenCV", run, dtypes)


def scikit(name):
    choose = getattr(filters, f"threshold_{name}")
    return Peer("scikit-image", lambda s: s.image > choose(s.inside(s.image)))


def diplib(name):
    return Peer("DIPlib", lambda s: getattr(dip, f"{name}Threshold")(s.image, **_mask(s)))


def itk(name):
    chooser = getattr(sitk, f"{name}ThresholdImageFilter")()
    chooser.SetNumberOfHistogramBins(256)
    return Peer("SimpleITK", lambda s: chooser.Execute(*s.itk))


def mahotas_threshold(choose):
    return Peer("mahotas", lambda s: s.image > choose(s.inside(s.image)), INTEGERS)


def doxa(name, masks=True, **settings):
    """Doxa has no masks. For a local method it does the whole image, and marks the page."""

    def run(scene):
        algorithm = Binarization(getattr(Binarization.Algorithms, name))
        algorithm.initialize(scene.image)
        page = np.empty(scene.shape, np.uint8)
        algorithm.to_binary(page, {"window": WINDOW, **settings})
        return page

    return Peer("Doxa", run, BYTES, volumes=False, masks=masks)


def _scikit_local(choose, **settings):
    return Peer("scikit-image", lambda s: s.image > choose(s.image, WINDOW, **settings))


def _sauvola(scene):
    return scene.image > filters.threshold_sauvola(scene.image, WINDOW, r=scene.white / 2)


def _adaptive(scene):
    mean = cv2.ADAPTIVE_THRESH_MEAN_C
    return cv2.adaptiveThreshold(scene.image, 1, mean, cv2.THRESH_BINARY, WINDOW, 0)


def _flood_fill(scene):
    filled = np.zeros(np.add(scene.shape, 2), np.uint8)
    reach, flags = TOLERANCE * scene.white, 4 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
    cv2.floodFill(scene.image, filled, scene.seed[::-1], 0, reach, reach, flags)
    return filled[1:-1, 1:-1]


def _flood(scene):
    reach = TOLERANCE * scene.white
    return segmentation.flood(scene.image, scene.seed, connectivity=1, tolerance=reach)


def _connected(scene):
    value, reach = float(scene.image[scene.seed]), TOLERANCE * scene.white
    limits = max(value - reach, 0), min(value + reach, scene.white)
    return sitk.ConnectedThreshold(scene.itk[0], [scene.seed[::-1]], *limits)


def _seeded_watershed(scene):
    flags = {"labels", "no gaps"}
    return dip.SeededWatershed(scene.image, scene.markers, maxDepth=-1, flags=flags, **_mask(scene))


def _itk_watershed(scene):
    markers = sitk.GetImageFromArray(scene.markers)
    return sitk.MorphologicalWatershedFromMarkers(scene.itk[0], markers, markWatershedLine=False)


def _clusterers(source, classes):
    """Each makes one run from one start, to a tolerance near its library's usual one."""

    def points(scene):
        values = scene.inside(getattr(scene, source))
        return values.reshape(-1, 3 if source == "colour" else 1).astype(np.float32)

    def by_opencv(scene):
        cv2.setRNGSeed(0)
        stop = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_MAX_ITER, 100, scene.white / 1000)
        return cv2.kmeans(points(scene), classes, None, stop, 1, cv2.KMEANS_PP_CENTERS)[1]

    def by_sklearn(scene):
        return sklearn.cluster.KMeans(classes, random_state=0).fit_predict(points(scene))

    def by_skfuzzy(scene):
        return skfuzzy.cmeans(points(scene).T, classes, 2, 0.005, 1000, seed=0)[1].argmax(0)

    hard = [Peer("OpenCV", by_opencv), Peer("scikit-learn", by_sklearn)]
    return hard, [Peer("scikit-fuzzy", by_skfuzzy)]


def _multi_otsu(scene):
    return np.digitize(scene.image, filters.threshold_multiotsu(scene.image, 5), right=True)


def dask_otsu(image):
    """With one bin for each value of the dtype, so that no pass for the range is needed."""
    levels = np.iinfo(image.dtype).max + 1
    counts = dask.array.histogram(image, levels, (0, levels))[0].compute()
    return filters.threshold_otsu(hist=counts)


def _score(library, function, source, **limits):
    return Peer(library, lambda s: function(*map(s.inside, getattr(s, source))), **limits)


def _overlap(in_diplib, in_sklearn):
    def by_sklearn(ours, truth):
        return in_sklearn(truth.ravel(), ours.ravel())

    return [
        _score("DIPlib", in_diplib, "foregrounds"),
        _score("scikit-learn", by_sklearn, "foregrounds"),
    ]


def _pair_counting(function):
    return [_score("scikit-learn", lambda a, b: function(a.ravel(), b.ravel()), "regions")]


def _cv_mean(scene, norm):
    count = scene.image.size if scene.mask is None else cv2.countNonZero(_cv_mask(scene))
    return cv2.norm(*map(_rows, scene.greys), norm, _cv_mask(scene)) / count


def _information(ours, truth):
    return skimage.metrics.variation_of_information(ours, truth).sum()


KMEANS, FCM = _clusterers("image", 2)
COLOUR_KMEANS, COLOUR_FCM = _clusterers("colour", 3)
MULTI_OTSU = Peer("scikit-image", _multi_otsu)

PEERS = {
    "manual": [opencv(cv2.THRESH_BINARY, ("uint8", "uint16", "float32"))],
    "otsu": [
        opencv(cv2.THRESH_OTSU, INTEGERS),
        scikit("otsu"),
        diplib("Otsu"),
        itk("Otsu"),
        mahotas_threshold(mahotas.otsu),
        doxa("OTSU", masks=False),
    ],
    "triangle": [
        opencv(cv2.THRESH_TRIANGLE, BYTES),
        scikit("triangle"),
        diplib("Triangle"),
        itk("Triangle"),
    ],
    "isodata": [
        scikit("isodata"),
        diplib("Isodata"),
        itk("IsoData"),
        mahotas_threshold(mahotas.rc),
    ],
    "min_error": [diplib("MinimumError"), itk("KittlerIllingworth")],
    "percentile": [diplib("Volume")],
    "kapur": [itk("MaximumEntropy")],
    "renyi": [itk("RenyiEntropy")],
    **{name: [scikit(name), itk(name.title())] for name in ("li", "yen")},
    **{name: [scikit(name)] for name in ("mean", "minimum")},
    **{name: [itk(name.title())] for name in ("huang", "intermodes", "moments", "shanbhag")},
    "kmeans": KMEANS,
    "fcm": FCM,
    "local_mean": [
        Peer("OpenCV", _adaptive, BYTES, volumes=False),
        _scikit_local(filters.threshold_local, method="mean"),
    ],
    "niblack": [doxa("NIBLACK", k=-0.2), _scikit_local(filters.threshold_niblack)],
    "sauvola": [doxa("SAUVOLA", k=0.2), Peer("scikit-image", _sauvola)],
    "wolf": [doxa("WOLF", k=0.5)],
    "bernsen": [doxa("BERNSEN", threshold=100, **{"contrast-limit": 100})],
    "region_growing, from a seed": [
        Peer("OpenCV", _flood_fill, ("uint8", "float32"), volumes=False, masks=False),
        Peer("scikit-image", _flood, masks=False),
        Peer("SimpleITK", _connected, masks=False),
    ],
    "watershed, from markers": [
        Peer("scikit-image", lambda s: segmentation.watershed(s.image, s.markers, **_mask(s))),
        Peer("DIPlib", _seeded_watershed),
        Peer("SimpleITK", _itk_watershed, masks=False),
        Peer("mahotas", lambda s: mahotas.cwatershed(s.image, s.markers), masks=False),
    ],
    "dice": _overlap(dip.DiceCoefficient, sklearn.metrics.f1_score),
    "jaccard": _overlap(dip.JaccardIndex, sklearn.metrics.jaccard_score),
    "precision": _overlap(dip.Precision, sklearn.metrics.precision_score),
    "recall": _overlap(dip.Sensitivity, sklearn.metrics.recall_score),
    "rand_index": _pair_counting(sklearn.metrics.rand_score),
    "adjusted_rand_index": _pair_counting(sklearn.metrics.adjusted_rand_score),
    "variation_of_information": [_score("scikit-image", _information, "regions", dtypes=INTEGERS)],
    "mean_absolute_error": [
        Peer("OpenCV", lambda s: _cv_mean(s, cv2.NORM_L1)),
        Peer("DIPlib", lambda s: dip.MeanAbsoluteError(*s.greys, **_mask(s))),
    ],
    "psnr": [
        Peer("OpenCV", lambda s: 10 * np.log10(s.white**2 / _cv_mean(s, cv2.NORM_L2SQR))),
        Peer("DIPlib", lambda s: dip.PSNR(*s.greys, peakSignal=s.white, **_mask(s))),
        _score("scikit-image", skimage.metrics.peak_signal_noise_ratio, "greys"),
    ],
}
