"""What the accuracy benchmark runs. Every method but `auto` is told the polarity."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
from skimage import filters

import geoseg_rs as gs
from accuracy_sets import Case
from geoseg_rs.arrays import Array
from geoseg_rs.methods.auto.cut import MARGIN, Split
from geoseg_rs.report.entries import unchecked

Runner = Callable[[Case], Array]


def ours(case: Case, method: str, **settings: Any) -> Array:
    if method != "auto":
        settings["foreground"] = "dark" if case.dark else "bright"
    mask = None if method == "vessels" else case.scored  # It finds the field of view itself.
    return gs.segment(case.image, method, mask=mask, **settings).foreground


def _scikit_image(case: Case, name: str) -> Array:
    grey = gs.grey(case.image)
    values = grey if case.scored is None else grey[case.scored]
    return np.asarray((grey > getattr(filters, f"threshold_{name}")(values)) ^ case.dark)


def _doxa(case: Case, name: str) -> Array:
    """Doxa takes dark objects in 8 bits."""
    from doxapy import Binarization

    grey = gs.grey(case.image)
    if grey.dtype != np.uint8:
        grey = ((grey - grey.min()) / np.ptp(grey) * 255).round().astype(np.uint8)
    page, binary = (
        np.ascontiguousarray(grey if case.dark else ~grey),
        np.empty(grey.shape, np.uint8),
    )
    algorithm = Binarization(getattr(Binarization.Algorithms, name.upper()))
    algorithm.initialize(page)
    algorithm.to_binary(binary)
    return np.asarray(binary == 0)


def _sato(case: Case) -> Array:
    green = case.image[..., 1] if case.image.ndim == 3 else case.image
    ridges = filters.sato(green.astype(np.float32), sigmas=(2, 3, 5), black_ridges=case.dark)
    return np.asarray(
        ridges > filters.threshold_li(ridges if case.scored is None else ridges[case.scored])
    )


PEERS: dict[str, Runner] = {
    **{
        f"skimage.{name}": partial(_scikit_image, name=name)
        for name in ("otsu", "li", "yen", "triangle")
    },
    **{f"doxa.{name}": partial(_doxa, name=name) for name in ("sauvola", "isauvola")},
}
SLOW_PEERS: dict[str, Runner] = {"doxa.gatos": partial(_doxa, name="gatos"), "skimage.sato": _sato}


def runner(name: str) -> Runner:
    """Return a peer, or one of our methods with any settings, as in ``geostat:lags=1``."""
    if peer := (PEERS | SLOW_PEERS).get(name):
        return peer
    (entry,) = unchecked(name)
    return partial(ours, method=entry.name, **entry.settings)


def _patched(case: Case, name: str, replacement: object) -> Array:
    with patch(f"geoseg_rs.methods.{name}", replacement):
        return ours(case, "auto")


def _one_cut(_: gs.Plane, flat: gs.Plane, __: object, found: Split, sign: int, **___: Any) -> Array:
    return np.asarray(sign * flat.pixels > found.level + found.contrast / MARGIN)


ABLATIONS: dict[str, Runner] = {
    "auto": partial(ours, method="auto"),
    "hot pixels kept": partial(ours, method="auto", outlier=None),
    "no trend": partial(ours, method="auto", degree=0),
    "no smoothing": partial(ours, method="auto", sigma=0),
    "no box": partial(ours, method="auto", radius=None),
    "glare counts in full": partial(_patched, name="auto.cut._CAPTURED", replacement=math.inf),
    "shadow ignored": partial(_patched, name="auto.cut._SLIGHT", replacement=math.inf),
    "one cut for all": partial(_patched, name="auto.chain.outline", replacement=_one_cut),
}
