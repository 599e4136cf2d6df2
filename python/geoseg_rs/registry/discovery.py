"""Finds methods through the ``geoseg_rs.methods`` entry points."""

import copy
import warnings
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from geoseg_rs.errors import PluginWarning, SettingError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from geoseg_rs.registry.method import Method

GROUP = "geoseg_rs.methods"


def methods() -> dict[str, str]:
    """Return the name and description of every method, plugins included.

    A plugin that fails to load, or wants a name in use, gives a `PluginWarning` and is left out.

    Returns
    -------
    dict of str to str
        Sorted by name.

    Examples
    --------
    >>> "geostat" in gs.methods()
    True
    """
    return {name: method.description for name, method in all_methods().items()}


def all_methods() -> dict[str, "Method"]:
    """Load every method that can be loaded."""
    found = {}
    for name in sorted(_entry_points()):
        try:
            found[name] = _load(name)
        except SettingError as error:
            warnings.warn(str(error), PluginWarning, stacklevel=3)
    return found


def find_method(method: "str | Method") -> "Method":
    """Return the method of a name, loading no other. A method is returned as it is."""
    if isinstance(method, str):
        return _load(method)
    from geoseg_rs.registry.method import Method

    if isinstance(method, Method):
        return method
    raise SettingError(f"method must be a name from geoseg_rs.methods(), not {method!r}")


@cache
def _entry_points() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    chosen: dict[str, EntryPoint] = {}
    ours_first = sorted(
        entry_points(group=GROUP),
        key=lambda point: (not point.module.startswith(GROUP), point.value),
    )
    for point in ours_first:
        if chosen.setdefault(point.name, point).value != point.value:
            message = f"the plugin {point.value} is left out: the name {point.name!r} is in use"
            with suppress(
                PluginWarning
            ):  # Raised where warnings are errors; others must still load.
                warnings.warn(message, PluginWarning, stacklevel=2)
    return chosen


@cache
def _load(name: str) -> "Method":
    from geoseg_rs.registry.method import Method

    points = _entry_points()
    if name not in points:
        raise SettingError(f"there is no method {name!r}; choose from {', '.join(sorted(points))}")
    try:
        method = points[name].load()
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise SettingError(f"the plugin {name!r} failed to load: {cause}") from error
    if not isinstance(method, Method):
        raise SettingError(f"the plugin {name!r} was not made by global_method or image_method")
    named = copy.copy(method)
    named.name = name
    return named
