"""A prediction lined up with one truth: the same axes, the same valid pixels, one spacing."""

import math
import operator
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from numbers import Real
from typing import Any, TypeAlias, TypeVar

import numpy as np

from geoseg_rs.arrays import Array, as_array, is_lazy
from geoseg_rs.errors import NoValidPixelError
from geoseg_rs.image import Image, ImageLike
from geoseg_rs.metrics.table import Contingency, count_foreground, count_labels
from geoseg_rs.metrics.truth import colour_ids, read_truth
from geoseg_rs.segmentation import Segmentation
from geoseg_rs.selection.axes import SPATIAL, as_image
from geoseg_rs.selection.exclusion import mask_for
from geoseg_rs.selection.plane import Plane
from geoseg_rs.selection.select import Selection

T = TypeVar("T")
Labels: TypeAlias = Segmentation | ImageLike
Truth: TypeAlias = Labels | os.PathLike[str] | Sequence[Labels | os.PathLike[str]]
Spacing: TypeAlias = float | Sequence[float] | Mapping[str, float] | None

NOTHING_TO_SCORE = "no pixel is left to score: at least one must be finite and inside the mask"


@dataclass(eq=False)
class Pair:
    """What a metric is given. Colour, where a side has it, is that side's last axis."""

    prediction: Array
    truth: Array
    axes: str
    valid: Array | None
    spacing: tuple[float, ...]
    are_labels: bool
    """Whether the values are known to be labels, and not grey values."""

    @property
    def is_chunked(self) -> bool:
        """Whether a side or the mask is a Dask array."""
        return any(map(is_lazy, (self.prediction, self.truth, self.valid)))

    def planes(self, channel: int | None = None) -> Iterator[tuple[Plane, Plane]]:
        """Yield the T and C planes of both sides. The prediction's hold the mask.

        Colours become labels, unless ``channel`` picks one.
        """
        first, second = (self.as_ids(side, channel) for side in (self.prediction, self.truth))
        if is_lazy(second):
            from geoseg_rs.chunked.blocks import as_dask

            first = as_dask(first)
        ours = Selection(Image(first, self.axes), first, self.axes, self.valid, None)
        return zip(ours.planes(), replace(ours, pixels=second, mask=None).planes(), strict=True)

    def reduce(
        self,
        summarise: Callable[[Plane, Plane], T],
        channel: int | None = None,
        merge: Callable[[T, T], T] = operator.add,
    ) -> T:
        """Merge ``summarise(prediction, truth)`` over all blocks of all planes."""
        planes = self.planes(channel)
        return reduce(merge, (a.reduce(summarise, merge=merge, others=[b]) for a, b in planes))

    @cached_property
    def table(self) -> Contingency:
        """The table of the labels."""
        return _not_empty(self.reduce(count_labels))

    @cached_property
    def overlap(self) -> Contingency:
        """A table that tells at least foreground from background."""
        return self.table if "table" in vars(self) else _not_empty(self.reduce(count_foreground))

    def as_ids(self, side: Array, channel: int | None = None) -> Array:
        """Return a side without its colour axis."""
        if side.ndim == len(self.axes):
            return side
        return colour_ids(side) if channel is None else side[..., channel]


def pairs_of(
    prediction: Labels,
    truth: Truth,
    mask: ImageLike | None = None,
    ignore: int | None = None,
    spacing: Spacing = None,
    axes: str | None = None,
) -> Iterator[Pair]:
    """Yield the prediction with each truth."""
    if ignore is not None and not isinstance(ignore, Real):
        raise ValueError(f"ignore must be one label of the truth, not {ignore!r}")
    for one in each_truth(truth):
        ours, theirs = _images(prediction, one, axes)
        order = ours.axes.replace("S", "")
        first, second = _arranged(ours, order), _arranged(theirs, order)
        shape = first.shape[: len(order)]
        if second.shape[: second.ndim - ("S" in theirs.axes)] != shape:
            raise ValueError(
                f"truth has shape {theirs.shape}, but the prediction has shape {ours.shape}; "
                "they must agree, and several truths go in a list"
            )
        kept = [ours.valid]
        if theirs.valid is not None:
            kept.append(_arranged(Image(theirs.valid, theirs.axes.replace("S", "")), order))
        if ignore is not None:
            kept.append((colour_ids(second) if "S" in theirs.axes else second) != ignore)
        masks = [mask_for(m, order, shape) for m in (*kept, _as_rows(mask)) if m is not None]
        known = (ours.spacing or theirs.spacing) if spacing is None else spacing
        yield Pair(
            first,
            second,
            order,
            reduce(np.minimum, masks) if masks else None,
            steps_of(known, [axis for axis in order if axis in SPATIAL]),
            any(isinstance(side, Segmentation) for side in (prediction, one))
            or "b" in (first.dtype.kind, second.dtype.kind),
        )


