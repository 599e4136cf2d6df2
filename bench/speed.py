"""Time every registered method and metric beside the fastest peer that has it.

    python bench/speed.py [--section targets] [--only otsu sauvola] [--page docs/performance.md]

It prints Markdown, with the worst figures first and missed targets in bold. Needs Linux and the
dependency group `bench`.
"""

import argparse
import os
from pathlib import Path

from geoseg_rs.threads import ThreadLimit
from timing import interfaces, races, scaling, targets
from timing.peers import use_threads
from timing.tables import machine, publish
from timing.works import WORKS

SECTIONS = {
    "targets": targets.targets,
    "peers": races.everything,
    "command": interfaces.command,
    "dask": interfaces.chunked,
    "scaling": scaling.scaling,
    "memory": targets.memory,
    "interrupt": scaling.interrupt,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    names = sorted({name.split(",")[0] for name in WORKS})
    option("--section", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    option("--only", nargs="+", choices=names, default=names, metavar="NAME", help="of our work")
    option("--inputs", nargs="+", choices=races.INPUTS, default=list(races.INPUTS), help="of peers")
    option("--misses", action="store_true", help="give times for each miss, not only each loss")
    option("--threads", type=int, default=2, help="for each side")
    option("--budget", type=float, default=0.04, help="seconds of repeats for a side of a race")
    option("--page", type=Path, help="also rewrite the tables in this Markdown file")
    given = parser.parse_args()

    # The processes of the command inherit these cores.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: given.threads])
    use_threads(given.threads)
    works = [work for name, work in WORKS.items() if name.split(",")[0] in given.only]
    publish("machine", machine(given.threads), given.page)
    with ThreadLimit(given.threads):
        for name in given.section:
            publish(name, SECTIONS[name](works, given), given.page)


if __name__ == "__main__":
    main()
