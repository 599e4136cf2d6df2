"""Run a function on many items, whatever becomes of each."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from geoseg_rs.batch.failure import Failure
from geoseg_rs.threads import ThreadLimit

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Workers:
    """So many `threads` in all on this computer, or the cluster of a Dask `client`."""

    threads: int
    client: Any = None

    def map(
        self, function: Callable[[T], R], items: Sequence[T], *, isolate: bool = False
    ) -> Generator[tuple[T, R | Failure], None, None]:
        """Yield each item with its result or failure, in any order. Close it to stop early.

        A lone item runs in this process, which can show its progress, unless `isolate` is set.
        """
        if len(items) <= 1 and not isolate:
            yield from zip(items, run_group(function, items, self.threads), strict=True)
            return
        from geoseg_rs.batch import executors

        if self.client is None:
            yield from executors.in_processes(function, items, self.threads)
        else:
            yield from executors.on_cluster(function, items, self.client)


def run_group(function: Callable[[T], R], group: Sequence[T], threads: int) -> list[R | Failure]:
    """Work through some items in this process, with at most so many threads."""

    def attempt(item: T) -> R | Failure:
        try:
            return function(item)
        except Exception as error:
            return Failure.of(error)

    with ThreadLimit(threads):
        return list(map(attempt, group))
