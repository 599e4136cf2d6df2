"""Time, memory, and the delay of a signal."""

import ctypes
import math
import re
import signal
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from time import perf_counter

_TURN = 0.01
"""A side repeats for this long, so that the other's idle threads have stopped spinning."""
_SLOW = 1.5


def once(call):
    """Return the seconds and the result."""
    start = perf_counter()
    result = call()
    return perf_counter() - start, result


def alternate(calls, budget, known=None):
    """Return the best time of each call. They take turns, each until its seconds are spent.

    `known` are the times of first calls, which also made the inputs. Only slow ones are trusted.
    """
    best = list(known or [math.inf] * len(calls))
    spent = [seconds if _SLOW < seconds < math.inf else 0.0 for seconds in best]
    while min(spent) < budget:
        for side, call in enumerate(calls):
            stop = min(spent[side] + _TURN, budget)
            while spent[side] < stop:
                seconds = once(call)[0]
                best[side], spent[side] = min(best[side], seconds), spent[side] + seconds
    return best


def peak_memory(call):
    """Return the MB by which a call raises the resident memory, and its result. Linux only."""

    def peak():
        return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])

    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = peak()
    result = call()
    return (peak() - before) * 1024 / 1e6, result


@contextmanager
def _alarm(handler, first, every=0):
    signal.signal(signal.SIGALRM, handler)
    signal.setitimer(signal.ITIMER_REAL, first, every)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def longest_deafness(call):
    """Return the longest stretch of a call in which Python handled no signal."""
    heard = [perf_counter()]
    with _alarm(lambda *_: heard.append(perf_counter()), 0.01, 0.01):
        call()
    return max(b - a for a, b in pairwise([*heard, perf_counter()]))


def time_to_stop(call, after):
    """Return the seconds from a signal with Ctrl-C's handler to the end of the call."""
    start = perf_counter()
    try:
        with _alarm(signal.default_int_handler, after):
            call()
    except KeyboardInterrupt:
        return perf_counter() - start - after
    return None
