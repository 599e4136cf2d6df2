"""The files of a report. Each is written whole or not at all, and the page last."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from geoseg_rs.io import whole_file, write_csv
from geoseg_rs.io.atomic import check_free
from geoseg_rs.io.finding import OUTPUT_MARK, SUFFIXES
from geoseg_rs.report.comparison import Comparison, Row
from geoseg_rs.report.figures import comparison_figure, detail_figure, png_of
from geoseg_rs.report.page import Section, page, section
from geoseg_rs.report.study import Study

PAGE, FIGURES = "report.html", "figures"
MOST_SECTIONS = 100
"""A page with the pictures of more images than this is too heavy for a browser."""
_SUMMARIES = (PAGE, "results.csv", "thresholds.csv", "ranking.csv", "ranking.png")


def save(comparison: Comparison, folder: Path, overwrite: bool) -> Path:
    """Write a whole report."""
    paths = figure_paths(folder, [study.name for study in comparison.studies])
    claim(folder, paths, overwrite)
    sections = [
        save_figures(study, path, comparison.rank_by, index < MOST_SECTIONS)
        for index, (study, path) in enumerate(zip(comparison.studies, paths, strict=True))
    ]
    return save_summaries(comparison, sections, folder)


def figure_paths(folder: Path, names: Iterable[str]) -> list[Path]:
    """Return a file for each image's figure, inside the folder whatever the name holds."""
    paths: list[Path] = []
    taken: set[str] = set()
    for name in names:
        suffix = PurePosixPath(name).suffix
        stem = name.removesuffix(suffix) if suffix.lower() in SUFFIXES else name
        stem = re.sub(r"[^\w.-]+", "_", stem).lstrip("._").encode()[-150:].decode(errors="ignore")
        free, count = stem or "image", 1
        while {free.casefold(), f"{free}-detail".casefold()} & taken:
            free = f"{stem}-{(count := count + 1)}"
        taken |= {free.casefold(), f"{free}-detail".casefold()}
        paths.append(folder / FIGURES / f"{free}.png")
    return paths


def outputs(folder: Path, figures: Sequence[Path]) -> list[Path]:
    """Return every file that a report may write."""
    return [*(folder / name for name in _SUMMARIES), *figures, *map(_detail_path, figures)]


def claim(folder: Path, figures: Sequence[Path], overwrite: bool) -> None:
    """Refuse before any work if a file is in the way, and make the folders."""
    for path in outputs(folder, figures):
        check_free(path, overwrite=overwrite)
    # The mark keeps a later search of the inputs from taking the figures for images.
    made = next((path for path in (folder, folder / FIGURES) if not path.exists()), None)
    if made:
        (made / OUTPUT_MARK).parent.mkdir(parents=True)
        (made / OUTPUT_MARK).touch()


def save_figures(study: Study, path: Path, rank_by: str | None, in_page: bool) -> Section | None:
    """Write the figures of one image, and return its part of the page."""
    if study.view is None:
        return None
    metric = rank_by or study.natural_metric
    figures = [png_of(comparison_figure(study, study.view, metric))]
    if study.view.zoom:
        figures.append(png_of(detail_figure(study, study.view, metric)))
    for each, data in zip((path, _detail_path(path)), figures, strict=False):
        _write(each, data)
    return section(study, study.view, figures, metric) if in_page else None


def save_summaries(
    comparison: Comparison, sections: Sequence[Section | None], folder: Path
) -> Path:
    """Write the tables, the ranking and the page."""
    _write_rows(folder / "results.csv", comparison.rows)
    _write_rows(folder / "thresholds.csv", comparison.thresholds)
    ranking = png_of(comparison.ranking_figure()) if comparison.ranking else None
    if ranking:
        _write_rows(folder / "ranking.csv", comparison.ranking)
        _write(folder / "ranking.png", ranking)
    else:
        # A ranking from the report that this one replaces would pass for its own.
        for name in ("ranking.csv", "ranking.png"):
            (folder / name).unlink(missing_ok=True)
    _write(folder / PAGE, page(comparison, sections, ranking).encode(errors="backslashreplace"))
    return folder / PAGE


def _detail_path(path: Path) -> Path:
    return path.with_stem(f"{path.stem}-detail")


def _write(path: Path, data: bytes) -> None:
    with whole_file(path, overwrite=True) as partial:
        partial.write_bytes(data)


def _write_rows(path: Path, rows: Sequence[Row]) -> None:
    cells = (
        [" ".join(map(str, cell)) if isinstance(cell, tuple) else cell for cell in row.values()]
        for row in rows
    )
    write_csv(path, list(rows[0]), cells, overwrite=True)
