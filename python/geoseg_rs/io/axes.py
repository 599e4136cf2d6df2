"""Give the axes of a file the letters ``TCZYXS``, by the file's word or the user's."""

from dataclasses import replace
from itertools import compress

import numpy as np

from geoseg_rs.io.stored import Colour, Stored
from geoseg_rs.selection.axes import LETTERS


def name_axes(stored: Stored, given: str | None) -> Stored:
    """Drop axes of length one and name the rest. Those with no name become T, then C."""
    if given is not None:
        return _as_given(stored, given.upper())
    stored = _squeeze(stored)
    taken = stored.axes + "C" * stored.has_bands
    free = [letter for letter in "TC" if letter not in taken]
    unnamed = [axis not in LETTERS or (axis == "C" and stored.has_bands) for axis in stored.axes]
    if sum(unnamed) > len(free):
        raise ValueError(
            f"the file does not name the axes of its shape {stored.samples.shape}; "
            "name them with axes= (--axes), such as TZCYX"
        )
    letters = (free.pop(0) if no else axis for axis, no in zip(stored.axes, unnamed, strict=True))
    return replace(stored, axes="".join(letters))


def _squeeze(stored: Stored) -> Stored:
    sizes = zip(stored.axes, stored.samples.shape, strict=True)
    keep = [axis in "YX" or size > 1 for axis, size in sizes]
    samples = stored.samples[tuple(slice(None) if kept else 0 for kept in keep)]
    return replace(stored, samples=samples, axes="".join(compress(stored.axes, keep)))


def _as_given(stored: Stored, given: str) -> Stored:
    if len(given) < stored.samples.ndim:
        stored = _squeeze(stored)
    shape, planes = stored.samples.shape, given.replace("S", "")
    misfit = ValueError(
        f"axes {given!r} do not fit the shape {shape}; give distinct letters of {LETTERS}, "
        "with Y and X, and S last for three colours"
    )
    if not {"Y", "X"} <= set(given) <= set(LETTERS) or len(set(given)) < len(given):
        raise misfit
    is_colour = stored.colour not in ("grey", "inverted")
    same_planes = len(planes) == len(stored.axes.replace("S", ""))
    if same_planes and not stored.has_bands and (is_colour or "S" not in given):
        letters = iter(planes)
        return replace(stored, axes="".join(a if a == "S" else next(letters) for a in stored.axes))
    if len(given) != len(shape) or "S" in given[:-1]:
        raise misfit

    # What the file calls colour is a stack, or the reverse. Rows and columns stay what they are.
    others = iter(axis for axis in given if axis not in "YX")
    letters = iter(axis if axis in "YX" else next(others) for axis in stored.axes)
    order = "".join(letters)
    samples = np.transpose(stored.samples, [order.index(axis) for axis in given])
    if "S" in given and samples.shape[-1] != 3:
        raise misfit
    colour: Colour = "rgb" if "S" in given else "grey"
    return replace(stored, samples=samples, axes=given, colour=colour, alpha=None, transparent=None)
