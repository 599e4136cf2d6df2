"""Thresholds that follow the window around each pixel."""

import sys
from collections.abc import Sequence
from functools import partial
from typing import Annotated

import numpy as np

from geoseg_rs import _core, filters
from geoseg_rs.arrays import Array
from geoseg_rs.errors import SettingError
from geoseg_rs.methods.local.windows import Rule, Window, Windows
from geoseg_rs.methods.thresholds.otsu import class_means, otsu
from geoseg_rs.registry.method import Foreground, Outcome, image_method
from geoseg_rs.registry.settings import Setting
from geoseg_rs.selection.plane import Plane
from geoseg_rs.summaries.bins import Bins

Offset = Annotated[float, Setting("How far beyond the mean the foreground starts, in grey values.")]
Strictness = Annotated[
    float, Setting("The greater it is, the less is foreground.", minimum=-100, maximum=100)
]
Limits = Annotated[
    Sequence[float] | None,
    Setting("The values of black and white. By default, 0 and the brightest pixel."),
]
Lift = Annotated[
    float, Setting("How much the threshold rises in dark windows.", minimum=0, maximum=100)
]
Decay = Annotated[
    float, Setting("How fast that rise fades with brightness.", minimum=0, maximum=1000)
]
Contrast = Annotated[
    float | None,
    Setting("The least range of a window with two classes, in grey values.", minimum=0),
]

WINDOW = 51


@image_method
def local_mean(
    plane: Plane, *, window: Window = WINDOW, offset: Offset = 0, foreground: Foreground = "bright"
) -> Plane:
    """Pixels that are brighter, or darker, than the mean of the window around them.

    With no ``offset``, half of a noisy background is foreground: set it to a few times the noise.

    In every local method a window holds only valid pixels and ends at the frame, where scikit-image
    and OpenCV make pixels up. It should be wider than the objects. Its sums are exact, where OpenCV
    rounds the mean, and their cost does not depend on its size.

    Examples
    --------
    >>> gs.segment(np.array([[1, 9, 3, 4, 12, 6, 7]]), "local_mean", window=3, offset=2).labels
    array([[0, 1, 0, 0, 1, 0, 0]], dtype=uint8)
    """
    windows, dark = Windows.of(plane, window), foreground == "dark"
    levels = offset / windows.bins.width
    return windows.threshold(plane, Rule(offset=-levels if dark else levels, dark=dark))


@image_method
def niblack(
    plane: Plane, *, window: Window = WINDOW, k: Strictness = 0.2, foreground: Foreground = "bright"
) -> Plane:
    """Niblack's threshold: ``k`` standard deviations beyond the mean of the window.

    A bright foreground is above ``m + k·s``, and a dark one below ``m - k·s``, which is
    scikit-image's threshold. It marks noise wherever a window holds no object. From Niblack, *An
    Introduction to Digital Image Processing* (1986).

    Examples
    --------
    >>> gs.segment(np.array([[1, 9, 3, 4, 12, 6, 7]]), "niblack", window=5, k=1).labels
    array([[0, 1, 0, 0, 1, 0, 0]], dtype=uint8)
    """
    dark = foreground == "dark"
    return Windows.of(plane, window).threshold(plane, Rule(deviations=-k if dark else k, dark=dark))


@image_method
def sauvola(
    plane: Plane,
    *,
    window: Window = WINDOW,
    k: Strictness = 0.2,
    limits: Limits = None,
    foreground: Foreground = "bright",
) -> Outcome:
    """Sauvola's threshold, made for print: it keeps clear of the mean where contrast is low.

    A dark foreground is at or below ``m·(1 + k·(s/R - 1))``, with the window's mean m counted from
    black, s its standard deviation, and R half the way from black to white. A bright foreground
    lies as far above the mean, beyond ``m·(1 - k·(s/R - 1))``; scikit-image's ``image > T`` marks
    the page instead. Light print on a dark ground does better inverted.

    White is the brightest pixel, and black is 0 or the darkest pixel if that is negative, so the
    dtype does not matter. ``limits=(0, 255)`` gives what other libraries give for bytes, and data
    with a large offset needs its own. From Sauvola and Pietikäinen, *Adaptive document image
    binarization* (2000).

    Examples
    --------
    >>> page = np.array([[200, 90, 180, 170, 60, 150, 140]])
    >>> gs.segment(page, "sauvola", window=3, foreground="dark").labels
    array([[0, 1, 0, 0, 1, 0, 0]], dtype=uint8)
    """
    windows, dark = Windows.of(plane, window), foreground == "dark"
    limits, black, white = _black_and_white(windows.bins, limits)
    rule = Rule(anchor=black, k=k if dark else -k, r=(white - black) / 2, dark=dark, inclusive=dark)
    return Outcome(windows.threshold(plane, rule), params={"limits": limits})


