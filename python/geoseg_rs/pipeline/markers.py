"""Settings that are images, such as markers and seeds."""

from typing import Any

import numpy as np

from geoseg_rs.arrays import Array
from geoseg_rs.errors import SettingError
from geoseg_rs.selection.select import Selection


def for_plane(
    settings: dict[str, Any], selection: Selection, index: tuple[int, ...]
) -> dict[str, Any]:
    """Return the settings with each array as a label image of one cropped plane."""
    return {
        name: _label_image(name, value, selection, index)
        if isinstance(value, np.ndarray)
        else value
        for name, value in settings.items()
    }


def _label_image(name: str, given: Array, selection: Selection, index: tuple[int, ...]) -> Array:
    place = selection.place(index)
    spatial = [axis for axis, part in enumerate(place) if isinstance(part, slice)]
    shape, crop = tuple(selection.shape[a] for a in spatial), tuple(place[a] for a in spatial)
    whole = given.dtype.kind != "f" or bool((given == np.floor(given)).all())
    if whole and given.size and 0 <= given.min() <= given.max() < 2**32:
        if given.shape in (selection.shape, shape):
            return given[place if given.shape == selection.shape else crop].astype(np.uint32)
        points = np.atleast_2d(given).astype(np.intp)
        if points.shape[1:] == (len(shape),) and (points < shape).all():
            labels = np.zeros(shape, np.uint32)
            labels[tuple(points.T)] = np.arange(1, len(points) + 1)
            return labels[crop]
    raise SettingError(
        f"{name} has shape {given.shape}; it must be an image of shape {shape} with labels from 0 "
        f"to 2**32 - 1, or points inside it as rows of {len(shape)} whole coordinates"
    )
