"""A method's settings, declared once in its signature."""

import ast
import inspect
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np

from geoseg_rs.errors import SettingError

REQUIRED: Any = inspect.Parameter.empty
_NO_MATCH: Any = object()
_NAMES = {
    bool: "true or false",
    int: "an integer",
    float: "a number",
    str: "text",
    NoneType: "None",
}


@dataclass(frozen=True)
class Setting:
    """Describes a keyword-only parameter of a method, inside ``Annotated``.

    The parameter's type may be ``bool``, ``int``, ``float``, ``str``, ``None``, a ``Literal``, a
    ``Sequence`` of numbers, ``np.ndarray`` for a label image, or a union of these.

    Parameters
    ----------
    help : str
        One sentence for the user.
    minimum, maximum : float, optional
        Inclusive limits of a number.
    above : float, optional
        An exclusive lower limit.

    Examples
    --------
    >>> from typing import Annotated
    >>> @gs.global_method
    ... def offset(histogram, *, by: Annotated[int, gs.Setting("Levels to add.", minimum=0)] = 5):
    ...     return histogram.counts.argmax() + by
    >>> offset.settings["by"].accepts
    'an integer of at least 0'
    """

    help: str = ""
    minimum: float = -math.inf
    maximum: float = math.inf
    above: float = -math.inf
    name: str = ""
    kinds: tuple[Any, ...] = ()
    default: Any = REQUIRED

    @property
    def takes_array(self) -> bool:
        """Whether the value may be a label image."""
        return any(map(_is_array, self.kinds))

    @property
    def accepts(self) -> str:
        """The accepted values, in words."""
        return " or ".join(self._in_words(kind) for kind in self.kinds)

    def check(self, value: Any) -> Any:
        """Return a value in plain Python types, or raise `SettingError`."""
        for kind in self.kinds:
            if (checked := self._as_kind(kind, value)) is not _NO_MATCH:
                return checked
        raise SettingError(f"{self.name} must be {self.accepts}, not {value!r:.80}")

    def parse(self, text: str) -> Any:
        """Return the value that ``-p NAME=TEXT`` stands for."""
        words = {"true": True, "false": False, "yes": True, "no": False, "none": None}
        with suppress(SettingError):
            return self.check(text)
        try:
            value = words[text.lower()] if text.lower() in words else ast.literal_eval(text)
        except (ValueError, SyntaxError, TypeError):
            value = text
        return self.check(value)

    def _as_kind(self, kind: Any, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if get_origin(kind) is Literal:
            choices = get_args(kind)
            return value if isinstance(value, str | int) and value in choices else _NO_MATCH
        if get_origin(kind) is Sequence:
            if not isinstance(value, list | tuple | range) and np.ndim(value) != 1:
                return _NO_MATCH
            items = tuple(self._as_kind(get_args(kind)[0], item) for item in value)
            return items if items and _NO_MATCH not in items else _NO_MATCH
        if _is_array(kind):
            with suppress(ValueError):
                if (array := np.asarray(value)).ndim and array.dtype.kind in "buif":
                    return array
            return _NO_MATCH
        if kind in (int, float):
            wanted: type = Integral if kind is int else Real
            number = isinstance(value, wanted) and not isinstance(value, bool)
            fits = (
                number and self.minimum <= value <= self.maximum and self.above < value < math.inf
            )
            return value if fits else _NO_MATCH
        return value if kind is Any or isinstance(value, kind) else _NO_MATCH

    def _in_words(self, kind: Any) -> str:
        if get_origin(kind) is Literal:
            return " or ".join(map(repr, get_args(kind)))
        if get_origin(kind) is Sequence:
            return "a sequence of " + ("integers" if get_args(kind)[0] is int else "numbers")
        if _is_array(kind):
            return "a label image or a list of points"
        name = _NAMES.get(kind, getattr(kind, "__name__", "anything"))
        if kind not in (int, float):
            return name
        low, high = self.minimum > -math.inf, self.maximum < math.inf
        if low and high:
            return f"{name} from {self.minimum:g} to {self.maximum:g}"
        limits = [f"of at least {self.minimum:g}"] * low
        limits += [f"above {self.above:g}"] * (self.above > -math.inf)
        limits += [f"up to {self.maximum:g}"] * high
        return " ".join([name, *limits])


def _is_array(kind: Any) -> bool:
    return (get_origin(kind) or kind) is np.ndarray


def settings_of(function: Callable[..., Any]) -> dict[str, Setting]:
    """Read the settings from the keyword-only parameters of a function."""
    found = {}
    for name, parameter in inspect.signature(function, eval_str=True).parameters.items():
        if parameter.kind is not parameter.KEYWORD_ONLY:
            continue
        hint, default, declared = parameter.annotation, parameter.default, Setting()
        if get_origin(hint) is Annotated:
            hint, *extras = get_args(hint)
            declared = next((extra for extra in extras if isinstance(extra, Setting)), declared)
        if hint is REQUIRED:
            hint = Any if default is REQUIRED or default is None else type(default)
        kinds = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        found[name] = replace(declared, name=name, kinds=kinds, default=default)
    return found
