"""The ``threads=`` argument."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import TypeVar

from geoseg_rs import _core

T = TypeVar("T")
R = TypeVar("R")


class ThreadLimit:
    """Limits the kernels that this thread calls inside a ``with`` block. ``None`` sets no limit."""

    __slots__ = ("_before", "_threads")

    def __init__(self, threads: int | None) -> None:
        if threads is not None and (not isinstance(threads, Integral) or threads < 1):
            raise ValueError(f"threads must be a positive integer or None, not {threads!r}")
        self._threads = threads

    def __enter__(self) -> None:
        if self._threads is not None:
            self._before = _core.limit_threads(min(self._threads, 4096))

    def __exit__(self, *_: object) -> None:
        if self._threads is not None:
            _core.limit_threads(self._before)


def current_limit() -> int | None:
    """Return the limit in force in this thread."""
    limit = _core.limit_threads(None)
    _core.limit_threads(limit)
    return limit


def side_by_side(work: Callable[[T], R], items: Sequence[T], pixels: int) -> list[R]:
    """Share the threads among pieces of work of about so many pixels each."""
    threads = current_limit() or cores()
    count = min(threads, len(items))
    # Small pieces spend their time in Python, where threads only wait for each other.
    if count < 2 or pixels < 2**16:
        return list(map(work, items))
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(count, initializer=_core.limit_threads, initargs=(threads // count,))
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def cores() -> int:
    """Return the cores that this process may use, heeding affinity and container quotas."""
    return _core.cores()
