"""A table with a row for each object."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from geoseg_rs.arrays import Array
from geoseg_rs.image import Image, ImageLike
from geoseg_rs.metrics.pair import Spacing
from geoseg_rs.objects.labelled import Labelled, labelled
from geoseg_rs.segmentation import Segmentation
from geoseg_rs.selection.plane import Plane
from geoseg_rs.selection.select import select


def measure(
    objects: Segmentation | ImageLike,
    image: ImageLike | None = None,
    *,
    spacing: Spacing = None,
    mask: ImageLike | None = None,
    axes: str | None = None,
) -> dict[str, Array]:
    """Return the size, place, shape and brightness of each object.

    Parameters
    ----------
    objects : Segmentation, Image or ndarray
        A mask, whose connected pieces are the objects, or a label for each object. An array with
        one value besides 0 is a mask.
    image : Image or ndarray, optional
        The intensities, in the shape of ``objects``; colour becomes grey. A segmentation brings
        its own.
    spacing : float, sequence or mapping, optional
        The size of a pixel, for all spatial axes or for each. The default is that of ``objects``,
        or else of ``image``, or else 1.
    mask : array, optional
        Only pixels where it is not 0 take part, less those that ``objects`` already excludes.
    axes : str, optional
        As for `segment`, except that a bare 3-D array is always ZYX.

    Returns
    -------
    dict of str to ndarray
        Columns with a row for each object, as ``pandas.DataFrame`` takes them: ``t`` and ``c`` in a
        stack, ``label``, ``pixels``, ``area`` (a volume in 3-D), ``centroid_y`` and the like,
        ``diameter``, ``major_axis``, ``minor_axis``, ``eccentricity``, in 2-D ``perimeter`` and
        ``circularity``, ``cut_off``, with an image ``mean_intensity``, ``min_intensity`` and
        ``max_intensity``, and ``unit``.

    Examples
    --------
    >>> seg = gs.segment(np.array([[9, 7, 0, 0], [0, 0, 0, 8]]), "otsu")
    >>> table = gs.measure(seg, spacing=0.5)
    >>> len(table["label"]), table["area"], table["mean_intensity"]
    (2, array([0.5 , 0.25]), array([8., 8.]))
    """
    calibrated = isinstance(objects, Segmentation | Image) and objects.spacing
    source = image if isinstance(image, Image) and not calibrated else objects
    known, unit = getattr(source, "spacing", {}), getattr(source, "unit", None)
    given = labelled(objects, known if spacing is None else spacing, mask, axes)
    selection = given.selection
    if spacing is not None or not known.keys() & set(selection.spatial_axes):
        unit = "pixel" if spacing is None else None
    tables = []
    planes = zip(selection.indices(), given.planes(), _greys(given, objects, image), strict=True)
    for index, (labels, valid), grey in planes:
        numbers, _, ids = given.objects(labels)
        stack = (axis.lower() for axis in selection.axes if axis in "TC")
        table = {axis: np.full(len(ids), at) for axis, at in zip(stack, index, strict=True)}
        pixels = _Pixels(numbers, len(ids))
        table |= {"label": ids, **_shapes(pixels, selection.spatial_axes, given.steps)}
        if labels.ndim == 2:
            table["perimeter"] = _perimeters(pixels, *given.steps)
            table["circularity"] = np.minimum(
                4 * math.pi * table["area"] / table["perimeter"] ** 2, 1
            )
        table["cut_off"] = _cut_off(pixels, valid)
        table |= {} if grey is None else _intensities(pixels, grey)
        tables.append(table | {"unit": np.full(len(ids), unit or "")})
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def _greys(
    given: Labelled, objects: Segmentation | ImageLike, image: ImageLike | None
) -> Iterator[Plane | None]:
    wanted = given.selection
    if image is None:
        if isinstance(objects, Segmentation):
            return replace(objects.selection, window=None).planes()
        return (None for _ in wanted.indices())
    spare = np.ndim(image) - len(wanted.axes)
    if isinstance(image, Image) or spare in (0, 1):
        found = select(image, axes=None if isinstance(image, Image) else wanted.axes + "S" * spare)
        if (found.shape, found.stack_shape) == (wanted.shape, wanted.stack_shape):
            return found.planes()
    raise ValueError(
        f"image has shape {np.shape(image)}; it must have the shape of objects, {wanted.shape}, "
        "with or without colour"
    )


class _Pixels:
    """The pixels of all the objects in a plane."""

    def __init__(self, numbers: Array, count: int) -> None:
        self.numbers, self.count = numbers, count
        self.at = np.unravel_index(np.flatnonzero(numbers > 0), numbers.shape)
        self.row = numbers[self.at].astype(np.intp) - 1

    def sum(self, values: Array | None = None) -> Array:
        """Return the sum over each object of a value for each pixel."""
        return np.bincount(self.row, values, self.count)


def _shapes(pixels: _Pixels, axes: str, steps: tuple[float, ...]) -> dict[str, Array]:
    counts, n = pixels.sum(), len(axes)
    area = counts * math.prod(steps)
    table, offsets = {"pixels": counts, "area": area}, []
    for axis, at, step in zip(axes, pixels.at, steps, strict=True):
        centre = pixels.sum(at) / counts
        table[f"centroid_{axis.lower()}"] = centre * step
        offsets.append((at - centre[pixels.row]) * step)
    covariance = np.zeros((pixels.count, n, n))
    for i, j in combinations_with_replacement(range(n), 2):
        covariance[:, j, i] = pixels.sum(offsets[i] * offsets[j]) / counts
    variances = np.linalg.eigvalsh(covariance).clip(0)
    # An ellipse or ellipsoid with the half axis a has the variance a² / (n + 2) along it.
    minor, major = (2 * np.sqrt((n + 2) * variances[:, rank]) for rank in (0, -1))
    aspect = np.divide(minor, major, out=np.ones(pixels.count), where=major > 0)
    return table | {
        "diameter": np.sqrt(4 * area / math.pi) if n == 2 else np.cbrt(6 * area / math.pi),
        "major_axis": major,
        "minor_axis": minor,
        "eccentricity": np.sqrt(1 - aspect**2),
    }


def _perimeters(pixels: _Pixels, dy: float, dx: float) -> Array:
    """Apply Crofton's formula: length follows from how often lines cross an outline."""
    padded, (y, x) = np.pad(pixels.numbers, 1), pixels.at
    slant = math.atan2(dy, dx)
    # Each direction of the grid stands for the angles that are nearest to it.
    angles = {(0, 1): slant, (1, 0): math.pi / 2 - slant, (1, 1): math.pi / 4, (1, -1): math.pi / 4}
    lengths = np.zeros(pixels.count)
    for (down, right), angle in angles.items():
        exits = pixels.sum(padded[y + 1 + down, x + 1 + right] != pixels.row + 1)
        lengths += exits * angle * dy * dx / math.hypot(down * dy, right * dx)
    return lengths


def _cut_off(pixels: _Pixels, valid: Array) -> Array:
    """Tell which objects touch the frame or an excluded pixel."""
    touching, whole = np.zeros(len(pixels.row), bool), valid.all()
    for axis, (at, length) in enumerate(zip(pixels.at, valid.shape, strict=True)):
        touching |= (at == 0) | (at == length - 1)
        for side in () if whole else (-1, 1):
            beside = (at + side).clip(0, length - 1)
            touching |= ~valid[(*pixels.at[:axis], beside, *pixels.at[axis + 1 :])]
    return pixels.sum(touching) > 0


def _intensities(pixels: _Pixels, grey: Plane) -> dict[str, Array]:
    known = np.ones(len(pixels.row), bool) if grey.valid is None else grey.valid[pixels.at]
    row, values = pixels.row[known], grey.pixels[pixels.at][known].astype(float)
    counts = np.bincount(row, minlength=pixels.count)
    mean, least, most = np.full((3, pixels.count), np.nan)
    np.divide(np.bincount(row, values, pixels.count), counts, out=mean, where=counts > 0)
    np.fmin.at(least, row, values)
    np.fmax.at(most, row, values)
    return {"mean_intensity": mean, "min_intensity": least, "max_intensity": most}
