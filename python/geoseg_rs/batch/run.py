"""A batch: find what is left to do, do it, and keep the folder's tables true at every moment."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from geoseg_rs import __version__
from geoseg_rs.batch.failure import Failure
from geoseg_rs.batch.jobs import Job, protect_inputs
from geoseg_rs.batch.journal import Entry, Journal, open_journal, state_of
from geoseg_rs.batch.pooling import pool_files
from geoseg_rs.batch.recipe import Recipe
from geoseg_rs.batch.results import OBJECTS, RESULTS, is_ours, write_tables
from geoseg_rs.batch.work import Report, Row, as_json, segment_file
from geoseg_rs.batch.workers import Workers
from geoseg_rs.io.atomic import check_free, put_in_place
from geoseg_rs.pipeline.decide import decide
from geoseg_rs.pipeline.threshold import require_global
from geoseg_rs.registry.discovery import find_method

Watcher = Callable[[int, int, Job, Failure | None], None]
"""Is told after each job how many are finished, of how many, and how that one ended."""

_INTERRUPTED = "/interrupted"


@dataclass
class Tally:
    """How many images were segmented, were already done, and failed."""

    done: int = 0
    kept: int = 0
    failed: int = 0


def run_batch(
    recipe: Recipe,
    jobs: Mapping[str, Job],
    folder: Path,
    workers: Workers,
    *,
    overwrite: bool,
    watch: Watcher,
) -> Tally:
    """Segment `jobs`, which are keyed by the names of their outputs in `folder`."""
    protect_inputs(list(jobs.values()), (folder / name for name in jobs))
    with open_journal(folder) as journal:
        for table in [RESULTS, *[OBJECTS] * recipe.table]:
            check_free(folder / table, overwrite=overwrite or is_ours(journal, table))
        failed: dict[Path, Failure] = {}
        if recipe.shared == "files":
            method = find_method(recipe.method)
            settings = method.resolve(recipe.settings)
            pooled = pool_files(list(jobs.values()), recipe.loading, workers, failed)
            verdict = decide(require_global(method, settings), pooled, settings)
            recipe = replace(recipe, thresholds=verdict.thresholds)
        jobs = {
            name: job._replace(problem=failed[path].message) if path in failed else job
            for name, job in jobs.items()
            for path in [job.found.path]
        }
        return _Run(recipe, jobs, journal, overwrite).finish(workers, watch)


class _Run:
    def __init__(
        self, recipe: Recipe, jobs: Mapping[str, Job], journal: Journal, overwrite: bool
    ) -> None:
        self.recipe, self.jobs, self.journal, self.overwrite = recipe, jobs, journal, overwrite
        settings = find_method(recipe.method).settings
        defaults = {name: setting.default for name, setting in settings.items()}
        asked = [recipe.method, defaults | dict(recipe.settings), recipe.steps(), recipe.thresholds]
        self.asked = as_json([__version__, *asked])
        self.from_output = cache(partial(os.path.relpath, start=journal.folder.resolve()))
        self.stale: set[str] = set()
        # Taken before reading, so that a file that changes meanwhile is done again next time.
        self.states = {name: _state_of_inputs(job) for name, job in jobs.items()}

    def finish(self, workers: Workers, watch: Watcher) -> Tally:
        """Do what is left, and write the tables however that ends."""
        left = self._left_to_do()
        tally = Tally(kept=len(self.jobs) - len(left))
        unfinished = {name: self._row(name, status="pending") for name in left}
        self.journal.record(_INTERRUPTED, self.asked)
        write_tables(self.journal, unfinished)
        staging = self.journal.staging.absolute()
        work = partial(_segment_staged, self.recipe)
        tasks = [
            (name, self.jobs[name], staging / f"{number}-{Path(name).name[-20:]}")
            for number, name in enumerate(left)
        ]
        try:
            with closing(workers.map(work, tasks, isolate=len(self.jobs) > 1)) as results:
                for (name, job, staged), result in results:
                    failure = (
                        result
                        if isinstance(result, Failure)
                        else self._commit(name, staged, result)
                    )
                    if failure is None:
                        tally.done += 1
                        del unfinished[name]
                    elif failure.is_fatal:
                        raise OSError(f"{failure.message}; the same command will finish the rest")
                    else:
                        tally.failed += 1
                        unfinished[name] = self._failed_row(name, failure)
                    watch(tally.done + tally.failed, len(left), job, failure)
        except BaseException:
            # The disk may be full, and the cause of the stop matters more.
            with suppress(Exception):
                write_tables(self.journal, unfinished)
            raise
        write_tables(self.journal, unfinished)
        self.journal.record(_INTERRUPTED, None)
        return tally

    def _left_to_do(self) -> list[str]:
        """List the outputs to make, or raise if that would replace one that we may not."""
        afresh = self.overwrite and self.journal.recall(_INTERRUPTED) != self.asked
        left, in_the_way = [], []
        for name in self.jobs:
            path, entry = self.journal.folder / name, self.journal.entry(name)
            if entry and entry.request == self._request(name):
                lacks_table = self.recipe.table and entry.objects is None
                if entry.inputs == self.states[name] and not (afresh or lacks_table):
                    continue
                self.stale.add(name)
            elif os.path.lexists(path) and not (self.overwrite or self.jobs[name].problem):
                in_the_way.append((path, entry))
            left.append(name)
        if in_the_way:
            path, entry = in_the_way[0]
            cause = "was made with other settings" if entry else "is not as a batch left it"
            others = f", and so do {len(in_the_way) - 1} more" if len(in_the_way) > 1 else ""
            raise FileExistsError(
                f"{path} exists and {cause}{others}; pass --overwrite, or choose another folder"
            )
        return left

    def _commit(self, name: str, staged: Path, report: Report) -> Failure | None:
        """Record an output and then move it into place, so that no file is there unrecorded."""
        rows = [self._row(name, output=name, **plane) for plane in report.planes]
        request, path = self._request(name), self.journal.folder / name
        entry = Entry(request, self.states[name], state_of(staged), rows, report.objects)
        may_replace = self.overwrite or name in self.stale
        self.journal.record(name, entry)
        try:
            if "/" in name:
                path.parent.mkdir(parents=True, exist_ok=True)
            put_in_place(staged, path, overwrite=may_replace)
        except OSError as error:
            return Failure.of(error)
        return None

    def _request(self, name: str) -> str:
        # Paths count from the output folder, so that a whole experiment can be moved.
        places = map(os.path.split, _inputs(self.jobs[name]))
        files = [f"{self.from_output(folder or '.')}/{file}" for folder, file in places]
        return "\n".join([self.asked, *files])

    def _row(self, name: str, **cells: object) -> Row:
        file = self.jobs[name].found.relative.as_posix()
        return {"file": file, "method": self.recipe.method, "version": __version__, **cells}

    def _failed_row(self, name: str, failure: Failure) -> Row:
        stale = f"; {name} is from an earlier run" if (self.journal.folder / name).exists() else ""
        return self._row(name, status="failed", message=failure.message + stale)


def _segment_staged(recipe: Recipe, task: tuple[str, Job, Path]) -> Report:
    """Write out of sight: only the parent, which keeps the journal, makes outputs appear."""
    _, job, staged = task
    # A cluster runs a task again if its worker dies before reporting.
    return segment_file(recipe, job, staged, overwrite=True)


def _inputs(job: Job) -> Iterable[Path]:
    return job.found.path, *job.partners.values()


def _state_of_inputs(job: Job) -> str:
    return ", ".join(map(state_of, _inputs(job)))
