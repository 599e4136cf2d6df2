"""The methods of a comparison, each with its settings and its name."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from geoseg_rs.errors import SettingError
from geoseg_rs.registry.discovery import all_methods, find_method
from geoseg_rs.registry.method import Method

MethodSpec: TypeAlias = str | Method | tuple[str | Method, Mapping[str, Any]]

THESIS = {
    "otsu": "Otsu",
    "kmeans": "k-means",
    "fcm": "FCM",
    "geostat:lags=1": "geostat, 1 lag",
    "geostat:lags=3": "geostat, 3 lags",
}
"""The methods of Kerwin's figures, with their captions."""
FURTHER = ("hybrid", "auto", "li", "triangle", "yen", "sauvola", "vessels", "spots")


class Entry(NamedTuple):
    """One column of a comparison. A registered method stays a name, to travel to workers."""

    method: str | Method
    settings: dict[str, Any]

    @property
    def name(self) -> str:
        """The method's name."""
        return self.method if isinstance(self.method, str) else self.method.name

    @property
    def options(self) -> list[str]:
        """The settings as the command takes them."""
        return [f"{key}={_as_text(value)}" for key, value in self.settings.items()]

    @property
    def label(self) -> str:
        """The name and the settings, such as ``geostat:lags=1``."""
        return ":".join([self.name, *self.options])


def unchecked(methods: str | Iterable[MethodSpec] | None) -> list[Entry]:
    """Return the entries that a list names. ``"thesis"`` and ``"all"`` stand for several."""
    specs = ["thesis", *FURTHER] if methods is None else methods
    listed = [specs] if isinstance(specs, str | Method) else specs
    entries = [_entry(one) for spec in listed for one in _expanded(spec)]
    if not entries:
        raise SettingError("methods is empty; name at least one from geoseg_rs.methods()")
    return entries


def checked(entries: Iterable[Entry]) -> list[Entry]:
    """Check the settings, and drop entries that repeat one before."""
    kept: dict[str, Entry] = {}
    for entry in entries:
        find_method(entry.method).resolve(entry.settings)
        first = kept.setdefault(entry.label, entry)
        same = all(value is first.settings[key] for key, value in _arrays(entry))
        if first.method != entry.method or not same:
            raise SettingError(f"two methods are both called {entry.label}; compare them apart")
    return list(kept.values())


def _expanded(spec: MethodSpec) -> Iterable[MethodSpec]:
    if spec == "all":
        return [name for name, method in all_methods().items() if not method.required]
    return THESIS if spec == "thesis" else [spec]


def _entry(spec: MethodSpec) -> Entry:
    if isinstance(spec, tuple | list) and len(spec) == 2 and isinstance(spec[1], Mapping):
        return Entry(spec[0], dict(spec[1]))
    if not isinstance(spec, str):
        return Entry(find_method(spec), {})
    name, *pairs = spec.split(":")
    if not all("=" in pair for pair in pairs):
        raise SettingError(f"settings follow a method as in geostat:lags=1, not {spec!r}")
    texts = dict(pair.split("=", 1) for pair in pairs)
    return Entry(name, {key: find_method(name).parse(key, text) for key, text in texts.items()})


def _arrays(entry: Entry) -> list[tuple[str, Any]]:
    return [item for item in entry.settings.items() if getattr(item[1], "ndim", 0) > 1]


def _as_text(value: Any) -> str:
    if getattr(value, "ndim", 0) > 1:
        return "image"
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return ",".join(map(str, value)) + "," * (len(value) == 1)
    return str(value)