@image_method
def wolf(
    plane: Plane, *, window: Window = WINDOW, k: Strictness = 0.5, foreground: Foreground = "bright"
) -> Plane:
    """Wolf's threshold: Sauvola's, scaled to the contrast that the image has.

    A dark foreground is at or below ``m - k·(1 - s/R)·(m - M)``, where M is the darkest pixel and R
    the greatest standard deviation of any window. A bright foreground lies as far above the mean.
    From Wolf and Jolion, *Extraction and recognition of artificial text in multimedia documents*
    (2004).

    Examples
    --------
    >>> page = np.array([[200, 190, 198, 197, 187, 195, 194]])
    >>> gs.segment(page, "wolf", window=3, foreground="dark").labels
    array([[0, 1, 0, 0, 1, 0, 0]], dtype=uint8)
    """
    windows, dark = Windows.of(plane, window), foreground == "dark"
    r = windows.greatest_deviation(plane) or 1
    return windows.threshold(plane, Rule(k=k if dark else -k, r=r, dark=dark, inclusive=dark))


@image_method
def phansalkar(
    plane: Plane,
    *,
    window: Window = WINDOW,
    k: Strictness = 0.25,
    p: Lift = 2,
    q: Decay = 10,
    limits: Limits = None,
    foreground: Foreground = "bright",
) -> Outcome:
    """Phansalkar's threshold: Sauvola's, raised in dark windows, for images of low contrast.

    With values scaled from 0 at black to 1 at white, the bright class is above
    ``m·(1 + p·exp(-q·m) + k·(2s - 1))``. As in Fiji, one threshold serves both polarities: an even
    window is dark below a fifth of white, and bright above. So it finds bright objects on a nearly
    black ground, and dark ones on a light ground. Black and white are as in ``sauvola``. From
    Phansalkar, More, Sabale and Joshi, *Adaptive local thresholding for detection of nuclei in
    diversity stained cytology images* (2011).

    Examples
    --------
    >>> gs.segment(np.array([[2, 3, 2, 90, 100, 3, 2, 4]]), "phansalkar", window=3).labels
    array([[0, 0, 0, 1, 1, 0, 0, 0]], dtype=uint8)
    """
    windows, dark = Windows.of(plane, window), foreground == "dark"
    limits, black, white = _black_and_white(windows.bins, limits)
    rule = Rule(anchor=black, k=k, r=(white - black) / 2, p=p, q=q / (white - black))
    labels = windows.threshold(plane, rule._replace(dark=dark, inclusive=dark))
    return Outcome(labels, params={"limits": limits})


@image_method
def bernsen(
    plane: Plane,
    *,
    window: Window = WINDOW,
    contrast: Contrast = None,
    foreground: Foreground = "bright",
) -> Outcome:
    """Bernsen's threshold: halfway between the darkest and the brightest pixel of the window.

    Where a window's range is below ``contrast``, the threshold is halfway between the means of
    Otsu's classes in the whole image. By default ``contrast`` is three quarters of the distance
    between those means. Other libraries have constants for bytes in place of both. From Bernsen,
    *Dynamic thresholding of grey-level images* (1986).

    Examples
    --------
    >>> gs.segment(np.array([[2, 3, 2, 90, 100, 95, 3, 4]]), "bernsen", window=3).labels
    array([[0, 0, 0, 1, 1, 1, 0, 0]], dtype=uint8)
    """
    histogram = plane.histogram()
    splits = list(otsu(histogram).splits)
    dark_mean, bright_mean = class_means(histogram, splits)[1].tolist()
    if contrast is None:
        contrast = 0.75 * (bright_mean - dark_mean) * histogram.bins.width
    windows = Windows.of(plane, window)
    rule = (contrast / windows.bins.width, (dark_mean + bright_mean) / 2, foreground == "dark")
    labels = plane.map(partial(_by_midrange, windows, rule), reach=windows.reach, dtype=np.uint8)
    return Outcome(labels, params={"contrast": contrast})


def _by_midrange(windows: Windows, rule: tuple[float, float, bool], block: Plane) -> Array:
    bins = windows.bins
    levels = filters.Floats(block, bins.origin, 1 / bins.width, limits=(0, bins.size))
    extremes = filters.minimum(levels, windows.reach), filters.maximum(levels, windows.reach)
    out = np.empty(block.shape, np.uint8)
    _core.bernsen(block, bins, rule, extremes, out)
    return out


def _black_and_white(
    bins: Bins, limits: Sequence[float] | None
) -> tuple[Sequence[float], float, float]:
    """Return both as grey values, and then each as a level."""
    if limits is None:
        span = bins.size - 1 if bins.exact else bins.size * bins.width
        limits = (min(0, bins.origin), min(bins.origin + span, sys.float_info.max))
    if len(limits) != 2 or limits[0] >= limits[1]:
        raise SettingError(f"limits must be black and then a greater white, not {limits}")
    black, white = ((limit - bins.origin) / bins.width for limit in limits)
    return limits, black, white
