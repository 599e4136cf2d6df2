"""The figures. They use no pyplot, so they leave the caller's backend and windows alone."""

import io
import math
import textwrap
from collections.abc import Iterator, Sequence
from itertools import chain, product
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import EngFormatter, MaxNLocator

from geoseg_rs.report import wording
from geoseg_rs.report.curves import Bars
from geoseg_rs.report.entries import THESIS
from geoseg_rs.report.pictures import decoded
from geoseg_rs.report.study import Pictures, Study, View

DPI = 250
INK, MUTED, FILL, ACCENT = "#1a1a1a", "#555555", "#b4bcc6", "#c4341b"
FONT_SIZE = 7.5

# Lengths are in inches: four panels make the width of a page's text.
_WIDTH, _GAP, _CAPTION = 1.7, 0.08, 0.39
_LEAST_FIRST_ROW = 1.1
"""The histogram needs this height, however flat the image."""
_FLAG = 0.105
_MOST_MARKS = 8
_FLAGS_IN_ROW, _MOST_FLAG_ROWS = 12, 3


class _Panel(NamedTuple):
    title: str
    picture: bytes | None
    note: str = ""
    """Goes below the title, or in place of a missing picture."""


def comparison_figure(study: Study, view: View, metric: str) -> Figure:
    """Return Kerwin's figure: the histogram with the thresholds, the original, and each result."""
    title = f"Original, {view.place}" if view.place else "Original"
    panels = [_Panel(title, view.original.whole), *_results(study, view, metric, detail=False)]
    figure, (first, *cells) = _grid(["Histogram", *(panel.title for panel in panels)], view.aspect)
    for axes, panel in zip(cells, panels, strict=True):
        _show(axes, panel, view.aspect)
    _mark_region(cells[0], view)
    letters = list(zip(_letters(), [None, None, *study.trials], strict=False))
    few = [
        (letter, trial) for letter, trial in letters if trial and len(trial.marks) <= _MOST_MARKS
    ]
    marks = [(t, letter) for letter, trial in few for t in trial.marks]
    _histogram(first, view.histogram, marks)
    return figure


def detail_figure(study: Study, view: View, metric: str) -> Figure:
    """Return the original with a region marked, and that region enlarged in each result."""
    _, _, width, height = view.zoom or (0, 0, 1, 1)
    panels = [_Panel("Region", view.original.detail), *_results(study, view, metric, detail=True)]
    aspect = view.aspect * height / width
    figure, (first, *cells) = _grid(["Original", *(panel.title for panel in panels)], aspect)
    _show(first, _Panel("", view.original.whole), view.aspect)
    _mark_region(first, view)
    for axes, panel in zip(cells, panels, strict=True):
        _show(axes, panel, aspect)
    return figure


def png_of(figure: Figure, dpi: float = DPI) -> bytes:
    """Return a figure as PNG."""
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=dpi, facecolor="white", pil_kwargs={"compress_level": 3})
    return file.getvalue()


