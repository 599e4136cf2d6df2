"""Every work beside its fastest peer, on every kind of input."""

import math
import sys
from functools import partial
from typing import NamedTuple

import geoseg_rs as gs
from timing.clock import alternate, once
from timing.scenes import Input, scene_of
from timing.tables import checked, number, table

INPUTS = {
    "256²": Input(256),
    "4096²": Input(),
    "uint16": Input(dtype="uint16"),
    "float32": Input(dtype="float32"),
    "masked": Input(masked=True),
    "flat": Input(content="flat"),
    "noise": Input(content="noise"),
    "256³": Input(256, 3),
}
AIM = 2
SAME = 0.95
"""Below this agreement, the two sides do not count as computing the same thing."""

_PROBE, _REDUCED = 2**16, 2**20
_SLOW = 0.6
"""Work that would take more seconds than this gets a reduced input."""


class Result(NamedTuple):
    name: str
    input: Input
    ours: float
    theirs: float
    peer: str | None
    agreement: float | None

    @property
    def ratio(self):
        return self.theirs / self.ours

    @property
    def differs(self):
        return self.agreement is not None and bool(self.agreement < SAME)

    def cells(self):
        agreement = "–" if self.agreement is None else f"{self.agreement:.2%}"
        times = (number(seconds * 1000) for seconds in (self.ours, self.theirs))
        return [self.name, self.input, self.peer, agreement, *times]


HEADER = ["Work", "Input", "Peer", "Agreement", "Ours, ms", "Peer, ms", "Times as fast"]


def race(work, given, peers, budget):
    """Race the fastest of the peers, or else one histogram pass."""
    scene = scene_of(given)
    ours = partial(work.run, scene)
    seconds, result = once(ours)
    if not peers:
        calls = [ours, partial(gs.histogram, scene.image, mask=scene.mask)]
        times = alternate(calls, budget, [seconds, once(calls[1])[0]])
        return Result(work.name, given, *times, None, None)
    firsts = [once(partial(peer.run, scene)) for peer in peers]
    known = [seconds, *(first for first, _ in firsts)]
    calls = [ours, *(partial(peer.run, scene) for peer in peers)]
    seconds, *times = alternate(calls, budget, known)
    best = times.index(min(times))
    agreement = work.agreement and work.agreement(scene, result, firsts[best][1])
    return Result(work.name, given, seconds, times[best], peers[best].library, agreement)


def _foreseen(run, given):
    """The seconds that an input may take, from the growth between two small ones."""

    def timed(pixels):
        call = partial(run, scene_of(given.at_most(pixels)))
        first = once(call)[0]
        return first if first > _SLOW else once(call)[0]

    small = timed(_PROBE)
    if given.pixels <= _PROBE or small > 0.05:
        return small * given.pixels / _PROBE
    return small + max(timed(4 * _PROBE) - small, 0) * given.pixels / (3 * _PROBE)


def _field(work, given):
    """Return the input, reduced if it would take long, and the peers that could win on it."""
    foreseen = {}
    for peer in work.peers:
        try:
            if peer.takes(given):
                foreseen[peer] = _foreseen(peer.run, given)
        except RuntimeError:  # It finds no threshold in this image.
            continue
    least = min(foreseen.values(), default=0)
    slowest = max(least, _foreseen(work.run, given))
    if slowest > _SLOW:
        given = given.at_most(_REDUCED if slowest < 16 * _SLOW else 4 * _PROBE)
    return given, [peer for peer, seconds in foreseen.items() if seconds <= 4 * least + 0.01]


def everything(works, options):
    rows = {work.name: {} for work in works}
    for column in options.inputs:
        for work in works:
            try:
                field = _field(work, INPUTS[column])
                result = rows[work.name][column] = race(work, *field, options.budget)
                print(*result.cells(), number(result.ratio), sep=" | ", file=sys.stderr)
            except gs.MethodError:
                continue
    results = [result for row in rows.values() for result in row.values() if result.peer]
    missed = sorted((r for r in results if r.ratio < AIM), key=lambda result: result.ratio)
    losses = missed if options.misses else [result for result in missed if result.ratio < 1]
    return "\n\n".join(
        [
            f"Of {len(results)} races, {len(results) - len(missed)} meet the target of {AIM} times "
            f"as fast, and {sum(result.ratio < 1 for result in results)} are lost.",
            _against_peers(rows, options.inputs),
            table(HEADER, ([*result.cells(), number(result.ratio)] for result in losses)),
            _against_histogram(rows, options.inputs),
        ]
    )


def _cell(result, column):
    if result is None:
        return "–"
    text = checked(result.ratio, result.ratio >= AIM) if result.peer else number(1 / result.ratio)
    return text + "†" * (result.input != INPUTS[column]) + "≠" * result.differs


def _matrix(rows, columns, has_peer):
    """Yield each name, results and cells, the worst first."""
    kept = {
        name: {column: r for column, r in row.items() if bool(r.peer) == has_peer}
        for name, row in rows.items()
    }
    worst = {name: min((r.ratio for r in kept[name].values()), default=math.inf) for name in kept}
    for name in sorted(filter(kept.get, kept), key=worst.get):
        yield name, kept[name], [_cell(kept[name].get(column), column) for column in columns]


def _against_peers(rows, columns):
    lines = []
    for name, row, cells in _matrix(rows, columns, has_peer=True):
        peers = ", ".join(dict.fromkeys(result.peer for result in row.values()))
        photographs = [r for r in row.values() if r.input.content == "photograph"] or row.values()
        lines.append([name, *cells, peers, f"{min(r.agreement for r in photographs):.1%}"])
    return table(["Times as fast", *columns, "Fastest peers", "Agreement"], lines)


def _against_histogram(rows, columns):
    lines = ([name, *cells] for name, _, cells in _matrix(rows, columns, has_peer=False))
    return table(["No peer: histogram passes", *columns], lines)
