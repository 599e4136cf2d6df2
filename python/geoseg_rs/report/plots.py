"""Plots of the ranking and of semivariograms."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import MaxNLocator

from geoseg_rs.metrics.scoring import METRICS
from geoseg_rs.report import wording
from geoseg_rs.report.figures import ACCENT, FONT_SIZE, INK, MUTED, plain_axes
from geoseg_rs.report.variograms import Described
from geoseg_rs.summaries.variogram import Semivariogram

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")


def ranking_figure(scores: Mapping[str, Sequence[float]], metric: str) -> Figure:
    """Return each method's scores as dots and their mean as a bar, in the order given."""
    figure = Figure((4.6, 0.55 + 0.2 * len(scores)), layout="constrained")
    axes = figure.add_subplot()
    for row, values in enumerate(scores.values()):
        # Spread the dots by the golden ratio, so that equal scores do not hide each other.
        rows = row + ((np.arange(len(values)) * 0.618 + 0.5) % 1 - 0.5) * 0.5
        axes.scatter(values, rows, s=7, color=_COLOURS[0], alpha=0.55, linewidths=0)
        if values:
            mean = sum(values) / len(values)
            axes.plot([mean, mean], [row - 0.36, row + 0.36], color=ACCENT, linewidth=1.4)
            place = axes.get_yaxis_transform()
            axes.text(1.02, row, wording.score(mean), size=FONT_SIZE, va="center", transform=place)
    labels = [wording.shortened(label, 32) for label in scores]
    axes.set_yticks(range(len(scores)), labels, parse_math=False)
    axes.set_ylim(len(scores) - 0.5, -0.5)
    better = "higher" if METRICS[metric].higher_is_better else "lower"
    title = f"{METRICS[metric].title} of each image, and the mean ({better} is better)"
    axes.set_xlabel(title, size=FONT_SIZE)
    axes.grid(axis="y", color="#e8e8e8", linewidth=0.5)
    axes.set_axisbelow(True)
    plain_axes(axes)
    return figure


def variogram_figure(curves: Mapping[str, Semivariogram | Described]) -> Figure:
    """Return semivariograms on one pair of axes, with any nugget, sill and range marked."""
    figure = Figure((4.6, 2.9 + 0.16 * len(curves)), layout="constrained")
    axes = figure.add_subplot()
    lines, labels = [], []
    for index, (name, found) in enumerate(curves.items()):
        curve = found.curve if isinstance(found, Described) else found
        colour, order = _COLOURS[index % len(_COLOURS)], np.argsort(curve.lags)
        marker = "os^Dv"[index % 5] if len(order) <= 64 else ""
        (line,) = axes.plot(curve.lags[order], curve.gamma[order], marker=marker, ms=2, lw=1)
        line.set_color(colour)
        if isinstance(found, Described):
            lines.append(line)
            labels.append(f"{wording.shortened(name, 30)}: {found.summary}")
            axes.plot(0, found.nugget, "o", c=colour, mfc="white", ms=4, clip_on=False, zorder=3)
            if found.range is not None:
                axes.axhline(found.sill, color=colour, linewidth=0.5, linestyle="--")
            if found.range is not None and found.range <= curve.lags.max():
                axes.plot([found.range] * 2, [0, found.sill], ":", color=colour, linewidth=0.8)
    axes.set_xlim(left=0)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlabel("Lag h (pixels)", size=FONT_SIZE, color=INK)
    axes.set_ylabel("Semivariance γ(h)", size=FONT_SIZE, color=INK)
    plain_axes(axes)
    if labels:
        legend = figure.legend(lines, labels, loc="outside lower center", frameon=False, fontsize=7)
        legend.set_title(
            "Nugget (○), sill (– –) and range (···), less any trend", FontProperties(size=7)
        )
        for text in legend.get_texts():
            text.set(parse_math=False, color=MUTED)
    return figure