def plain_axes(axes: Axes, size: float = FONT_SIZE) -> None:
    """Keep only the left and bottom lines, and make the ticks small."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_linewidth(0.5)
    axes.tick_params(which="both", labelsize=size, width=0.5, length=2, pad=1.5)
    for axis in (axes.xaxis, axes.yaxis):
        axis.get_offset_text().set_fontsize(size)


def _results(study: Study, view: View, metric: str, *, detail: bool) -> Iterator[_Panel]:
    def pick(pictures: Pictures | None) -> bytes | None:
        return pictures and (pictures.detail if detail else pictures.whole)

    mixed = {"bright", "dark"} <= {trial.foreground for trial in study.trials}
    for trial in study.trials:
        # A score is that of the whole image, and would mislead under a part of it.
        note = trial.error or wording.result(trial.marks, {} if detail else trial.scores, metric)
        if trial.foreground == "dark" and mixed:
            note = f"{note}; dark objects".removeprefix("; ")
        yield _Panel(THESIS.get(trial.label, trial.label), pick(trial.pictures), note)
    if view.truth:
        yield _Panel("Truth", pick(view.truth))


def _letters() -> Iterator[str]:
    return map("".join, chain.from_iterable(product(ascii_lowercase, repeat=n) for n in (1, 2, 3)))


def _grid(titles: Sequence[str], aspect: float) -> tuple[Figure, list[Axes]]:
    """Return a cell for each title, with the title below it. Fixed places are quick to draw."""
    count = len(titles)
    columns = 3 if count in (5, 6, 9) else min(count, 4 if count <= 20 else 6)
    columns, width = (max(columns // 2, 2), 2 * _WIDTH) if aspect < 0.45 else (columns, _WIDTH)
    heights = [width * min(max(aspect, 0.15), 1.5)] * math.ceil(count / columns)
    heights[0] = max(heights[0], _LEAST_FIRST_ROW)
    size = columns * (width + _GAP) + _GAP, sum(heights) + len(heights) * _CAPTION + _GAP
    figure, cells = Figure(size), []
    for index, (letter, title) in enumerate(zip(_letters(), titles, strict=False)):
        row, column = divmod(index, columns)
        left = _GAP + column * (width + _GAP)
        bottom = _CAPTION + sum(height + _CAPTION for height in heights[row + 1 :])
        box = left / size[0], bottom / size[1], width / size[0], heights[row] / size[1]
        cells.append(figure.add_axes(box))
        _caption(cells[-1], f"({letter}) {title}", 0)
    return figure, cells


def _caption(axes: Axes, text: str, line: int) -> None:
    cell, figure = axes.get_position(original=True), axes.get_figure(root=True)
    assert figure is not None
    y = cell.y0 - (0.14 + 0.13 * line) / figure.get_figheight()
    style = {"size": FONT_SIZE - line, "color": MUTED if line else INK, "ha": "center"}
    text = wording.shortened(text, 32 + 4 * line)
    figure.text(cell.x0 + cell.width / 2, y, text, style, parse_math=False)


def _show(axes: Axes, panel: _Panel, aspect: float) -> None:
    axes.set_axis_off()
    frame = Rectangle((0, 0), 1, 1, fill=False, linewidth=0.4, color=MUTED, clip_on=False)
    axes.add_patch(frame)
    if panel.picture is None:
        frame.set(fill=True, facecolor="#fbeeeb", edgecolor=ACCENT)
        text = "\n".join(textwrap.wrap(f"Failed: {panel.note}", 30, max_lines=7, placeholder="…"))
        axes.text(0.5, 0.5, text, size=6, color=ACCENT, ha="center", va="center", parse_math=False)
        return
    pixels = np.asarray(decoded(panel.picture))
    extent = (0, 1, 1, 0)
    axes.imshow(pixels, "gray", vmin=0, vmax=255, extent=extent, aspect=aspect, origin="upper")
    axes.set_anchor("S")
    _caption(axes, panel.note, 1)


def _mark_region(axes: Axes, view: View) -> None:
    if view.zoom:
        for colour, width in [("white", 1.8), (ACCENT, 0.9)]:
            axes.add_patch(
                Rectangle(view.zoom[:2], *view.zoom[2:], fill=False, ec=colour, lw=width)
            )


def _histogram(axes: Axes, bars: Bars, marks: Sequence[tuple[float, str]]) -> None:
    """Draw the bars and a line at each threshold, leaving room in the cell for ticks and flags."""
    _caption(axes, "pixels by grey value", 1)
    rows = math.ceil(len(marks) / _FLAGS_IN_ROW)
    rows = rows if rows <= _MOST_FLAG_ROWS else 0
    cell = axes.get_position()
    inch = cell.height / (axes.bbox.height / axes.figure.dpi)
    height = cell.height - inch * (0.15 + (rows and 0.1 + rows * _FLAG))
    left, width = cell.x0 + 0.18 * cell.width, 0.77 * cell.width
    axes.set_position((left, cell.y0 + 0.13 * inch, width, height))

    axes.stairs(bars.counts, bars.edges, fill=True, color=FILL, linewidth=0)
    if bars.counts.max() > 30 * np.median(bars.counts[bars.counts > 0]):
        axes.set_yscale("log")
        axes.set_ylim(bottom=0.7)
        axes.minorticks_off()
    else:
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    axes.xaxis.set_major_locator(MaxNLocator(4))
    plain_axes(axes, FONT_SIZE - 2)
    for threshold, _ in marks:
        axes.axvline(threshold, color=ACCENT, linewidth=0.5)
    for row in range(rows):
        heights = 1 + np.array([0, 0.1, 0.1 + (row + 0.5) * _FLAG]) * inch / height
        _flags(axes, sorted(marks)[row::rows], heights.tolist())


def _flags(axes: Axes, marks: Sequence[tuple[float, str]], heights: list[float]) -> None:
    """Put each panel's letter above its threshold, or as near as its neighbours allow."""
    low, high = axes.get_xlim()
    wanted = (np.array([threshold for threshold, _ in marks]) - low) / (high - low)
    room = np.arange(len(marks)) * _FLAG * axes.figure.dpi / axes.bbox.width
    # Pushing right and pushing left both keep flags apart, and so does the mean of the two.
    slack = wanted - room
    slack = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    places = slack.clip(0, 1 - room[-1]) + room
    disc = {"boxstyle": "circle,pad=0.12", "fc": "white", "ec": ACCENT, "lw": 0.5}
    style = {"size": 5, "color": ACCENT, "ha": "center", "va": "center"}
    for start, place, (_, letter) in zip(wanted, places, marks, strict=True):
        leader = Line2D([start, place, place], heights, lw=0.4, color=ACCENT, clip_on=False)
        leader.set_transform(axes.transAxes)
        axes.add_artist(leader)
        axes.text(place, heights[-1], letter, style, bbox=disc, transform=axes.transAxes)
