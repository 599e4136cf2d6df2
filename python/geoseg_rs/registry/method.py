"""The two kinds of method: one decides from a summary, the other works on the image."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, TypeAlias, overload

from geoseg_rs.arrays import Array
from geoseg_rs.errors import SettingError
from geoseg_rs.registry.settings import REQUIRED, settings_of
from geoseg_rs.selection.plane import Plane
from geoseg_rs.summaries.levels import Histogram
from geoseg_rs.summaries.source import Source

Foreground: TypeAlias = Literal["bright", "dark"]
Function: TypeAlias = Callable[..., Any]

_RESERVED = {"image", "method", "mask", "crop", "channel", "axes", "shared", "threads"}


@dataclass(slots=True)
class Decision:
    """What a global method returns when one level is not all that it has to say.

    Attributes
    ----------
    splits : sequence of int
        For each threshold, the last level of the darker class: an index into ``counts``.
    details : dict
        What the method found. ``"objective"`` is its curve, with one value for each split.
    params : dict
        Settings that the method resolved, such as a count in place of ``"auto"``.
    memberships : ndarray of shape (levels, classes), optional
        They become ``details["memberships"]``, with one image for each label.

    Examples
    --------
    >>> @gs.global_method
    ... def above_mode(histogram):
    ...     mode = histogram.counts.argmax()
    ...     return gs.Decision([mode], {"mode": histogram.values[mode]})
    >>> gs.threshold(np.array([[3, 5, 5, 9]]), above_mode)
    5
    """

    splits: Sequence[int]
    details: dict[str, Any] = field(default_factory=dict)
    params: dict[str, Any] = field(default_factory=dict)
    memberships: Array | None = None


@dataclass(slots=True)
class Outcome:
    """What an image method returns when the labels are not all that it has to say.

    Attributes
    ----------
    labels : ndarray or Plane
        Bool or unsigned integers, in the plane's shape.
    details : dict
        What the method found. ``"memberships"`` has one image for each class, from dark to bright.
    params : dict
        Settings that the method resolved, and ``"foreground"`` if it worked that out.
    thresholds : sequence of float
        Global thresholds on the image's own values, if there are any.

    Examples
    --------
    >>> @gs.image_method
    ... def brightest(plane):
    ...     peak = plane.extent().high
    ...     return gs.Outcome(plane.pixels == peak, {"peak": peak})
    >>> gs.segment(np.array([[3, 5, 9]]), brightest).details["peak"]
    9
    """

    labels: Array | Plane
    details: dict[str, Any] = field(default_factory=dict)
    params: dict[str, Any] = field(default_factory=dict)
    thresholds: Sequence[float] = ()


class Method:
    """A function with its settings. Calling the method calls the function."""

    def __init__(self, function: Function, foreground: Foreground | None) -> None:
        self.function, self.foreground = function, foreground
        self.name: str = function.__name__
        self.__doc__ = inspect.getdoc(function) or ""
        self.__module__, self.__wrapped__ = function.__module__, function
        self.description = " ".join(self.__doc__.split("\n\n")[0].split())
        self.settings = settings_of(function)
        self.sets_polarity = self.settings.pop("foreground", None) is not None
        if taken := _RESERVED & self.settings.keys():
            raise TypeError(f"{self.name} cannot have a setting named {', '.join(sorted(taken))}")
        self._defaults = {name: setting.default for name, setting in self.settings.items()}
        self.required = [name for name, value in self._defaults.items() if value is REQUIRED]

    def __call__(self, *arguments: Any, **settings: Any) -> Any:
        """Call the function, with no checks."""
        return self.function(*arguments, **settings)

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return every setting: those given, checked, and the defaults of the rest."""
        settings = self._defaults.copy()
        for name, value in given.items():
            self._require_known(name)
            settings[name] = self.settings[name].check(value)
        for name in self.required:
            if name not in given:
                raise SettingError(f"{self.name} needs {name}: {self.settings[name].accepts}")
        return settings

    def parse(self, name: str, text: str) -> Any:
        """Return the value of a setting that is given as text."""
        self._require_known(name)
        return self.settings[name].parse(text)

    def _require_known(self, name: str) -> None:
        if name not in self.settings:
            known = (
                f"its settings are {', '.join(self.settings)}" if self.settings else "it has none"
            )
            raise SettingError(f"{self.name} has no setting {name!r}; {known}")


