"""Real processes that are interrupted, killed, or short of disk or memory."""

import os
import signal
import struct
import subprocess
import sys
import time
import zlib
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

import geoseg_rs as gs
from commands import PROGRAM, field, save_fields, table

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and limits of Linux")

COUNT = 30
SEGMENT = ["segment", "in", "-o", "out", "--threads", "2"]

# The field with seed 20 is the only one whose darkest level is 30.
PLUGIN = """
import os, signal, time
import geoseg_rs as gs

@gs.global_method
def hesitant(histogram):
    if histogram.values[0] == 30 and os.path.exists("crash"):
        os.kill(os.getpid(), signal.SIGKILL)
    while histogram.values[0] == 30 and os.path.exists("hold"):
        time.sleep(0.01)
    return 50
"""


@pytest.fixture(autouse=True)
def experiment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    save_fields(COUNT)
    Path("hesitant.py").write_text(PLUGIN)
    Path("hesitant-1.dist-info").mkdir()
    Path("hesitant-1.dist-info/METADATA").write_text("Name: hesitant\nVersion: 1\n")
    Path("hesitant-1.dist-info/entry_points.txt").write_text(
        "[geoseg_rs.methods]\nhesitant = hesitant:hesitant\n"
    )


def finish(*arguments, **options):
    return subprocess.run(
        [*PROGRAM, *arguments], capture_output=True, text=True, timeout=60, **options
    )


@pytest.fixture
def held():
    """Start a batch that cannot finish while the file `hold` exists, and wait for some output."""
    started = []

    def start(*arguments):
        Path("hold").touch()
        since = time.time_ns()
        line = [*PROGRAM, *SEGMENT, "-m", "hesitant", *arguments]
        # A test run that a shell started in the background ignores SIGINT, as would its children.
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        process = subprocess.Popen(
            line, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=heed
        )
        started.append(process)
        while sum(path.stat().st_mtime_ns > since for path in Path().glob("out/*.tif")) < 5:
            assert process.poll() is None
            assert time.time_ns() - since < 60e9
            time.sleep(0.01)
        return process

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()


def assert_complete():
    assert [row["status"] for row in table()] == ["ok"] * COUNT
    for seed in range(COUNT):
        assert_array_equal(gs.read(f"out/{seed:03}.tif"), (field(seed) > 99) * 255)
    files = [path for path in Path("out").rglob("*") if path.is_file()]
    assert len(files) == COUNT + len(["results.csv", "journal", "mark"])


@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_the_same_command_finishes_the_rest(held, stop):
    process, number = held(), getattr(signal, stop)
    # Ctrl-C reaches the whole group. A kill reaches the parent, and the workers must follow.
    (os.killpg if stop == "SIGINT" else os.kill)(process.pid, number)
    errors = process.communicate(timeout=30)[1]
    assert process.returncode == (130 if stop == "SIGINT" else -number)
    assert "Traceback" not in errors
    assert table()[20]["status"] == "pending"
    before = {path: path.stat().st_mtime_ns for path in Path("out").glob("*.tif")}
    Path("hold").unlink()
    assert finish(*SEGMENT, "-m", "hesitant").returncode == 0
    assert all(path.stat().st_mtime_ns == written for path, written in before.items())
    assert_complete()


def test_a_killed_run_with_new_settings_shows_no_old_row_and_resumes(held):
    finish(*SEGMENT, "-m", "otsu", "--foreground", "dark")
    process = held("--overwrite")
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert {row["method"] for row in table()} == {"hesitant"}
    Path("hold").unlink()
    assert "already done" in finish(*SEGMENT, "-m", "hesitant", "--overwrite").stderr
    assert_complete()


def test_two_runs_do_not_share_a_folder(held):
    process = held()
    assert "another run is writing" in finish(*SEGMENT, "-m", "hesitant").stderr
    Path("hold").unlink()
    process.communicate(timeout=30)
    assert_complete()


def test_a_file_that_kills_its_worker_is_one_failed_row():
    Path("crash").touch()
    for _ in range(2):
        assert finish(*SEGMENT, "-m", "hesitant").returncode == 1
        assert [row["file"] for row in table() if row["status"] != "ok"] == ["020.tif"]


def limit(kind, size):
    import resource

    return lambda: resource.setrlimit(getattr(resource, kind), (size, size))


def test_a_run_that_cannot_write_is_finished_later():
    stopped = finish(*SEGMENT, "-m", "otsu", preexec_fn=limit("RLIMIT_FSIZE", 100_000))
    assert (stopped.returncode, stopped.stderr.count("\n")) == (1, 1)
    assert finish(*SEGMENT, "-m", "otsu").returncode == 0
    assert_complete()


def test_a_huge_declared_picture_is_one_failed_row_under_a_memory_cap():
    header = b"IHDR" + struct.pack(">IIBBBBB", 100_000, 100_000, 8, 0, 0, 0, 0)
    chunks = [header, b"IDAT" + zlib.compress(bytes(100_001)), b"IEND"]
    body = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    Path("in/bomb.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(body))
    done = finish(*SEGMENT, "-m", "otsu", preexec_fn=limit("RLIMIT_AS", 2**30))
    assert done.returncode == 1
    assert "decodes to 10 GB" in done.stderr
    assert [row["status"] for row in table()] == ["ok"] * COUNT + ["failed"]


def test_a_terminal_gets_a_progress_bar():
    import pty

    screen, terminal = pty.openpty()
    process = subprocess.Popen([*PROGRAM, *SEGMENT, "-m", "otsu"], stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", 0) as file:
        while part := file.read(4096):
            shown += part
    assert process.wait() == 0
    assert f"{COUNT}/{COUNT}".encode() in shown