def each_truth(truth: Any) -> list[Labels]:
    """Return the truths one by one, with files read."""
    if isinstance(truth, str | os.PathLike):
        return list(read_truth(truth))
    if not isinstance(truth, list | tuple):
        return [truth]
    if not truth:
        raise ValueError("truth is an empty list; give at least one")
    several = isinstance(truth[0], str | os.PathLike | Segmentation | Image) or (
        getattr(truth[0], "ndim", 0) >= 2
    )
    return [one for each in truth for one in each_truth(each)] if several else [truth]


def _images(prediction: Labels, truth: Labels, axes: str | None) -> list[Image]:
    """Name the axes of both sides. A bare array takes those of a side with its shape."""
    sides = {"prediction": _unwrapped(prediction), "truth": _unwrapped(truth)}
    shapes = {np.shape(side): side.axes for side in sides.values() if isinstance(side, Image)}
    images = []
    for name, side in sides.items():
        own = None if isinstance(side, Image) else shapes.get(np.shape(side))
        if axes is not None:
            flat = str(axes).upper().replace("S", "")
            own = flat + "S" if np.ndim(side) > len(flat) and "S" not in str(axes).upper() else axes
            own = flat if np.ndim(side) == len(flat) else own
        try:
            images.append(as_image(side, own))
        except ValueError as error:
            raise ValueError(str(error).replace("image", name, 1)) from None
    return images


def _unwrapped(side: Labels) -> Any:
    if not isinstance(side, Segmentation):
        return _as_rows(side)
    whole = all(plane.details.get("excluded_pixels") == 0 for plane in side.planes)
    return Image(side.labels, side.axes, side.spacing, valid=None if whole else side.valid)


def _as_rows(array: Any) -> Any:
    """Take a flat list of labels as an image of one row."""
    array = as_array(array) if isinstance(array, list | tuple) else array
    return array[None] if getattr(array, "ndim", 0) == 1 else array


def _arranged(image: Image, order: str) -> Array:
    """Return the pixels with colour last, and the other axes in ``order`` if they are those."""
    own = image.axes.replace("S", "")
    wanted = (order if set(own) == set(order) else own) + "S" * ("S" in image.axes)
    pixels = image.pixels.transpose([image.axes.index(axis) for axis in wanted])
    return pixels[..., :3] if "S" in image.axes else pixels


def steps_of(spacing: Any, axes: list[str]) -> tuple[float, ...]:
    """Return the checked step along each axis."""
    steps = spacing
    if isinstance(spacing, Mapping):
        finest = min((spacing[axis] for axis in axes if axis in spacing), default=1.0)
        steps = [spacing.get(axis, finest) for axis in axes]
    elif isinstance(spacing, Real):
        steps = [spacing] * len(axes)
    if np.shape(steps) != (len(axes),) or not all(
        isinstance(step, Real) and 1e-100 < float(step) < 1e100 for step in steps
    ):
        raise ValueError(
            f"spacing is {spacing!r}; it must be a positive number for each of {', '.join(axes)}"
        )
    return tuple(map(float, steps))


def _not_empty(table: Contingency) -> Contingency:
    if not table.pixels:
        raise NoValidPixelError(NOTHING_TO_SCORE)
    return table


def mean(scores: Sequence[float]) -> float:
    """Return the mean of scores, of which some may be infinite."""
    return math.fsum(scores) / len(scores)
