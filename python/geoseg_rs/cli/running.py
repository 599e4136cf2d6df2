"""Where the work runs."""

from collections.abc import Iterator
from contextlib import contextmanager

from geoseg_rs.batch.workers import Workers
from geoseg_rs.errors import SettingError
from geoseg_rs.threads import cores


@contextmanager
def workers_for(threads: int | None, scheduler: str | None) -> Iterator[Workers]:
    """Give this computer's cores, or connect to a cluster."""
    threads = threads or cores()
    if scheduler is None:
        yield Workers(threads)
        return
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise SettingError("--scheduler needs Dask: install geoseg-rs[dask]") from None
    with Client(scheduler, timeout=10) as client:
        yield Workers(threads, client)
