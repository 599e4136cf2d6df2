"""Cuts a plane into blocks. Only geometry lives here."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

BLOCK_PIXELS = 2**24
"""Smaller chunks are taken together, so that the cost of a task and its summary stays small."""

Chunks: TypeAlias = tuple[tuple[int, ...], ...]


class Span(NamedTuple):
    """Along one axis, what a block holds and, within that, what is its own."""

    start: int
    stop: int
    own_start: int
    own_stop: int


def coarse_chunks(chunks: Chunks) -> Chunks:
    """Join neighbouring chunks, along the shortest side first, up to `BLOCK_PIXELS`."""
    joined = [tuple(size for size in sizes if size) for sizes in chunks]
    while 2 * math.prod(map(max, joined)) <= BLOCK_PIXELS:
        divided = [axis for axis, sizes in enumerate(joined) if len(sizes) > 1]
        if not divided:
            break
        axis = min(reversed(divided), key=lambda axis: max(joined[axis]))
        sizes = joined[axis]
        joined[axis] = tuple(sum(sizes[at : at + 2]) for at in range(0, len(sizes), 2))
    return tuple(joined)


def with_halos(sizes: Sequence[int], reach: int) -> list[Span]:
    """Return one span for each chunk, widened by ``reach``."""
    return _spans([0, *accumulate(sizes)], reach)


def with_seams(sizes: Sequence[int], reach: int) -> list[Span]:
    """Return spans for the inside of each chunk and for the thin seams between chunks.

    An inside needs no other chunk, so no chunk waits in memory for its neighbours.
    """
    if min(sizes[:-1], default=0) < 16 * reach:
        return with_halos(sizes, reach)
    *borders, length = accumulate(sizes)
    cuts = {min(border + side, length) for border in borders for side in (-reach, reach)}
    return _spans(sorted({0, length} | cuts), reach)


def widened(span: Span, reach: int, limit: Span) -> Span:
    """Return the span that owns all that ``span`` holds, with a halo that stays in ``limit``."""
    start, stop = max(span.start - reach, limit.start), min(span.stop + reach, limit.stop)
    return Span(start, stop, span.start, span.stop)


def pieces(edges: Sequence[int], span: Span) -> Iterator[tuple[int, slice | None]]:
    """Yield each chunk that a span meets, and the part of it that is wanted unless that is all."""
    for chunk in range(bisect_right(edges, span.start) - 1, bisect_left(edges, span.stop)):
        start, stop = edges[chunk], edges[chunk + 1]
        whole = span.start <= start and stop <= span.stop
        yield chunk, None if whole else slice(max(span.start - start, 0), span.stop - start)


def _spans(cuts: Sequence[int], reach: int) -> list[Span]:
    return [
        Span(max(start - reach, 0), min(stop + reach, cuts[-1]), start, stop)
        for start, stop in pairwise(cuts)
        if start < stop
    ]
