"""Where the work runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from geoseg_rs.batch.workers import Workers
from geoseg_rs.errors import SettingError


@contextmanager
def workers_for(threads: int | None, scheduler: str | None) -> Iterator[Workers]:
    """Give this computer's cores, or connect to a cluster."""
    threads = threads or os.cpu_count() or 1
    if scheduler is None:
        yield Workers(threads)
        return
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise SettingError("--scheduler needs Dask: install geoseg-rs[dask]") from None
    with Client(scheduler, timeout=10) as client:
        yield Workers(threads, client)
