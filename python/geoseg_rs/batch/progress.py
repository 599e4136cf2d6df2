"""Progress bars, which appear only on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from functools import partial
from typing import Any

_REDRAW_SECONDS = 0.1


@contextmanager
def file_progress(*, wanted: bool) -> Iterator[Callable[[int, int], None]]:
    """Give a function that takes the number of files finished, and their total."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda finished, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    # Redrawing by itself would take a thread, and forking beside a thread is not safe.
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False) as bar:
        task, drawn = bar.add_task("Segmenting", total=None), 0.0

        def show(finished: int, total: int) -> None:
            nonlocal drawn
            is_due = time.monotonic() > drawn + _REDRAW_SECONDS
            bar.update(task, completed=finished, total=total, refresh=is_due)
            drawn = time.monotonic() if is_due else drawn

        yield show


def block_progress() -> AbstractContextManager[Any]:
    """Show a bar for each pass over the blocks of an image, unless that is one file of many."""
    from multiprocessing import parent_process

    if not sys.stderr.isatty() or parent_process():
        return nullcontext()
    import dask.base
    import dask.config
    from dask.diagnostics.progress import ProgressBar

    if client := getattr(dask.base.get_scheduler(), "__self__", None):
        return dask.config.set(scheduler=partial(_get_from_cluster, client))
    return ProgressBar(out=sys.stderr)


def _get_from_cluster(client: Any, graph: Any, keys: Any, **options: Any) -> Any:
    from distributed import progress

    futures = client.get(graph, keys, sync=False, **options)
    with redirect_stdout(sys.stderr):
        progress(futures)
    return client.gather(futures)
