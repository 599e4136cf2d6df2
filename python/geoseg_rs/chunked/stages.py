"""What runs inside one task: a chain of maps, from the source's pixels round one block."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from geoseg_rs.arrays import Array
from geoseg_rs.chunked.grid import Span, widened
from geoseg_rs.selection.plane import Plane


class Input(NamedTuple):
    """A plane, as the names of Dask arrays or as the stage that makes its values."""

    data: "str | Stage"
    mask: str | None
    spacing: Sequence[float]


class Stage(NamedTuple):
    """A function of blocks. With a ``dtype`` it is a map, and else a summary."""

    function: Callable[..., Any]
    inputs: tuple[Input, ...]
    reach: tuple[int, ...]
    dtype: DTypeLike | None = None

    def total_reach(self) -> tuple[int, ...]:
        """Return how far the whole chain looks into its sources."""
        earlier = [one.data.total_reach() for one in self.inputs if isinstance(one.data, Stage)]
        return tuple(np.add(self.reach, np.max(earlier, axis=0) if earlier else 0).tolist())

    def run(self, own: Sequence[Span], held: Sequence[Span], arrays: Mapping[str, Array]) -> Any:
        """Compute the pixels within ``own``, from ``arrays`` that each cover ``held``."""
        box = [widened(*axis) for axis in zip(own, self.reach, held, strict=True)]
        within = tuple(
            slice(span.start - whole.start, span.stop - whole.start)
            for span, whole in zip(box, held, strict=True)
        )
        blocks = []
        for data, mask, spacing in self.inputs:
            values = (
                data.run(box, held, arrays) if isinstance(data, Stage) else arrays[data][within]
            )
            block = Plane(values, arrays[mask][within] if mask else None, spacing)
            block.origin = tuple(span.start for span in box)
            block.core = tuple((s.own_start - s.start, s.own_stop - s.start) for s in box)
            blocks.append(block)
        result = self.function(*blocks)
        if self.dtype is None:
            return result
        return np.ascontiguousarray(result[blocks[0].own], self.dtype)
