"""The options that several commands share, and the parsing of their text."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from geoseg_rs.batch.recipe import Loading, Size
from geoseg_rs.cli.output import Format
from geoseg_rs.errors import SettingError
from geoseg_rs.registry.discovery import all_methods
from geoseg_rs.registry.method import Method

SELECT, BEFORE, RUNNING = "Which pixels", "Before the method", "Running"


def complete_method(incomplete: str) -> list[str]:
    """Return the names of methods for the shell to offer."""
    return [name for name in all_methods() if name.startswith(incomplete)]


def _option(help: str, metavar: str | None, panel: str | None, *names: str) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel=panel, show_default=False)


Inputs = Annotated[
    list[Path], Argument(help="Images, folders or patterns.", metavar="IN...", readable=False)
]
Settings = Annotated[
    list[str] | None,
    _option("A setting of the method; see `methods NAME`.", "KEY=VALUE", None, "-p", "--param"),
]
Polarity = Annotated[
    Literal["bright", "dark"] | None,
    _option("Which side the objects are on. The default is the method's.", None, None),
]
OutputFormat = Annotated[Format, Option(help="How to print the rows.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace existing outputs.")]

Mask = Annotated[
    str | None,
    _option("Only where a file is not 0. A folder is matched by name.", "PATH|fundus", SELECT),
]
Crop = Annotated[str | None, _option("Only this box; Z0:Z1 may come first.", "Y0:Y1,X0:X1", SELECT)]
Channel = Annotated[str | None, _option("One channel: 0, 1, ... or red, green, blue.", "C", SELECT)]
Axes = Annotated[str | None, _option("Letters of TCZYXS in place of the file's.", "ZYX", SELECT)]
Series = Annotated[int | None, _option("Which image of a file with several, from 0.", "N", SELECT)]
Shared = Annotated[
    Literal["planes", "files"] | None,
    _option("One threshold for all planes of a file, or for all files.", None, None),
]

HotPixels = Annotated[bool, _option("Replace isolated outliers.", None, BEFORE, "--hot-pixels")]
Denoise = Annotated[str | None, _option("Smooth by this many pixels.", "SIGMA|auto", BEFORE)]
Flatten = Annotated[str | None, _option("Remove an uneven background.", "RADIUS|auto", BEFORE)]

Threads = Annotated[
    int | None,
    Option(help="Use at most this many cores.", metavar="N", min=1, rich_help_panel=RUNNING),
]
Lazy = Annotated[
    bool | None,
    _option(
        "Work in blocks or not. The default is blocks above 500 MB.",
        None,
        RUNNING,
        "--lazy/--in-memory",
    ),
]
MaxSize = Annotated[str | None, _option("The limit on decoded size, such as 5TB.", "SIZE", RUNNING)]
Scheduler = Annotated[str | None, _option("Work on this Dask cluster.", "ADDRESS", RUNNING)]


def parse_settings(
    methods: Sequence[Method], pairs: Sequence[str] | None
) -> tuple[list[dict[str, Any]], dict[str, Path]]:
    """Give each method the settings that it has, and set apart those that name files."""
    settings: list[dict[str, Any]] = [{} for _ in methods]
    files: dict[str, Path] = {}
    for pair in pairs or ():
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise SettingError(f"-p takes KEY=VALUE, such as lags=3, not {pair!r}")
        takers = [i for i, method in enumerate(methods) if name in method.settings]
        if not takers and len(methods) > 1:
            raise SettingError(f"none of these methods has a setting {name!r}")
        for index in takers or [0]:
            try:
                settings[index][name] = methods[index].parse(name, text)
            except SettingError:
                if not (takers and methods[index].settings[name].takes_array):
                    raise
                files[name] = Path(text)
    return settings, files


def parse_crop(text: str | None) -> tuple[tuple[int | None, int | None], ...] | None:
    """Turn ``Y0:Y1,X0:X1`` into pairs; an end may be left out, or negative, as in Python."""
    if text is None:
        return None
    parts = [re.fullmatch(r"\s*(-?\d+)?\s*:\s*(-?\d+)?\s*", part) for part in text.split(",")]
    ends = [(part[1], part[2]) for part in parts if part]
    if len(ends) != len(parts) or len(parts) not in (2, 3):
        raise SettingError(f"--crop takes Y0:Y1,X0:X1 or Z0:Z1,Y0:Y1,X0:X1, not {text!r}")
    return tuple((int(a) if a else None, int(b) if b else None) for a, b in ends)


def parse_channel(text: str | None) -> int | str | None:
    """Turn a channel into its number, or keep the name of a colour."""
    if text is None or text.lower() in ("red", "green", "blue"):
        return text and text.lower()
    if not text.isdecimal():
        raise SettingError(f"--channel takes a number from 0, or red, green or blue, not {text!r}")
    return int(text)


def parse_axes(text: str | None) -> str | None:
    """Check the letters of axes, as far as that can be done without an image."""
    letters = text and text.upper()
    if letters is None or (
        {"Y", "X"} <= set(letters) <= set("TCZYXS") and len(set(letters)) == len(letters)
    ):
        return letters
    raise SettingError(f"--axes takes distinct letters of TCZYXS, with Y and X, not {text!r}")


def parse_size(option: str, text: str | None) -> Size:
    """Turn the size of a step into a positive number of pixels, or keep ``auto``."""
    if text is None:
        return None
    if text == "auto":
        return "auto"
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return int(text) if text.isdecimal() else float(text)
    raise SettingError(f"{option} takes auto or a number of pixels above 0, not {text!r}")


def parse_bytes(text: str | None) -> int | None:
    """Turn ``5TB``, ``1.5 GB`` or a plain number into bytes."""
    if text is None:
        return None
    match = re.fullmatch(r"(\d+\.?\d*) ?([KMGTP]?)B?", text.upper())
    if not match:
        raise SettingError(f"--max-size takes a size such as 500MB or 5TB, not {text!r}")
    return int(float(match[1]) * 1000 ** " KMGTP".index(match[2] or " "))


def parse_loading(given: Mapping[str, Any]) -> tuple[Loading, dict[str, Path]]:
    """Turn a command's options, by name, into a `Loading` and the source of its masks, if any."""
    mask, lazy = given.get("mask"), given.get("lazy")
    loading = Loading(
        axes=parse_axes(given.get("axes")),
        series=given.get("series"),
        channel=parse_channel(given.get("channel")),
        crop=parse_crop(given.get("crop")),
        fundus=mask == "fundus",
        hot_pixels=bool(given.get("hot_pixels")),
        denoise=parse_size("--denoise", given.get("denoise")),
        flatten=parse_size("--flatten", given.get("flatten")),
        foreground=given.get("foreground"),
        lazy="auto" if lazy is None else lazy,
        max_bytes=parse_bytes(given.get("max_size")),
    )
    return loading, {} if mask is None or loading.fundus else {"mask": Path(mask)}
