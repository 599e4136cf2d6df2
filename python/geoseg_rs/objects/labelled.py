"""A mask or a label image as numbered objects, one plane at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from geoseg_rs.arrays import Array, is_lazy
from geoseg_rs.errors import NotChunkableError
from geoseg_rs.image import Image, ImageLike
from geoseg_rs.metrics.pair import Spacing, steps_of
from geoseg_rs.metrics.truth import as_ids
from geoseg_rs.pieces import pieces
from geoseg_rs.segmentation import Segmentation
from geoseg_rs.selection.axes import as_image
from geoseg_rs.selection.select import Selection, select

Objects = TypeVar("Objects", Segmentation, Image, Array)

SPECK = 1 / 50
"""What is smaller than this share of the typical object is a speck."""


class Numbered(NamedTuple):
    """The objects of one plane."""

    numbers: Array
    sizes: Array
    """The pixels of each number. The background, 0, is given none."""
    labels: Array
    """The label of each object, from number 1."""


def typical_size(sizes: Array) -> float:
    """Return the size for which half the foreground lies in larger objects."""
    ascending = np.sort(sizes)
    return float(ascending[np.searchsorted(np.cumsum(ascending), ascending.sum() / 2)])


@dataclass(frozen=True)
class Labelled:
    """Labels with their axes, valid pixels and spacing."""

    selection: Selection
    steps: tuple[float, ...]
    """The size of a pixel along each spatial axis."""
    numbered: bool
    """Whether each label is one object. If not, each connected piece of the foreground is."""

    def planes(self) -> Iterator[tuple[Array, Array]]:
        """Yield each plane's labels, which are 0 where excluded, and its valid pixels."""
        for index, plane in zip(self.selection.indices(), self.selection.planes(), strict=True):
            labels = self.selection.pixels[self.selection.place(index)]
            if plane.valid is None:
                yield labels, np.ones(labels.shape, bool)
            else:
                yield np.where(plane.valid, labels, labels.dtype.type(0)), plane.valid

    def objects(self, labels: Array) -> Numbered:
        """Return a plane's objects, numbered from 1 with no gaps."""
        inside = labels != 0
        if not self.numbered:
            numbers, sizes = pieces(inside, diagonal=True)
            return Numbered(numbers, sizes, np.arange(1, len(sizes)))
        values = labels[inside]
        if values.max(initial=0) > labels.size:
            ids, ranks = np.unique(values, return_inverse=True)
            ranks += 1
        else:
            values = values.astype(np.intp)
            used = np.bincount(values) > 0
            ids, ranks = np.flatnonzero(used), np.cumsum(used)[values]
        numbers = np.zeros(labels.shape, np.uint32)
        numbers[inside] = ranks
        return Numbered(numbers, np.bincount(ranks, minlength=1), ids)

    def result(self, given: Objects, parts: Iterable[Array]) -> Objects:
        """Return new labels for each plane as the kind of thing that was given."""
        labels = self.selection.assemble(parts)
        if isinstance(given, Segmentation):
            return replace(given, labels=labels)
        if isinstance(given, Image):
            return replace(given, pixels=labels, axes=self.selection.axes)
        return labels


def labelled(
    objects: Segmentation | ImageLike, spacing: Spacing, mask: ImageLike | None, axes: str | None
) -> Labelled:
    """Check and take apart the arguments that the functions on objects share."""
    image = _label_image(objects, axes)
    if is_lazy(image.pixels):
        raise NotChunkableError(
            "objects cross chunks, so they must be in memory; segment np.asarray(image)"
        )
    selection = select(image, mask=mask)
    steps = steps_of(image.spacing if spacing is None else spacing, list(selection.spatial_axes))
    if isinstance(objects, Segmentation):
        classes = objects.params.get("classes", 2) > 2 or len(objects.thresholds) > 1
        numbered = "objects" in objects.details or not (objects.is_mask or classes)
        return Labelled(selection, steps, numbered)
    if image.dtype == bool:
        return Labelled(selection, steps, numbered=False)
    values = image.pixels[selection.valid() & (image.pixels != 0)]
    wrong = (values < 0) | (values % 1 != 0) if values.dtype.kind == "f" else values < 0
    if wrong.any():
        raise ValueError(
            f"objects holds {values[wrong][0]}; it must be a mask, or labels that are whole "
            "numbers from 0"
        )
    return Labelled(selection, steps, bool((values != values[:1]).any()))


def _label_image(objects: Any, axes: str | None) -> Image:
    if isinstance(objects, Segmentation):
        # A lazy segmentation is refused, and must not be computed first.
        valid = None if is_lazy(objects.labels) or objects.valid.all() else objects.valid
        return Image(objects.labels, objects.axes, objects.spacing, objects.unit, valid)
    if axes is None and not isinstance(objects, Image) and np.ndim(objects) == 3:
        axes = "ZYX"
    return as_ids(as_image(objects, axes))


def require_number(name: str, value: object, most: float = np.inf) -> None:
    """Raise unless an argument is a number from 0 to ``most``."""
    if not (isinstance(value, int | float | np.integer | np.floating) and 0 <= value <= most):
        accepted = "of at least 0" if most == np.inf else f"from 0 to {most}"
        raise ValueError(f"{name} must be a number {accepted}, not {value!r}")
