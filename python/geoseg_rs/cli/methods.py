"""``geoseg-rs methods``."""

import re
import shutil
import textwrap
from collections.abc import Mapping
from typing import Annotated

from typer import Argument

from geoseg_rs.cli.options import complete_method
from geoseg_rs.registry.discovery import all_methods, find_method
from geoseg_rs.registry.method import GlobalMethod, Method
from geoseg_rs.registry.settings import REQUIRED


def methods(
    name: Annotated[
        str | None, Argument(help="The method to describe.", autocompletion=complete_method)
    ] = None,
) -> None:
    """List the methods, plugins included, or describe one and its settings."""
    if name is None:
        _list(all_methods())
    else:
        _describe(find_method(name))


def _list(known: Mapping[str, Method]) -> None:
    width = max(map(len, known)) + 4
    for is_global, title in [(True, "With one threshold for the image:"), (False, "\nOthers:")]:
        print(title)
        for name, method in known.items():
            if isinstance(method, GlobalMethod) == is_global:
                print(_wrapped(method.description, f"  {name}".ljust(width)))


def _describe(method: Method) -> None:
    # The numpydoc sections that follow the prose are for callers in Python.
    prose = re.split(r"\n\w[\w ]*\n-{3,}\n", method.__doc__ or "")[0]
    print(f"{method.name}\n\n{prose.replace('``', '').strip()}\n")
    print(f"Foreground: {method.foreground or 'worked out from the image'}")
    print("Settings, as -p KEY=VALUE:" if method.settings else "It has no settings.")
    for name, setting in method.settings.items():
        default = "required" if setting.default is REQUIRED else f"default {setting.default}"
        print(f"  {name} ({default})")
        print(_wrapped(f"{setting.help} Takes {setting.accepts}.".strip(), " " * 6))


def _wrapped(text: str, head: str) -> str:
    columns = max(shutil.get_terminal_size((100, 0)).columns, 60)
    lines = textwrap.wrap(text.replace("``", ""), columns - len(head))
    return head + f"\n{' ' * len(head)}".join(lines)
