"""One threshold for many files, from their merged summaries."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from geoseg_rs.batch.failure import Failure
from geoseg_rs.batch.jobs import Job
from geoseg_rs.batch.recipe import Loading
from geoseg_rs.batch.workers import Workers
from geoseg_rs.selection.plane import Plane
from geoseg_rs.summaries.source import Pooled


@dataclass(frozen=True)
class _Loader:
    loading: Loading
    job: Job

    def __call__(self) -> Iterator[Plane]:
        self.job.check()
        return self.loading.select(self.job.found.path, self.job.partners).planes()


def pool_files(
    jobs: Sequence[Job], loading: Loading, workers: Workers, failed: dict[Path, Failure]
) -> Pooled:
    """Return all files as one source. Those that fail go into `failed`, and take no part."""

    def each(summarise: Callable[[_Loader], Any], loaders: Sequence[_Loader]) -> Iterator[Any]:
        left = [loader for loader in loaders if loader.job.found.path not in failed]
        with closing(workers.map(summarise, left)) as results:
            for loader, result in results:
                if isinstance(result, Failure):
                    failed[loader.job.found.path] = result
                else:
                    yield result
        if len(failed) == len(loaders):
            raise ValueError(f"no file could be summarised: {next(iter(failed.values())).message}")

    return Pooled([_Loader(loading, job) for job in jobs], each)
