"""Mean Dice of geoseg-rs and its peers, as a Markdown table with a column for each set.

A set is a folder with images/ and truth/, whose files share their names. With fov/, only the
pixels inside those masks are scored, and `fundus_mask` is held against them.
Needs scikit-image and doxapy.
"""

import argparse
from pathlib import Path
from statistics import fmean

import numpy as np

import geoseg_rs as gs
from accuracy_methods import ABLATIONS, PEERS, SLOW_PEERS, Runner, runner
from accuracy_sets import DEGRADATIONS, Case, degraded, large_objects, read_set

OURS = ["auto", "otsu", "geostat", "hybrid", "li", "triangle", "sauvola"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    option("sets", nargs="*", type=Path, help="folders with images/ and truth/")
    option(
        "--black",
        action="append",
        default=[],
        type=Path,
        metavar="SET",
        help="a further set, whose truth draws objects in black",
    )
    option(
        "--degrade",
        action="store_true",
        help=f"add the first set with {', '.join(DEGRADATIONS)}, and generated large objects",
    )
    option("--empty", type=Path, metavar="FILE", help="add the share marked on this empty field")
    option("--zoom", type=float, help="resample every image by this factor")
    option(
        "--methods",
        nargs="+",
        default=[*OURS, *PEERS],
        metavar="NAME",
        help=f"ours, as NAME or NAME:KEY=VALUE, or {', '.join(PEERS | SLOW_PEERS)}",
    )
    option("--ablate", action="store_true", help="run auto without each of its steps in turn")
    given = parser.parse_args()

    folders = [*given.sets, *given.black]
    if not folders:
        parser.error("name at least one set")
    sets = {str(path): list(read_set(path, path in given.black)) for path in folders}
    if given.degrade:
        sets |= {kind: list(degraded(sets[str(folders[0])], kind)) for kind in DEGRADATIONS}
        sets["large"] = list(large_objects())
    if given.zoom:
        sets = {name: [case.zoomed(given.zoom) for case in cases] for name, cases in sets.items()}
    methods = ABLATIONS if given.ablate else {name: runner(name) for name in given.methods}
    print_table(sets, methods, given.empty)
    for name, cases in sets.items():
        if cases[0].scored is not None:
            scores = [gs.metrics.jaccard(gs.fundus_mask(case.image), case.scored) for case in cases]
            print(f"\nfundus_mask on {name}: IoU {fmean(scores):.3f}, at least {min(scores):.3f}")


def print_table(
    sets: dict[str, list[Case]], methods: dict[str, Runner], empty: Path | None
) -> None:
    heads = [Path(name).resolve().name for name in sets] + ["empty"] * bool(empty)
    print("| |", " | ".join(heads), "|")
    print("|---" * (len(heads) + 1) + "|")
    for name, run in methods.items():
        cells = [f"{fmean(case.dice(run(case)) for case in cases):.3f}" for cases in sets.values()]
        if empty:
            image = np.asarray(gs.read(empty))
            marked = run(Case(image, np.zeros(image.shape[:2], bool)))
            cells.append(f"{100 * marked.mean():.3g}%")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
