"""Which file goes where: inputs with their partners and the names of their outputs."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from geoseg_rs.batch.recipe import Partners
from geoseg_rs.errors import SettingError
from geoseg_rs.io.finding import Found, StemIndex, find_images


class Job(NamedTuple):
    """One input. With a `problem`, such as a missing mask, it fails without being read."""

    found: Found
    partners: Partners
    problem: str | None = None

    def check(self) -> None:
        """Raise the problem, if there is one."""
        if self.problem:
            raise ValueError(self.problem)


def find_jobs(
    inputs: Sequence[Path],
    sources: Mapping[str, Path],
    *,
    exclude: Path | None = None,
    absolute: bool = False,
) -> list[Job]:
    """List the images, each with its match among every one of `sources`.

    The workers of a cluster have another working folder, and so need `absolute` paths.
    """
    if absolute:
        inputs = [path.absolute() for path in inputs]
        sources = {name: path.absolute() for name, path in sources.items()}
    indexes = {name: StemIndex(source) for name, source in sources.items()}
    images = find_images(inputs, exclude=exclude)
    if indexes:
        # Masks are often kept in a folder inside that of the images.
        taken = {each.path.resolve() for index in indexes.values() for each in index.files}
        images = [each for each in images if each.path.resolve() not in taken] or images

    def job(image: Found) -> Job:
        try:
            return Job(image, {name: index.match(image) for name, index in indexes.items()})
        except ValueError as error:
            return Job(image, {}, str(error))

    return list(map(job, images))


def output_names(jobs: Sequence[Job], suffix: str) -> list[str]:
    """Name an output for each job. ``a.png`` and ``a.jpg`` give ``a_png`` and ``a_jpg``."""
    # Names that differ only in case are one file on Windows and macOS.
    uses = Counter(job.found.stem.casefold() for job in jobs)
    taken, names = set(uses), []
    for job in jobs:
        name = stem = job.found.stem
        if uses[stem.casefold()] > 1:
            name = stem + job.found.relative.as_posix()[len(stem) :].replace(".", "_")
            while name.casefold() in taken:
                name += "_"
            taken.add(name.casefold())
        names.append(name + suffix)
    return names


def protect_inputs(jobs: Sequence[Job], outputs: Iterable[Path]) -> None:
    """Raise if an output is one of the files that are read, under any name."""
    existing = {_identity(path): path for path in outputs if path.exists()}
    for job in jobs if existing else ():
        for path in (job.found.path, *job.partners.values()):
            if path.exists() and (output := existing.get(_identity(path))):
                raise SettingError(f"the output {output} is an input, and is never overwritten")


def _identity(path: Path) -> object:
    status = path.stat()
    # Some network drives number no files.
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
