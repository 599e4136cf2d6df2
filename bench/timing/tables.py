"""Markdown tables, and their place in a page."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from geoseg_rs import _core

LIBRARIES = [
    "numpy",
    "opencv-python-headless",
    "scikit-image",
    "simpleitk",
    "diplib",
    "mahotas",
    "doxapy",
    "scikit-learn",
    "scikit-fuzzy",
    "dask",
    "zarr",
]


def number(value):
    """Two or three figures, and no exponent."""
    if value is None:
        return "–"
    return f"{value:,.{0 if value >= 10 else 1 if value >= 3 else 2 if value >= 0.1 else 3}f}"


def checked(value, met):
    return number(value) if met else f"**{number(value)}**"


def verdict(met):
    return "met" if met else "**missed**"


def table(header, rows):
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]]) if lines[1:] else ""


def machine(threads):
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return (
        f"{model[1] if model else platform.machine()} ({_core.cpu_levels()[0]}), "
        f"{os.cpu_count()} cores, {threads} threads for each side. "
        f"{platform.system()}, Python {platform.python_version()}, {libraries}."
    )


def publish(name, text, page=None):
    """Print a part, and put it between its two marks in the page."""
    print(f"## {name}\n\n{text}\n", flush=True)
    if page:
        start, end = f"<!-- {name} -->\n", "<!-- end -->"
        before, rest = page.read_text().split(start)
        page.write_text(f"{before}{start}\n{text}\n\n{rest[rest.index(end) :]}")
