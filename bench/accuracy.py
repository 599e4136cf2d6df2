"""Mean Dice of geoseg-rs and its peers, as a Markdown table with a column for each set.

A set is a folder with images/ and truth/, whose files share their names. With fov/, only the
pixels inside those masks are scored. Needs scikit-image and doxapy.
"""

import argparse
from functools import partial
from pathlib import Path
from statistics import fmean

from accuracy_methods import ABLATIONS, PEERS, SLOW_PEERS, Runner, ours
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
    option("--zoom", type=float, help="resample every image by this factor")
    option(
        "--methods",
        nargs="+",
        default=[*OURS, *PEERS],
        metavar="NAME",
        help=f"any of ours, or {', '.join(PEERS | SLOW_PEERS)}",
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
    peers = PEERS | SLOW_PEERS
    chosen = {name: peers.get(name, partial(ours, method=name)) for name in given.methods}
    print_table(sets, ABLATIONS if given.ablate else chosen)


def print_table(sets: dict[str, list[Case]], methods: dict[str, Runner]) -> None:
    print("| |", " | ".join(Path(name).resolve().name for name in sets), "|")
    print("|---" * (len(sets) + 1) + "|")
    for name, run in methods.items():
        means = (fmean(case.dice(run(case)) for case in cases) for cases in sets.values())
        print(f"| {name} |", " | ".join(f"{mean:.3f}" for mean in means), "|", flush=True)


if __name__ == "__main__":
    main()
