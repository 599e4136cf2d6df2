"""Splits an image into the planes that are segmented, and puts results back together."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from geoseg_rs.arrays import Array, is_lazy
from geoseg_rs.image import Image, ImageLike
from geoseg_rs.selection.axes import SPATIAL, as_image
from geoseg_rs.selection.colour import channel_index, luminance
from geoseg_rs.selection.exclusion import Crop, MaskLike, crop_window, mask_for
from geoseg_rs.selection.plane import Plane
from geoseg_rs.threads import ThreadLimit


@dataclass(eq=False, slots=True)
class Selection:
    """An image with its channel, mask and crop applied. Planes are made one at a time, as views."""

    image: Image
    pixels: Array
    """Along `axes`, and then along a colour axis if one is left."""
    axes: str
    """The axes of the labels."""
    mask: Array | None
    window: dict[str, slice] | None
    """The crop along each spatial axis."""
    rgb: bool = False

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the labels."""
        return self.pixels.shape[: len(self.axes)]

    @property
    def spatial_axes(self) -> str:
        """The axes of a plane."""
        return self.axes.replace("T", "").replace("C", "")

    @property
    def stack_shape(self) -> tuple[int, ...]:
        """The lengths of the T and C axes."""
        return tuple(n for axis, n in zip(self.axes, self.shape, strict=True) if axis in "TC")

    @property
    def is_stack(self) -> bool:
        """Whether there is a T or C axis."""
        return "T" in self.axes or "C" in self.axes

    @property
    def margins(self) -> list[tuple[int, int]]:
        """The pixels before and after the crop, along each spatial axis."""
        lengths = dict(zip(self.axes, self.shape, strict=True))
        return [(cut.start, lengths[axis] - cut.stop) for axis, cut in (self.window or {}).items()]

    def indices(self) -> Iterator[tuple[int, ...]]:
        """Yield each plane's place along the T and C axes."""
        return product(*map(range, self.stack_shape))

    def planes(self) -> Iterator[Plane]:
        """Yield the planes in the order of `indices`."""
        return map(self.plane, self.indices())

    def plane(self, index: tuple[int, ...] = ()) -> Plane:
        """Return the cropped grey plane at ``index``."""
        pixels, mask = self.pixels, self.mask
        if index or self.window:
            place = self.place(index)
            pixels, mask = pixels[place], None if mask is None else mask[place]
        kind, spacing = _plane_type(pixels, mask), self._relative_spacing()
        if self.pixels.ndim == len(self.axes):
            return kind(pixels, mask, spacing)
        channels = tuple(kind(pixels[..., c], mask, spacing) for c in range(pixels.shape[-1]))
        grey = luminance(pixels, channels) if self.rgb else pixels.mean(axis=-1, dtype=np.float64)
        plane = kind(grey, mask, spacing)
        plane.channels = channels
        return plane

    def place(self, index: tuple[int, ...]) -> tuple[int | slice, ...]:
        """Return where a cropped plane lies in an array of `shape`."""
        rest, window = iter(index), self.window or {}
        return tuple(window.get(a, slice(None)) if a in SPATIAL else next(rest) for a in self.axes)

    def assemble(self, parts: Iterable[Array]) -> Array:
        """Return one array of `shape` from an array for each plane, with 0 outside the crop."""
        if not (self.is_stack or self.window):
            (whole,) = parts
            return whole
        if is_lazy(self.pixels) or is_lazy(self.mask):
            from geoseg_rs.chunked.blocks import assemble

            return assemble(self, list(parts))
        out: Array = np.zeros(self.shape, bool)
        for index, part in zip(self.indices(), parts, strict=True):
            out = out.astype(np.promote_types(out.dtype, part.dtype), copy=False)
            out[self.place(index)] = part
        return out

    def valid(self) -> Array:
        """Return the pixels that are not excluded."""
        return self.assemble(
            np.ones_like(plane.data, dtype=bool) if plane.valid is None else plane.valid
            for plane in self.planes()
        )

    def as_image(self, parts: Iterable[Array]) -> Image:
        """Return a grey `Image` of an array for each plane, in which excluded pixels stay so."""
        excludes = self.mask is not None or self.window is not None
        valid = self.valid() if excludes else None
        return replace(self.image, pixels=self.assemble(parts), axes=self.axes, valid=valid)

    def _relative_spacing(self) -> list[float] | None:
        known = self.image.spacing
        steps = [known[axis] for axis in self.spatial_axes if axis in known] if known else None
        if not steps or not all(0 < step < math.inf for step in steps):
            return None
        return [known.get(axis, min(steps)) / min(steps) for axis in self.spatial_axes]


