"""From several channels to one."""

from collections.abc import Sequence
from functools import partial
from numbers import Integral

import numpy as np

from geoseg_rs import _core
from geoseg_rs.arrays import Array, for_kernels, is_lazy
from geoseg_rs.errors import NoValidPixelError
from geoseg_rs.selection.plane import Plane

_COLOURS = {"red": 0, "green": 1, "blue": 2, "r": 0, "g": 1, "b": 2}


def channel_index(channel: int | str, length: int) -> int:
    """Return the place of a channel that is given by number or by colour."""
    index = _COLOURS.get(channel.lower()) if isinstance(channel, str) else channel
    if isinstance(index, Integral) and -length <= int(index) < length:
        return int(index) % length
    accepted = f"0 to {length - 1}" + (", red, green or blue" if length >= 3 else "")
    raise ValueError(f"channel is {channel!r}; this image has channels {accepted}")


def luminance(rgb: Array, channels: Sequence[Plane]) -> Array:
    """Return the Rec. 601 luminance over the last axis, rounded if all valid values are whole."""
    try:
        whole = rgb.dtype.kind != "f" or all(channel.extent().whole for channel in channels)
    except NoValidPixelError:
        whole = False
    if not is_lazy(rgb):
        return _luminance(rgb, whole)
    from geoseg_rs.chunked.blocks import map_last_axis

    return map_last_axis(partial(_luminance, whole=whole), rgb, channels[0].data.dtype)


def _luminance(rgb: Array, whole: bool) -> Array:
    rgb = for_kernels(rgb)
    out = np.empty(rgb.shape[:-1], rgb.dtype)
    _core.luminance(rgb, whole, out)
    return out
