"""Fixtures for running the command, in this process or in a real one."""

import csv
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

import geoseg_rs as gs
from geoseg_rs.cli.app import run

PROGRAM = [sys.executable, "-c", "from geoseg_rs.cli import main; main()"]


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


def runner(capfd):
    def command(line, *more):
        code = run([*shlex.split(line), *map(str, more)])
        return Outcome(code, *capfd.readouterr())

    return command


def field(seed=0, shape=(24, 32), dtype=np.uint16):
    """A bright square on a noisy ground, a little brighter for each seed."""
    pixels = np.random.default_rng(seed).integers(10, 30, shape) + seed % 50
    pixels[..., 8:16, 8:20] += 100
    return pixels.astype(dtype)


def save_fields(count, folder="in"):
    for seed in range(count):
        gs.write(f"{folder}/{seed:03}.tif", field(seed))


def table(path="out/results.csv"):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