class GlobalMethod(Method):
    """A method that picks thresholds from a summary; see `global_method`."""

    def __init__(
        self,
        function: Function,
        summary: Callable[..., Histogram] | None,
        foreground: Foreground,
        splits_two_levels: bool,
        on_vectors: Function | None,
    ) -> None:
        super().__init__(function, foreground)
        self.on_vectors = on_vectors and ImageMethod(
            on_vectors, foreground, partitions=False, whole_image=True
        )
        self.summary, self.splits_two_levels = summary, splits_two_levels
        named = inspect.signature(summary).parameters if summary else ()
        self.summary_settings = [name for name in self.settings if name in named]


class ImageMethod(Method):
    """A method that labels the pixels itself; see `image_method`."""

    def __init__(
        self, function: Function, foreground: Foreground | None, partitions: bool, whole_image: bool
    ) -> None:
        super().__init__(function, foreground)
        self.partitions, self.whole_image = partitions, whole_image


@overload
def global_method(function: Function, /) -> GlobalMethod: ...
@overload
def global_method(
    *,
    summary: Callable[..., Histogram] | None = ...,
    foreground: Foreground = ...,
    splits_two_levels: bool = ...,
    on_vectors: Function | None = ...,
) -> Callable[[Function], GlobalMethod]: ...
def global_method(
    function: Function | None = None,
    /,
    *,
    summary: Callable[..., Histogram] | None = Source.histogram,
    foreground: Foreground = "bright",
    splits_two_levels: bool = False,
    on_vectors: Function | None = None,
) -> Any:
    """Make a method of ``function(summary, *, settings...)``, which picks a threshold.

    The function returns the last level of the dark class, or a `Decision`. It is called only when
    three or more levels are occupied. Masks, dtypes, volumes and Dask need no code of its own.

    Parameters
    ----------
    function : callable
        Its docstring describes the method, and its keyword-only parameters are the settings.
    summary : callable or None, optional
        ``summary(source, settings that it names...)`` makes a `Histogram`, by default the plain
        one. With None, the function takes no summary and returns thresholds as pixel values.
    foreground : {"bright", "dark"}, optional
        The default polarity.
    splits_two_levels : bool, optional
        Call the function for two occupied levels too.
    on_vectors : callable, optional
        A function as for `image_method`, which takes over when the setting ``vector`` is true.

    Returns
    -------
    GlobalMethod
        Name it in a ``geoseg_rs.methods`` entry point, or pass it in place of a name.

    Examples
    --------
    >>> @gs.global_method
    ... def midrange(histogram):
    ...     '''Halfway between the darkest and the brightest level.'''
    ...     return (len(histogram.counts) - 1) // 2
    >>> gs.threshold(np.array([[10, 12, 30]]), midrange)
    20
    """
    make = partial(
        GlobalMethod,
        summary=summary,
        foreground=foreground,
        splits_two_levels=splits_two_levels,
        on_vectors=on_vectors,
    )
    return make(function) if function else make


@overload
def image_method(function: Function, /) -> ImageMethod: ...
@overload
def image_method(
    *, foreground: Foreground | None = ..., partitions: bool = ..., whole_image: bool = ...
) -> Callable[[Function], ImageMethod]: ...
def image_method(
    function: Function | None = None,
    /,
    *,
    foreground: Foreground | None = "bright",
    partitions: bool = False,
    whole_image: bool = False,
) -> Any:
    """Make a method of ``function(plane, *, settings...)``, which labels a `Plane`.

    The function returns classes from dark to bright, or an `Outcome`. They are reversed for a dark
    foreground, unless the function has a ``foreground`` parameter and so sees to that itself.
    Excluded pixels are set to 0 afterwards. A plane of one grey level never reaches the function.

    Parameters
    ----------
    function : callable
        Its docstring describes the method, and its keyword-only parameters are the settings.
    foreground : {"bright", "dark", None}, optional
        The default polarity. None means that the function works it out.
    partitions : bool, optional
        The labels are regions 1 to n, and not classes.
    whole_image : bool, optional
        The function reads ``plane.pixels``, so refuse an image in chunks before reading any.

    Returns
    -------
    ImageMethod
        Name it in a ``geoseg_rs.methods`` entry point, or pass it in place of a name.

    Examples
    --------
    >>> @gs.image_method
    ... def odd(plane):
    ...     '''Pixels of odd value.'''
    ...     return plane.pixels % 2 == 1
    >>> gs.segment(np.array([[1, 2, 3]]), odd).labels
    array([[1, 0, 1]], dtype=uint8)
    """
    make = partial(
        ImageMethod, foreground=foreground, partitions=partitions, whole_image=whole_image
    )
    return make(function) if function else make