def _plane_type(pixels: Array, mask: Array | None) -> type[Plane]:
    if type(pixels) is np.ndarray and not is_lazy(mask):
        return Plane
    from geoseg_rs.chunked.plane import ChunkedPlane

    return ChunkedPlane


def select(
    image: ImageLike,
    *,
    mask: MaskLike = None,
    crop: Crop = None,
    channel: int | str | None = None,
    axes: str | None = None,
    vector: bool = False,
) -> Selection:
    """Apply the arguments that all calls share. With ``vector``, a C axis counts as colour."""
    image = as_image(image, axes)
    found = Selection(image, image.pixels, image.axes, None, None)
    valid = image.valid
    if valid is not None:
        valid = mask_for(valid, *_without(found, "S"))
    if channel is not None or vector or "S" in found.axes:
        valid = _choose_channels(found, valid, channel, vector)
    if isinstance(mask, str):
        if mask != "fundus":
            raise ValueError(f"mask must be an array or 'fundus', not {mask!r}")
        from geoseg_rs.selection.fundus import fundus_mask

        # Colour shows the rim best, whichever of its channels is segmented.
        same_planes = image.axes.replace("S", "") == found.axes
        mask = fundus_mask(image if same_planes else found.as_image(p.data for p in found.planes()))
    if mask is not None:
        inside = mask_for(mask, found.axes, found.shape)
        valid = inside if valid is None else np.minimum(inside, valid)
    found.mask = valid
    if crop is not None:
        found.window = crop_window(crop, dict(zip(*_without(found, "TC"), strict=True)))
    return found


def _without(found: Selection, letters: str) -> tuple[str, tuple[int, ...]]:
    kept = [pair for pair in zip(found.axes, found.shape, strict=True) if pair[0] not in letters]
    return "".join(axis for axis, _ in kept), tuple(length for _, length in kept)


def _choose_channels(
    found: Selection, valid: Array | None, channel: int | str | None, vector: bool
) -> Array | None:
    """Drop or move last the axis of the channels, and return ``valid`` to match."""
    colour = "S" in found.axes
    by_c = "C" in found.axes and not (colour and (isinstance(channel, str) or channel is None))
    by_c = by_c and (channel is not None or vector)
    if colour:
        found.pixels = np.moveaxis(found.pixels, found.axes.index("S"), -1)
        found.axes = found.axes.replace("S", "")
    if by_c:
        at = found.axes.index("C")
        found.axes = found.axes.replace("C", "")
        if channel is None:
            found.pixels = np.moveaxis(found.pixels, at, -1)
            return None if valid is None else valid.min(axis=at)
        pick: tuple[int | slice, ...] = (
            *[slice(None)] * at,
            channel_index(channel, found.pixels.shape[at]),
        )
        found.pixels, valid, channel = (
            found.pixels[pick],
            valid if valid is None else valid[pick],
            None,
        )
    length = found.pixels.shape[-1] if colour else 1
    if channel is not None or length == 1:
        index = channel_index(0 if channel is None else channel, length)
        found.pixels = found.pixels[..., index] if colour else found.pixels
    elif length in (3, 4):
        found.pixels, found.rgb = found.pixels[..., :3], True
    elif not vector:
        raise ValueError(
            f"image has {length} colour samples; pick one with channel=, or give 3 or 4"
        )
    return valid


def grey(
    image: ImageLike,
    *,
    mask: MaskLike = None,
    channel: int | str | None = None,
    axes: str | None = None,
    threads: int | None = None,
) -> Array:
    """Return the grey values that methods work on.

    Colour becomes Rec. 601 luminance, ``0.299 R + 0.587 G + 0.114 B``, in the image's dtype. It is
    rounded if the valid values are whole numbers.

    Parameters
    ----------
    image, mask, channel, axes, threads
        As for `segment`.

    Returns
    -------
    ndarray
        The image's shape less its colour axis.

    Examples
    --------
    >>> gs.grey(np.array([[[255, 0, 0], [0, 255, 0]]], dtype=np.uint8))
    array([[ 76, 150]], dtype=uint8)
    """
    with ThreadLimit(threads):
        selection = select(image, mask=mask, channel=channel, axes=axes)
        return selection.assemble(plane.data for plane in selection.planes())
