"""Time the command on an image larger than the memory that it may use.

    python bench/large.py [--gigabytes 8] [--layouts zarr tiff raw]

Every time is that of a whole process, with the file in the page cache. The image is drawn in a
temporary folder (set TMPDIR to choose the disk), at the given size and at a tenth of it.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from batch import COMMAND, measure

LAYOUTS = {
    "zarr": "OME-Zarr volume, Zstandard",
    "tiff": "Tiled TIFF, Deflate",
    "raw": "Tiled TIFF, uncompressed",
}
# It runs in processes of its own, as a child's peak memory starts from that of its parent.
PLAIN = [sys.executable, Path(__file__).with_name("large_plain.py")]


def best(line, repeats, output=None):
    """Return the least seconds, and the greatest peak memory in MB."""
    runs = []
    for _ in range(repeats):
        runs.append(measure(line))
        if output:
            shutil.rmtree(output.parent)
            output.parent.mkdir()
    return min(seconds for seconds, _ in runs), max(memory for _, memory in runs)


def last_number(line):
    return float(subprocess.check_output(line, text=True).replace(",", " ").split()[-1])


def trial(layout, gigabytes, repeats, *, peers):
    """Return the figures for one image."""
    with tempfile.TemporaryDirectory() as scratch:
        suffix = ".zarr" if layout == "zarr" else ".tif"
        image, output = Path(scratch, "image" + suffix), Path(scratch, "out", "labels" + suffix)
        output.parent.mkdir()
        found = {"size": last_number([*PLAIN, "draw", image, layout, str(gigabytes)])}
        segment = [COMMAND, "segment", image, "-o", output, "-m", "geostat", "--lazy"]
        found["geostat"], found["memory"] = best(segment, repeats, output)
        if peers:
            found["plain"], _ = best([*PLAIN, "copy", image, output], repeats, output)
            otsu = [COMMAND, "threshold", image, "-m", "otsu", "--lazy"]
            found["otsu"], _ = best(otsu, repeats)
            found["peer"], _ = best([*PLAIN, "otsu", image], repeats)
        return found


def cells(small, large):
    """Return the table's column for one layout."""
    growth = large["geostat"] / large["size"] / (small["geostat"] / small["size"])
    return {
        "Size, GB | ": f"{small['size']:.2f}, {large['size']:.2f}",
        "`segment -m geostat`, s | ": f"{small['geostat']:.1f}, {large['geostat']:.1f}",
        "Its peak memory, MB | under 1,000": f"{small['memory']:.0f}, {large['memory']:.0f}",
        "Its time per GB, large over small | at most 1": f"{growth:.2f}",
        "Two plain reads and the write, s | ": f"{large['plain']:.1f}",
        "`geostat` over that | at most 1.5": f"{large['geostat'] / large['plain']:.2f}",
        "`threshold -m otsu`, s | ": f"{large['otsu']:.1f}",
        "`dask.array.histogram` and scikit-image, s | ": f"{large['peer']:.1f}",
        "Times as fast | at least 2": f"{large['peer'] / large['otsu']:.1f}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=8, help="of uint16 pixels")
    parser.add_argument("--layouts", nargs="+", choices=LAYOUTS, default=list(LAYOUTS))
    parser.add_argument("--repeats", type=int, default=1)
    given = parser.parse_args()
    if shutil.disk_usage(tempfile.gettempdir()).free < 1.5e9 * given.gigabytes:
        parser.error(f"{tempfile.gettempdir()} needs {1.5 * given.gigabytes:.0f} GB free")
    columns = {
        LAYOUTS[layout]: cells(
            trial(layout, given.gigabytes / 10, given.repeats, peers=False),
            trial(layout, given.gigabytes, given.repeats, peers=True),
        )
        for layout in given.layouts
    }
    print(f"| Measure | Target | {' | '.join(columns)} |\n|---|---|{'---|' * len(columns)}")
    for row in next(iter(columns.values())):
        print(f"| {row} | {' | '.join(column[row] for column in columns.values())} |")


if __name__ == "__main__":
    main()
