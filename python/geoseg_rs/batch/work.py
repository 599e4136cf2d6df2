"""One job from its file to its output, and the rows that report it."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

import geoseg_rs as gs
from geoseg_rs.arrays import Array, is_lazy
from geoseg_rs.batch.jobs import Job
from geoseg_rs.batch.progress import block_progress
from geoseg_rs.batch.recipe import Loading, Recipe
from geoseg_rs.errors import NotChunkableError
from geoseg_rs.io.writing import write_alongside
from geoseg_rs.registry.discovery import find_method
from geoseg_rs.segmentation import Segmentation

T = TypeVar("T")
Row = dict[str, Any]
Columns = dict[str, list[Any]]

# Up to this size, an image that we chose to read in blocks is read whole if a method needs that.
_WHOLE_BYTES = 10**9


class Report(NamedTuple):
    """A row for each plane, and the columns of the table of objects if one was asked for."""

    planes: list[Row]
    objects: Columns | None = None


def segment_file(recipe: Recipe, job: Job, output: Path, *, overwrite: bool = False) -> Report:
    """Segment one file and write its labels."""
    job.check()
    loading = recipe.loading
    if loading.lazy == "auto" and not recipe.suits_blocks(output):
        loading = replace(loading, lazy=False)

    def attempt(loading: Loading, image: gs.Image) -> Report:
        result = replace(recipe, loading=loading).segment(image, job.partners)
        objects = None
        if recipe.table:
            table = gs.measure(result, gs.grey(image, channel=loading.channel))
            objects = {name: column.tolist() for name, column in table.items()}
        picture = _black_on_white(result) if recipe.invert else result
        (counts,) = write_alongside(
            output, picture, [_foreground_counts(result)], overwrite=overwrite
        )
        rows = _rows(recipe, job, result, np.ravel(counts).tolist(), objects)
        return Report(list(rows), objects)

    return in_blocks_or_whole(attempt, loading, job.found.path)


def in_blocks_or_whole(work: Callable[[Loading, gs.Image], T], loading: Loading, path: Path) -> T:
    """Do `work` on the image in a file; again in memory, if it cannot be done in blocks."""
    image = loading.read(path)
    try:
        with block_progress() if is_lazy(image.pixels) else nullcontext():
            return work(loading, image)
    except NotChunkableError as error:
        if loading.lazy != "auto" or image.pixels.nbytes > _WHOLE_BYTES:
            raise NotChunkableError(
                f"{path} is read in blocks, but this method or step needs the whole image at "
                "once; if it fits in memory, pass --in-memory"
            ) from error
    loading = replace(loading, lazy=False)
    return work(loading, loading.read(path))


def plane_name(axes: str, index: tuple[int, ...]) -> str:
    """Return ``T=3 C=0`` for a plane of a stack, and nothing for a lone plane."""
    stacked = [axis for axis in axes if axis in "TC"]
    return " ".join(f"{axis}={at}" for axis, at in zip(stacked, index, strict=True))


def remark(details: dict[str, Any]) -> str:
    """Return what a method had to say of its result, if anything."""
    status: str = details.get("status", "ok")
    return "" if status == "ok" else status


def as_json(value: object) -> str:
    """Return JSON, in which paths are text and NumPy's numbers are plain ones."""

    def plain(item: object) -> object:
        return item.tolist() if isinstance(item, np.ndarray | np.generic) else str(item)

    return json.dumps(value, default=plain, ensure_ascii=False)


def _black_on_white(result: Segmentation) -> gs.Image:
    if not result.is_mask:
        raise ValueError(f"--invert is for masks, but {result.method} gave more than two labels")
    return gs.Image(result.labels == 0, result.axes, result.spacing, result.unit)


def _foreground_counts(result: Segmentation) -> Any:
    """Count for each plane: at once, or when the labels are computed."""
    labels: Any = result.labels
    if not is_lazy(labels):
        return [np.count_nonzero(labels[result.selection.place(p.index)]) for p in result.planes]
    # No block spans two planes. A slice for each plane would copy the whole graph each time.
    counts = labels.map_blocks(_count_block, chunks=(1,) * labels.ndim, dtype=np.int64)
    return counts.sum(tuple(at for at, axis in enumerate(result.axes) if axis not in "TC"))


def _count_block(block: Array) -> Array:
    return np.full((1,) * block.ndim, np.count_nonzero(block), np.int64)


def _objects_in_planes(axes: str, objects: Columns) -> Counter[tuple[int, ...]]:
    places = [objects[axis.lower()] for axis in axes if axis in "TC"]
    return Counter(row[1:] for row in zip(objects["label"], *places, strict=True))


def _rows(
    recipe: Recipe, job: Job, result: Segmentation, counts: list[int], objects: Columns | None
) -> Iterator[Row]:
    counted = None if objects is None else _objects_in_planes(result.axes, objects)
    size = math.prod(result.labels.shape) // len(result.planes)
    for plane, count in zip(result.planes, counts, strict=True):
        resolved = plane.params
        if recipe.thresholds is not None:
            resolved = find_method(recipe.method).resolve(recipe.settings)
        settings = recipe.steps() | resolved | dict(job.partners)
        if recipe.shared:
            settings["shared"] = recipe.shared
        settings.pop("foreground", None)
        valid = size - plane.details["excluded_pixels"]
        thresholds = plane.thresholds
        yield {
            "plane": plane_name(result.axes, plane.index),
            "status": "ok",
            "message": remark(plane.details),
            "settings": as_json(settings),
            "thresholds": thresholds[0] if len(thresholds) == 1 else list(thresholds) or None,
            "foreground_share": count / valid if valid else None,
            "objects": None if counted is None else counted[plane.index],
            "polarity": plane.params["foreground"],
        }
