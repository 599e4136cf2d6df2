"""Each work against itself: threads, CPU levels, size, grey levels, and Ctrl-C."""

from functools import partial

import geoseg_rs as gs
from geoseg_rs import _core
from geoseg_rs.threads import ThreadLimit
from timing.clock import alternate, longest_deafness, once, peak_memory, time_to_stop
from timing.scenes import Input, scene_of
from timing.tables import checked, number, table, verdict

_GAIN = 1.7
_GROWTH = 15
"""Ten times the job may take this much more: the larger input no longer fits in the cache."""
_ORDERED = ("watershed", "region_growing")
"""The order of the pixels defines their result, so they need not gain from threads."""


def _on_one_thread(call):
    with ThreadLimit(1):
        return call()


def _on_avx2(call):
    _core.use_cpu_level("avx2")
    try:
        return call()
    finally:
        _core.use_cpu_level(_core.cpu_levels()[0])


def _row(work, budget):
    large, tenth = (partial(work.run, scene_of(Input(side))) for side in (4096, 1295))
    small_memory = max(peak_memory(tenth)[0], 2)
    memory, (seconds, _) = peak_memory(partial(once, large))
    sides = [large, partial(_on_one_thread, large), tenth]
    sides += [partial(_on_avx2, large)] * ("avx2" in _core.cpu_levels())
    known = [seconds, *(once(side)[0] for side in sides[1:])]
    seconds, alone, small, *avx2 = alternate(sides, budget, known)
    gain, growth, swelling = alone / seconds, seconds / small, memory / small_memory
    return gain, [
        work.name,
        number(seconds * 1000),
        checked(gain, gain >= _GAIN or work.name.startswith(_ORDERED)),
        number(avx2[0] / seconds if avx2 else None),
        checked(growth, growth <= _GROWTH),
        f"{memory:.0f}",
        checked(swelling, swelling <= _GROWTH),
        *_levels(work, budget),
    ]


def _levels(work, budget):
    inputs = (Input(512, dtype="uint16", white=white) for white in (65_535, 6_553))
    try:
        many, few = alternate([partial(work.run, scene_of(given)) for given in inputs], budget)
    except gs.MethodError:
        return "–", "–"
    return number(many * 1000), checked(many / few, many / few <= _GROWTH)


def _ready(*inputs):
    """Make the scenes' arrays, so that no figure includes that."""
    for scene in map(scene_of, inputs):
        _ = scene.colour, scene.markers, scene.foregrounds, scene.greys, scene.seed


def scaling(works, options):
    _ready(Input(), Input(1295))
    header = ["Work", "4096², ms", "Gain from threads", "Time on AVX2", "10× pixels: time", "MB"]
    header += ["10× pixels: memory", "512², 65,536 levels, ms", "10× levels: time"]
    rows = sorted(_row(work, 2 * options.budget) for work in works)
    return table(header, (row for _, row in rows))


def interrupt(works, _):
    """Long calls, stopped in their middle, and listened to from start to end."""
    _ready(Input(), Input(512))
    rows = []
    for work in works:
        if once(partial(work.run, scene_of(Input(512))))[0] < 0.005:
            continue
        call = partial(work.run, scene_of(Input()))
        seconds, deaf = once(partial(longest_deafness, call))
        if seconds > 0.3:
            stop = time_to_stop(call, seconds / 2)
            cells = map(number, (seconds, stop, deaf))
            rows.append((deaf, [work.name, *cells, verdict(max(deaf, stop or 0) < 1)]))
    header = ["Work at 4096²", "Whole call, s", "Ctrl-C to end, s", "Longest wait, s", "Under 1 s"]
    return table(header, (row for _, row in sorted(rows, reverse=True)))
