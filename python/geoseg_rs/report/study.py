"""One image through all methods of a comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from geoseg_rs.arrays import Array, is_lazy
from geoseg_rs.batch.failure import Failure
from geoseg_rs.errors import NotChunkableError
from geoseg_rs.image import Image, ImageLike
from geoseg_rs.metrics.pair import Truth, each_truth, pairs_of
from geoseg_rs.metrics.scoring import evaluate
from geoseg_rs.metrics.truth import is_mostly_white
from geoseg_rs.pipeline.segment import segment
from geoseg_rs.registry.method import Foreground
from geoseg_rs.report.curves import Bars, Curve, bars_of, curve_of
from geoseg_rs.report.entries import Entry
from geoseg_rs.report.pictures import TRUE_OUTLINE, Painter, Window
from geoseg_rs.segmentation import Segmentation
from geoseg_rs.selection.exclusion import Crop
from geoseg_rs.selection.select import Selection, select
from geoseg_rs.summaries.levels import Histogram
from geoseg_rs.summaries.source import Pooled

_SURROUNDINGS = 15
"""The side of the box within which an object is compared with the background."""


class Pictures(NamedTuple):
    """PNG of the whole window, of the enlarged region if there is one, and of the outlines."""

    whole: bytes
    detail: bytes | None
    outline: bytes | None = None


@dataclass(frozen=True)
class Trial:
    """One method on one image. Without an `error`, it has a result."""

    label: str
    error: str | None = None
    status: str = "failed"
    thresholds: tuple[float, ...] = ()
    foreground: str | None = None
    share: float | None = None
    """The part of the valid pixels that is foreground."""
    is_mask: bool = True
    scores: dict[str, float] = field(default_factory=dict)
    marks: tuple[float, ...] = ()
    """The thresholds of the plane that is shown."""
    curve: Curve | None = None
    pictures: Pictures | None = None


@dataclass(frozen=True)
class View:
    """What is shown of an image, whatever the method."""

    original: Pictures
    truth: Pictures | None
    histogram: Bars
    aspect: float
    place: str
    zoom: tuple[float, float, float, float] | None
    """The left, top, width and height of the enlarged region, as shares of the window's."""


@dataclass(frozen=True)
class Study:
    """An image with its trials."""

    name: str
    trials: tuple[Trial, ...]
    view: View | None = None
    description: str = ""
    has_background: bool = True
    """False if the truth is a partition, with no label 0."""
    truth_is_mostly_white: bool = False
    error: str | None = None

    @classmethod
    def failed(cls, name: str, entries: Sequence[Entry], cause: str) -> "Study":
        """Return the study of an image that no method got to see."""
        return cls(name, tuple(Trial(entry.label, cause) for entry in entries), error=cause)

    @property
    def natural_metric(self) -> str:
        """Dice where there are objects and background, and else a metric of partitions."""
        masks = any(trial.is_mask for trial in self.trials if trial.scores)
        return "dice" if masks and self.has_background else "adjusted_rand_index"

    def without_pictures(self) -> "Study":
        """Keep only what the tables need."""
        trials = tuple(replace(trial, pictures=None, curve=None) for trial in self.trials)
        return replace(self, trials=trials, view=None)


def study(
    name: str,
    image: ImageLike,
    entries: Sequence[Entry],
    chosen: Mapping[str, Any],
    truth: Truth | None = None,
    foreground: Foreground | None = None,
    zoom: Crop = None,
) -> Study:
    """Try each method. ``chosen`` holds the arguments of `select`."""
    selection = select(image, **chosen)
    if is_lazy(selection.pixels) or is_lazy(selection.mask):
        raise NotChunkableError(
            "a comparison needs its images in memory; pass np.asarray of the image or of a part"
        )
    window = Window.of(selection)
    painters = [Painter(window)]
    if zoom is not None:
        painters.append(Painter(window.within(zoom), painters[0].limits))
    if isinstance(chosen.get("mask"), str):
        chosen = {**chosen, "mask": Image(selection.mask, selection.axes)}  # type: ignore[arg-type]

    truths, drawn = [] if truth is None else each_truth(truth), None
    if truths:
        # Lining all truths up now makes a wrong one a single error, not a failure of each method.
        blank = Image(np.zeros(selection.shape, bool), selection.axes)
        first, *_ = pairs_of(blank, truths)
        drawn = first.as_ids(first.truth)
        foreground = foreground or _side_of(drawn, selection)

    def attempt(entry: Entry) -> Trial:
        try:
            result = segment(image, entry.method, foreground=foreground, **chosen, **entry.settings)
            if result.axes != selection.axes:
                raise ValueError("it joins the channels, which the other methods keep apart")
        except Exception as error:
            return Trial(entry.label, Failure.of(error).message)
        return _trial(entry, result, evaluate(result, truths) if truths else {}, painters)

    view = View(
        Pictures(painters[0].original(), painters[1].original() if painters[1:] else None),
        None if drawn is None else _pictures(drawn, painters, TRUE_OUTLINE),
        bars_of(_shown_histogram(selection)),
        window.aspect,
        window.place,
        _frame(painters[1].window, window) if painters[1:] else None,
    )
    description = f"{' × '.join(map(str, selection.image.shape))}, {selection.image.dtype}"
    has_background = drawn is None or not drawn.all()
    white = drawn is not None and is_mostly_white(Image(drawn, selection.axes))
    return Study(name, tuple(map(attempt, entries)), view, description, has_background, white)


def _trial(
    entry: Entry, result: Segmentation, scores: dict[str, float], painters: Sequence[Painter]
) -> Trial:
    shown = result.planes[0]
    valid = result.labels.size - sum(plane.details["excluded_pixels"] for plane in result.planes)
    return Trial(
        entry.label,
        status=result.details["status"],
        thresholds=result.thresholds,
        foreground=result.params["foreground"],
        share=np.count_nonzero(result.labels) / valid,
        is_mask=result.is_mask,
        scores=scores,
        marks=shown.thresholds,
        curve=curve_of(shown.details),
        pictures=_pictures(result.labels, painters),
    )


def _pictures(
    labels: Array, painters: Sequence[Painter], *colour: tuple[int, int, int]
) -> Pictures:
    whole, *detail = (painter.labels(labels) for painter in painters)
    return Pictures(whole, detail[0] if detail else None, painters[0].outline(labels, *colour))


def _shown_histogram(selection: Selection) -> Histogram:
    first = selection.plane(next(selection.indices()))
    hidden = first.valid is not None and not first.valid.any()
    return Pooled.of(list(selection.planes()) if hidden else [first]).histogram()


def _side_of(truth: Array, selection: Selection) -> Foreground | None:
    """Return whether the true objects are brighter or darker than their surroundings."""
    from scipy.ndimage import maximum_filter

    objects, valid = truth > 0, selection.valid()
    size = [1 if axis in "TC" else _SURROUNDINGS for axis in selection.axes]
    around = maximum_filter(objects, size) & ~objects & valid
    if not (around.any() and (objects & valid).any()):
        return None
    values = selection.assemble(plane.data for plane in selection.planes())
    inside, outside = (np.median(values[part].astype(float)) for part in (objects & valid, around))
    return None if inside == outside else "bright" if inside > outside else "dark"


def _frame(part: Window, whole: Window) -> tuple[float, float, float, float]:
    top, left = (
        (a.start - b.start) / n for a, b, n in zip(part.box, whole.box, whole.shape, strict=True)
    )
    return left, top, part.shape[1] / whole.shape[1], part.shape[0] / whole.shape[0]
