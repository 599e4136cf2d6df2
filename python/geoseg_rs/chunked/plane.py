"""A plane whose pixels are a Dask array."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from itertools import accumulate, product
from typing import Any, TypeVar, cast
from uuid import uuid4

import dask.array as da
import numpy as np
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import List, Task, TaskRef
from numpy.typing import DTypeLike

from geoseg_rs.arrays import Array
from geoseg_rs.chunked.blocks import as_dask
from geoseg_rs.chunked.grid import Chunks, Span, coarse_chunks, pieces, with_halos, with_seams
from geoseg_rs.chunked.stages import Input, Stage
from geoseg_rs.errors import NotChunkableError
from geoseg_rs.selection.plane import Plane
from geoseg_rs.summaries.source import Reach
from geoseg_rs.threads import ThreadLimit, current_limit

T = TypeVar("T")
_MERGED_AT_ONCE = 4
_THIN = 8


class ChunkedPlane(Plane):
    """Runs `reduce` and `map` as Dask tasks, each on an ordinary `Plane` with a halo.

    A task repeats the maps that made its plane, round its own block. Tasks that passed their
    results on would keep a band of blocks across the image in memory, for every map.
    """

    data: Any
    _made_by: "_Graph | None" = None

    def __init__(
        self, data: Array, mask: Array | None = None, spacing: Sequence[float] | None = None
    ) -> None:
        super().__init__(data, None if mask is None else as_dask(mask), spacing)

    @staticmethod
    def _prepared(array: Array) -> Any:
        native = np.uint8 if array.dtype == bool else array.dtype.newbyteorder("=")
        return as_dask(array).astype(native)

    @property
    def pixels(self) -> Array:
        """Refuse to load the whole array."""
        raise NotChunkableError(
            "this needs the whole image at once and cannot work in chunks; "
            "if the image fits in memory, pass np.asarray(image)"
        )

    def reduce(
        self,
        summarise: Callable[..., T],
        reach: Reach = 0,
        merge: Callable[[T, T], T] = operator.add,
        others: Sequence[Plane] = (),
    ) -> T:
        """Summarise the blocks and merge the results, now."""
        graph = _Graph("summarise", summarise, [self, *others], reach)
        cut = with_seams if graph.reach == graph.stage.reach else with_halos
        keys = graph.add_blocks(list(map(cut, coarse_chunks(self.data.chunks), graph.reach)))
        while len(keys) > 1:
            groups = (
                keys[at : at + _MERGED_AT_ONCE] for at in range(0, len(keys), _MERGED_AT_ONCE)
            )
            keys = [
                graph.add("merge", reduce, merge, List(*map(TaskRef, group))) for group in groups
            ]
        total = Delayed(keys[0], graph.finished(), layer=graph.name)
        return total.compute(num_workers=current_limit())  # type: ignore[no-any-return]

    def map(
        self, compute: Callable[..., Array], *others: Plane, reach: Reach = 0, dtype: DTypeLike
    ) -> Plane:
        """Return a lazy plane that remembers how it is made."""
        graph = _Graph("apply", compute, [self, *others], reach, dtype)
        plane = cast(ChunkedPlane, self.like(graph.as_array(self.data.chunks)))
        plane._made_by = graph
        return plane

    def _mapped(
        self, compute: Callable[..., Array], others: Sequence[Plane], reach: Reach, dtype: DTypeLike
    ) -> Any:
        return _Graph("apply", compute, [self, *others], reach, dtype).as_array(self.data.chunks)


class _Graph:
    """The tasks of one pass over some planes."""

    def __init__(
        self,
        label: str,
        function: Callable[..., Any],
        planes: Sequence[Plane],
        reach: Reach,
        dtype: DTypeLike | None = None,
    ) -> None:
        self.name = f"geoseg-{label}-{uuid4().hex}"
        self.arrays: dict[str, Any] = {}
        inputs = tuple(self._input(plane, planes[0].spacing) for plane in planes)
        per_axis = tuple(np.broadcast_to(reach, len(planes[0].shape)).tolist())
        self.stage = Stage(function, inputs, per_axis, dtype)
        self.reach = self.stage.total_reach()
        self.edges = {
            name: [[0, *accumulate(sizes)] for sizes in array.chunks]
            for name, array in self.arrays.items()
        }
        self.tasks: dict[Any, Task] = {}

    def _input(self, plane: Plane, spacing: Sequence[float]) -> Input:
        mask = None if plane.mask is None else self._source(plane.mask)
        if isinstance(plane, ChunkedPlane) and plane._made_by:
            self.arrays |= plane._made_by.arrays
            return Input(plane._made_by.stage, mask, spacing)
        return Input(self._source(plane.data), mask, spacing)

    def _source(self, array: Array) -> str:
        chunked = as_dask(array)
        self.arrays[chunked.name] = chunked
        return str(chunked.name)

    def as_array(self, chunks: Chunks) -> Any:
        """Return the results of a map as a Dask array."""
        chunks = coarse_chunks(chunks) if any(self.reach) else chunks
        spans = list(map(with_halos, chunks, self.reach))
        self.add_blocks(spans)
        chunks = tuple(tuple(span.own_stop - span.own_start for span in axis) for axis in spans)
        meta = np.empty((0,) * len(chunks), self.stage.dtype)
        return da.Array(self.finished(), self.name, chunks, meta=meta)

    def add(self, label: str, function: Callable[..., Any], *arguments: Any) -> Any:
        key = (f"{label}-{self.name}", len(self.tasks))
        self.tasks[key] = Task(key, function, *arguments)
        return key

    def add_blocks(self, spans: list[list[Span]]) -> list[Any]:
        """Add a task for each block, keyed as the chunks of a Dask array are."""
        keys = []
        for cell in product(*map(enumerate, spans)):
            index, box = zip(*cell, strict=True)
            parts = [self._gather(array, box) for array in self.arrays.values()]
            keys.append(key := (self.name, *index))
            self.tasks[key] = Task(key, partial(_on_block, self.stage, box, [*self.arrays]), *parts)
        return keys

    def finished(self) -> HighLevelGraph:
        return HighLevelGraph.from_collections(self.name, self.tasks, [*self.arrays.values()])

    def _gather(self, array: Any, box: Iterable[Span]) -> Task:
        by_axis = [list(pieces(*axis)) for axis in zip(self.edges[array.name], box, strict=True)]
        parts = []
        for piece in product(*by_axis):
            index, cuts = zip(*piece, strict=True)
            part: Any = TaskRef((array.name, *index))
            if _is_thin(cuts, [sizes[at] for sizes, at in zip(array.chunks, index, strict=True)]):
                # A copy in a task of its own, so that the rest of the chunk can be dropped.
                part = TaskRef(self.add("cut", partial(_cut, cuts, copy=True), part))
            elif any(cuts):
                part = Task(None, partial(_cut, cuts, copy=False), part)
            parts.append(part)
        return Task(None, partial(_join, tuple(map(len, by_axis))), *parts)


def _is_thin(cuts: Sequence[slice | None], shape: Sequence[int]) -> bool:
    """Whether a part is worth copying: the thick ones would together outweigh their chunk."""
    sides = zip(cuts, shape, strict=True)
    return any(cut and _THIN * len(range(length)[cut]) <= length for cut, length in sides)


def _cut(cuts: Sequence[slice | None], chunk: Array, *, copy: bool) -> Array:
    part = chunk[tuple(cut or slice(None) for cut in cuts)]
    return part.copy() if copy else part


def _join(counts: tuple[int, ...], *parts: Array) -> Array:
    if len(parts) == 1:
        return np.asarray(parts[0])
    nested: list[Any] = list(parts)
    for count in reversed(counts):
        nested = [nested[at : at + count] for at in range(0, len(nested), count)]
    return np.block(nested[0])


def _on_block(stage: Stage, box: Sequence[Span], names: Sequence[str], *arrays: Array) -> Any:
    own = [span._replace(start=span.own_start, stop=span.own_stop) for span in box]
    # Dask already runs one task on each core.
    with ThreadLimit(1):
        return stage.run(own, box, dict(zip(names, arrays, strict=True)))
