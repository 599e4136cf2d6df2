"""What is timed: every registered method and metric, and how its result is held to a peer's."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import SimpleITK as sitk

import geoseg_rs as gs
from geoseg_rs.metrics.scoring import METRICS
from geoseg_rs.registry.discovery import all_methods
from timing.peers import COLOUR_FCM, COLOUR_KMEANS, PEERS, TOLERANCE, Peer


def same_regions(scene, ours, theirs):
    """The share of the pixels on which two label images agree, whatever their numbering."""
    theirs = sitk.GetArrayFromImage(theirs) if isinstance(theirs, sitk.Image) else np.array(theirs)
    ours = scene.inside(ours).ravel()
    if theirs.size != ours.size:
        theirs = scene.inside(theirs.reshape(scene.shape))
    a, b = (labels.ravel()[::7].astype(np.intp) for labels in (ours, theirs))
    shape = a.max() + 1, b.max() + 1
    table = np.bincount(a * shape[1] + b, minlength=np.prod(shape)).reshape(shape)
    return min(table.max(0).sum(), table.max(1).sum()) / a.size


def same_number(_, ours, theirs):
    return 1 - abs(ours - theirs) / max(abs(ours), abs(theirs), 1e-9)


class Work(NamedTuple):
    name: str
    run: Callable
    peers: Sequence[Peer] = ()
    agreement: Callable | None = same_regions


def method(name, variant=None, settings=lambda _: {}, source="image"):
    def run(scene):
        return gs.segment(getattr(scene, source), name, mask=scene.mask, **settings(scene)).labels

    title = f"{name}, {variant}" if variant else name
    return Work(title, run, PEERS.get(title, ()))


def metric(name):
    source = "foregrounds" if METRICS[name].needs == "foreground" else "regions"
    source = "greys" if name in ("mean_absolute_error", "psnr") else source
    function = getattr(gs.metrics, name)

    def run(scene):
        told = {"data_range": scene.white} if name == "psnr" else {}  # As the peers are.
        return function(*getattr(scene, source), mask=scene.mask, **told)

    return Work(name, run, PEERS.get(name, ()), same_number)


def _dark(_):
    return {"foreground": "dark"}


# The settings that a method needs, or that make it do what its peers do.
SETTINGS = {
    "manual": lambda scene: {"threshold": scene.white / 2},
    "niblack": _dark,
    "wolf": _dark,
    "sauvola": lambda scene: {"foreground": "dark", "limits": (0, scene.white)},
    "bernsen": lambda scene: {"contrast": scene.white * 100 / 255},
}


def _from_seed(scene):
    return {"seeds": [scene.seed], "criterion": "seed", "tolerance": TOLERANCE * scene.white}


def _in_colour(name, peers):
    def settings(scene):
        return {"vector": True, "classes": 3, "axes": "ZYXS"[-scene.colour.ndim :]}

    return method(name, "3 colours", settings, "colour")._replace(peers=peers)


def all_works():
    works = [
        method(name, settings=SETTINGS.get(name, lambda _: {}))
        for name, found in all_methods().items()
        if name in SETTINGS or not found.required
    ]
    works += [
        method("region_growing", "from a seed", _from_seed),
        method("watershed", "from markers", lambda s: {"markers": s.markers, "relief": "image"}),
        _in_colour("kmeans", COLOUR_KMEANS),
        _in_colour("fcm", COLOUR_FCM),
        *map(metric, METRICS),
    ]
    return {work.name: work for work in works}


WORKS = all_works()
