"""The command, as a whole process, and Dask arrays."""

import subprocess
import tempfile
from pathlib import Path

import skimage.io
from skimage.filters import threshold_sauvola

import geoseg_rs as gs
from batch import COMMAND, PEER_THRESHOLD, script
from timing.peers import WINDOW, Peer, dask_otsu
from timing.races import AIM, race
from timing.scenes import Input, scene_of
from timing.targets import judged
from timing.works import SETTINGS, Work, same_number, same_regions

SCIKIT_SEGMENT = """
import sys
from skimage.filters import threshold_otsu
from skimage.io import imread, imsave

image = imread(sys.argv[1])
imsave(sys.argv[2], (image > threshold_otsu(image)).view("uint8") * 255, check_contrast=False)
"""

OPENCV_SEGMENT = """
import sys, cv2

image = cv2.imread(sys.argv[1], cv2.IMREAD_UNCHANGED)
cv2.imwrite(sys.argv[2], cv2.threshold(image, 0, 255, cv2.THRESH_OTSU)[1].astype("uint8"))
"""


def _saved(given, path):
    skimage.io.imsave(path, scene_of(given).image, check_contrast=False)
    return path


def _threshold(path):
    def last_number(*line):
        return lambda _: float(subprocess.check_output(line, text=True).split()[-1])

    ours = last_number(COMMAND, "threshold", path, "-m", "otsu")
    peer = Peer("scikit-image", last_number(*script(PEER_THRESHOLD, path)))
    return Work(f"`threshold`, {path.suffix}", ours, [peer], same_number)


def _segment(path):
    def writer(name, *line):
        output = path.with_stem(name)
        return lambda _: subprocess.run([*line, output], capture_output=True, check=True).args[-1]

    def agreement(scene, *outputs):
        return same_regions(scene, *map(skimage.io.imread, outputs))

    ours = writer("ours", COMMAND, "segment", path, "-m", "otsu", "--overwrite", "-o")
    peers = [
        Peer("scikit-image", writer("scikit", *script(SCIKIT_SEGMENT, path))),
        Peer("OpenCV", writer("opencv", *script(OPENCV_SEGMENT, path))),
    ]
    return Work(f"`segment`, {path.suffix}", ours, peers, agreement)


def command(_, options):
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for make, given in ((_threshold, Input(256)), (_segment, Input())):
            for suffix in (".png", ".tif"):
                work = make(_saved(given, Path(scratch, "image" + suffix)))
                results.append((race(work, given, work.peers, 30 * options.budget), AIM))
    return judged(results)


def _sauvola(scene):
    return gs.segment(scene.chunked, "sauvola", **SETTINGS["sauvola"](scene)).labels.compute()


def _overlapped_sauvola(scene):
    def of_block(block):
        return block > threshold_sauvola(block, WINDOW)

    return scene.chunked.map_overlap(of_block, WINDOW // 2, "none", dtype=bool).compute()


def chunked(_, options):
    histogram = Peer("Dask, scikit-image", lambda s: (s.chunked > dask_otsu(s.chunked)).compute())
    otsu = Work("otsu", lambda s: gs.segment(s.chunked, "otsu").labels.compute(), [histogram])
    sauvola = Work("sauvola", _sauvola, [Peer("Dask, scikit-image", _overlapped_sauvola)])
    entries = [(otsu, Input()), (otsu, Input(dtype="uint16")), (sauvola, Input())]
    return judged(
        (race(work, given, work.peers, 15 * options.budget), AIM) for work, given in entries
    )
