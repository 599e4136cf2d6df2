"""Keep local processes or a cluster busy, and outlive the death of any worker."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any, TypeVar

from geoseg_rs.batch.failure import Failure
from geoseg_rs.batch.workers import run_group
from geoseg_rs.io.buffers import keep_freed_buffers

T = TypeVar("T")
R = TypeVar("R")

# Items that take a millisecond travel in groups, or the messages would cost more than the work.
_GROUP_SECONDS = 0.25
_MAX_GROUP = 32
_DIED = Failure("its process was killed or crashed, perhaps for want of memory")


def in_processes(
    function: Callable[[T], R], items: Sequence[T], threads: int
) -> Iterator[tuple[T, R | Failure]]:
    """Share `threads` among processes: decoders hold the GIL for much of a small file's time."""

    def run(queue: deque[T]) -> Iterator[tuple[T, R | Failure]]:
        count = min(threads, len(queue))
        with _processes(count) as pool:
            yield from _feed(pool, count, threads // count, function, queue)

    queue = deque(items)
    while queue:
        suspects = []
        for item, result in run(queue):
            if result is _DIED:
                suspects.append(item)
            else:
                yield item, result
        # A death ends the whole pool. Alone, each item shows whether it was the cause.
        for item in suspects:
            yield from run(deque([item]))


def on_cluster(
    function: Callable[[T], R], items: Sequence[T], client: Any
) -> Iterator[tuple[T, R | Failure]]:
    """Give each task one thread, as the cluster already runs one on each core."""
    slots = max(sum(client.nthreads().values()), 1)
    cluster = client.get_executor(pure=False)
    try:
        yield from _feed(cluster, slots, 1, function, deque(items))
    finally:
        cluster.shutdown(wait=False)


def _feed(
    executor: Executor, slots: int, threads: int, function: Callable[[T], R], queue: deque[T]
) -> Iterator[tuple[T, R | Failure]]:
    """Keep the executor busy but not flooded. Stop taking from `queue` if its pool breaks."""
    running: dict[Future[list[R | Failure]], list[T]] = {}
    start, finished, broken = time.monotonic(), 0, False
    while running or (queue and not broken):
        while queue and not broken and len(running) < 2 * slots:
            rate = finished / slots / (time.monotonic() - start + 1e-9)
            size = min(int(rate * _GROUP_SECONDS), _MAX_GROUP, len(queue) // (2 * slots))
            group = [queue.popleft() for _ in range(max(size, 1))]
            try:
                running[executor.submit(run_group, function, group, threads)] = group
            except BrokenProcessPool:
                queue.extendleft(group)
                broken = True
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            group, error = running.pop(future), future.exception()
            finished += len(group)
            if error is None:
                yield from zip(group, future.result(), strict=True)
            else:
                failure = _DIED if isinstance(error, BrokenProcessPool) else Failure.of(error)
                yield from ((item, failure) for item in group)


@contextmanager
def _processes(count: int) -> Iterator[Executor]:
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(count, initializer=_start_worker) as pool:
        try:
            yield pool
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and end with it however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    keep_freed_buffers()

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
