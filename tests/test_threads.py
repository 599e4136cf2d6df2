import multiprocessing
import signal
import sys
import tracemalloc

import numpy as np
import pytest

import geoseg_rs as gs

IMAGE = np.random.default_rng(0).integers(0, 256, (2000, 2000), np.uint8)
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and timers")


@posix
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_child_of_a_parallel_parent_does_not_hang():
    expected = gs.threshold(IMAGE, "geostat", threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        found = pool.apply_async(gs.threshold, (IMAGE, "geostat"), {"threads": 2})
        assert found.get(timeout=60) == expected


@posix
def test_a_signal_ends_a_kernel_that_would_run_for_hours():
    endless = np.broadcast_to(IMAGE, (10**6, *IMAGE.shape))
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    try:
        with pytest.raises(KeyboardInterrupt):
            gs.threshold(endless, "geostat")
    finally:
        signal.signal(signal.SIGALRM, before)
    assert gs.threshold(np.eye(3), "otsu") == 0


@pytest.mark.parametrize("dtype", ["u2", "f4"])
def test_the_image_is_not_copied(dtype):
    image, inside = IMAGE.astype(dtype), IMAGE > 3
    gs.segment(image[:9], "geostat")
    tracemalloc.start()
    labels = gs.segment(image, "geostat", mask=inside).labels
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.2 * labels.nbytes
