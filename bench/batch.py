"""Time the command, as a whole process, beside the scikit-image script that it replaces.

    python bench/batch.py [--files 2000] [--fields FOLDER]

Without real fields, it draws 696x520 16-bit fields of nuclei.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("geoseg-rs"))

PEER_BATCH = """
import multiprocessing, pathlib, sys
from skimage.filters import threshold_otsu
from skimage.io import imread, imsave

def segment(path):
    image = imread(path)
    mask = (image > threshold_otsu(image)).view("uint8") * 255
    imsave(out / (path.stem + sys.argv[3]), mask, check_contrast=False)

out = pathlib.Path(sys.argv[2])
out.mkdir()
with multiprocessing.get_context("fork").Pool() as pool:
    pool.map(segment, sorted(pathlib.Path(sys.argv[1]).iterdir()))
"""

PEER_THRESHOLD = """
import sys
from skimage.filters import threshold_otsu
from skimage.io import imread

print(threshold_otsu(imread(sys.argv[1])))
"""

# These run in processes of their own, as a child's peak memory starts from that of its parent.
DRAW = """
import sys, numpy as np, scipy.ndimage, tifffile

for seed in range(33):
    random = np.random.default_rng(seed)
    nuclei = scipy.ndimage.distance_transform_edt(random.random((520, 696)) > 3e-4) < 14
    light = 150 + 500 * scipy.ndimage.gaussian_filter(nuclei * 1.0, 2)
    tifffile.imwrite(f"{sys.argv[1]}/{seed}.tif", random.poisson(light).astype("uint16"))
"""

SMALL = """
import sys, skimage.io

image = (skimage.io.imread(sys.argv[1])[:256, :256] // 4).clip(0, 255).astype("uint8")
for name in sys.argv[2:]:
    skimage.io.imsave(name, image, check_contrast=False)
"""

AGREEMENT = """
import pathlib, sys, skimage.io

ours, peer = map(pathlib.Path, sys.argv[1:])
paths = sorted(peer.iterdir())[:33]
print(min((skimage.io.imread(p) == skimage.io.imread(ours / p.name)).mean() for p in paths))
"""


def script(source, *arguments):
    return [sys.executable, "-c", source, *arguments]


def measure(line):
    """Return the seconds, and the peak memory in MB of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0, line
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def race(name, ours, peer, repeats, clear=()):
    """Run the two in turn, and print the best time of each."""
    runs = []
    for _ in range(repeats):
        for folder in clear:
            shutil.rmtree(folder, ignore_errors=True)
        runs.append((measure(ours), measure(peer)))
    (mine, memory), (theirs, _) = map(min, zip(*runs, strict=True))
    print(
        f"| {name} | {mine:.3f} | {theirs:.3f} | {theirs / mine:.1f} | {memory:.0f} |", flush=True
    )


def batch(work, fields, count, suffix, repeats):
    folder, ours, peer = work / f"in{count}", work / "ours", work / "peer"
    if not folder.exists():
        folder.mkdir()
        for number, path in enumerate(islice(cycle(fields), count)):
            shutil.copyfile(path, folder / f"{number:05}.tif")
    race(
        f"`segment`, {count} fields to `{suffix}`",
        [COMMAND, "segment", folder, "-o", ours, "-m", "otsu", "--suffix", suffix],
        script(PEER_BATCH, folder, peer, suffix),
        repeats,
        clear=[ours, peer],
    )
    # scikit-image's Otsu can be off by a few levels on 16-bit data.
    assert float(subprocess.check_output(script(AGREEMENT, ours, peer))) > 0.998


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=2000, help="0 times only the start-up")
    parser.add_argument("--fields", type=Path, help="a folder of 16-bit TIFF files")
    parser.add_argument("--suffix", nargs="*", default=[".tif", ".png"])
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        if given.fields is None:
            subprocess.check_call(script(DRAW, work))
        fields = sorted((given.fields or work).glob("*.tif"))
        small = [work / "small.png", work / "small.tif"]
        subprocess.check_call(script(SMALL, fields[0], *small))
        print("| Work | geoseg-rs, s | scikit-image, s | Times as fast | Our peak, MB |")
        print("|---|---|---|---|---|")
        for path in small:
            ours = [COMMAND, "threshold", path, "-m", "otsu"]
            name = f"`threshold`, one 256² `{path.suffix}`"
            race(name, ours, script(PEER_THRESHOLD, path), 3 * given.repeats)
        for suffix in given.suffix if given.files else ():
            for count in (given.files // 10, given.files):
                batch(work, fields, count, suffix, given.repeats)


if __name__ == "__main__":
    main()
