"""The targets that name a figure of their own."""

from functools import partial

import cv2

import geoseg_rs as gs
from timing.clock import peak_memory
from timing.peers import MULTI_OTSU, PEERS, Peer
from timing.races import HEADER, race
from timing.scenes import WHITE, Input, scene_of
from timing.tables import number, table, verdict
from timing.works import WORKS, Work, method, same_number

_SPARE_MB = 32


def _target(name, given, aim, library, doing=None):
    """With `doing`, the peer does that other work, and so no agreement is expected."""
    (peer,) = (peer for peer in PEERS[doing or name] if peer.library == library)
    if doing is None:
        return WORKS[name], given, peer, aim
    other = peer._replace(library=f"{library} {doing}")
    return WORKS[name]._replace(agreement=None), given, other, aim


def _targets():
    """Each work, with its input, its peer, and how many times as fast it should be."""
    wide, small = Input(dtype="uint16"), Input(1024)
    unmasked = Peer("ours, no mask", lambda s: gs.segment(s.image, "geostat").labels)
    level = Work("otsu, threshold only", lambda s: gs.threshold(s.image, "otsu"), (), same_number)
    opencv_level = Peer("OpenCV", lambda s: cv2.threshold(s.image, 0, 1, cv2.THRESH_OTSU)[0])
    return [
        _target("geostat", Input(), 1, "OpenCV", "otsu"),
        _target("geostat", wide, 0.5, "OpenCV", "otsu"),
        _target("geostat", Input(dtype="float32"), 2, "scikit-image", "otsu"),
        (WORKS["geostat"]._replace(agreement=None), Input(masked=True), unmasked, 1 / 1.5),
        _target("otsu", Input(), 2, "OpenCV"),
        _target("otsu", wide, 2, "OpenCV"),
        (level, Input(256), opencv_level, 0.5),
        _target("auto", Input(), 1, "Doxa", "sauvola"),
        _target("sauvola", Input(), 4, "Doxa"),
        _target("local_mean", Input(), 1, "OpenCV"),
        _target("region_growing, from a seed", Input(), 1, "OpenCV"),
        (method("otsu", "5 classes", lambda _: {"classes": 5}), Input(), MULTI_OTSU, 200),
        _target("watershed, from markers", small, 5, "scikit-image"),
        _target("kmeans", small, 50, "OpenCV"),
        _target("fcm", small, 2000, "scikit-fuzzy"),
        _target("variation_of_information", small, 5, "scikit-image"),
        _target("rand_index", small, 30, "scikit-learn"),
    ]


def judged(results):
    """Return the table of results, each with its aim, the farthest below it first."""
    rows = (
        [*r.cells(), number(r.ratio), f"{aim:.4g}", verdict(r.ratio >= aim and not r.differs)]
        for r, aim in sorted(results, key=lambda pair: pair[0].ratio / pair[1])
    )
    return table([*HEADER, "Target", ""], rows)


def targets(works, options):
    wanted = {work.name.split(",")[0] for work in works}
    return judged(
        (race(work, given, [peer], 15 * options.budget), round(aim, 2))
        for work, given, peer, aim in _targets()
        if work.name.split(",")[0] in wanted
    )


def memory(works, _):
    """The input is so large that one copy of it would miss the target."""
    chosen = [work for work in works if work.name in ("geostat", "otsu", "kmeans", "fcm")]
    inputs = [*(Input(6144, dtype=dtype) for dtype in WHITE), Input(6144, masked=True)]
    rows = []
    for given in inputs if chosen else ():
        scene = scene_of(given)
        _ = scene.image
        peaks = (peak_memory(partial(work.run, scene)) for work in chosen)
        spare = [max(peak - labels.nbytes / 1e6, 0) for peak, labels in peaks]
        cells = (f"{megabytes:.0f}" for megabytes in spare)
        rows.append([given, *cells, _SPARE_MB, verdict(max(spare) <= _SPARE_MB)])
    return table(["MB beyond the output", *(work.name for work in chosen), "Target", ""], rows)
