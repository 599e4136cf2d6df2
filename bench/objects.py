"""Mean object F1 beside scikit-image's on sets of nuclei, and each step's time on the first.

A set is a folder with images/ and truth/, whose files share their names. In the truth's first
channel, touching objects differ in value. Needs scikit-image.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy import ndimage
from skimage import feature, filters, measure, morphology, segmentation

import geoseg_rs as gs
from geoseg_rs.arrays import Array

PEAKS_APART = 10
LEAST_AREA = 12
PROPERTIES = (
    *("label", "area", "centroid", "equivalent_diameter_area", "axis_major_length"),
    *("axis_minor_length", "eccentricity", "perimeter_crofton", "intensity_mean"),
)


def object_f1(labels: Array, truth: Array) -> float:
    """Score the objects that overlap a true one with an IoU above 0.5; no two can share one."""
    shared = np.zeros((labels.max() + 1, truth.max() + 1))
    np.add.at(shared, (labels, truth), 1)
    ours, theirs = shared.sum(axis=1), shared.sum(axis=0)
    matches = np.count_nonzero((3 * shared > ours[:, None] + theirs)[1:, 1:])
    objects = np.count_nonzero(ours[1:]) + np.count_nonzero(theirs[1:])
    return 2 * matches / objects if objects else 1.0


def peer_split(mask: Array) -> Array:
    distance = ndimage.distance_transform_edt(mask)
    peaks = feature.peak_local_max(distance, PEAKS_APART, exclude_border=False)
    markers = np.zeros(mask.shape, int)
    markers[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
    return segmentation.watershed(-distance, markers, mask=mask)


def peer_drop(mask: Array) -> Array:
    return morphology.remove_small_objects(mask, max_size=LEAST_AREA - 1, connectivity=2)


def li(image: Array) -> Array:
    return image > filters.threshold_li(image)


def auto(image: Array) -> Array:
    return gs.segment(image, "auto").foreground


CHAINS: dict[str, Callable[[Array, Array], Array]] = {
    "auto": lambda image, _: measure.label(auto(image)),
    "auto, split_touching": lambda image, _: gs.split_touching(auto(image)),
    "the same with keep_specks": lambda image, _: gs.split_touching(auto(image), keep_specks=True),
    "the same after fill_holes": lambda image, _: gs.split_touching(gs.fill_holes(auto(image))),
    "scikit-image: Li, watershed": lambda image, _: peer_split(li(image)),
    "scikit-image: Li, filling, dropping, watershed": lambda image, _: peer_split(
        peer_drop(ndimage.binary_fill_holes(li(image)))
    ),
    "the true mask, split_touching": lambda _, truth: gs.split_touching(truth > 0),
    "the true mask, scikit-image's watershed": lambda _, truth: peer_split(truth > 0),
}


def milliseconds(step: Callable[..., object], *columns: list[Array]) -> float:
    """Return the mean over the images of the best of three runs."""

    def once(arguments: tuple[Array, ...]) -> float:
        start = time.perf_counter()
        step(*arguments)
        return time.perf_counter() - start

    return 1000 * fmean(min(once(row) for _ in range(3)) for row in zip(*columns, strict=True))


def print_times(images: list[Array]) -> None:
    masks = [auto(image) for image in images]
    labels = [gs.split_touching(mask) for mask in masks]
    steps = {
        "fill_holes": (gs.fill_holes, ndimage.binary_fill_holes, [masks]),
        "drop_small": (lambda mask: gs.drop_small(mask, LEAST_AREA), peer_drop, [masks]),
        "split_touching": (gs.split_touching, peer_split, [masks]),
        "measure": (
            gs.measure,
            lambda one, image: measure.regionprops_table(one, image, PROPERTIES),
            [labels, images],
        ),
    }
    print("\n| Step | geoseg-rs, ms | SciPy or scikit-image, ms |\n|---|---|---|")
    for name, (ours, peer, columns) in steps.items():
        print(
            f"| {name} | {milliseconds(ours, *columns):.1f} | {milliseconds(peer, *columns):.1f} |"
        )


def read_set(folder: Path) -> list[tuple[Array, Array]]:
    cases = []
    for path in sorted((folder / "images").iterdir()):
        (truth,) = (folder / "truth").glob(f"{path.stem}.*")
        values = gs.grey(gs.read(truth, labels=True), channel=0)
        cases.append((gs.grey(gs.read(path)), measure.label(values, connectivity=1)))
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path, help="folders with images/ and truth/")
    folders = parser.parse_args().sets
    sets = list(map(read_set, folders))
    print("| Steps |", " | ".join(folder.resolve().name for folder in folders), "|")
    print("|---" * (len(sets) + 1) + "|")
    for name, chain in CHAINS.items():
        means = (fmean(object_f1(chain(*case), case[1]) for case in cases) for cases in sets)
        print(f"| {name} |", " | ".join(f"{mean:.4f}" for mean in means), "|", flush=True)
    print_times([image for image, _ in sets[0]])


if __name__ == "__main__":
    main()
