"""Writes docs/methods.md from the registry."""

import re
from pathlib import Path

from geoseg_rs.registry.discovery import all_methods
from geoseg_rs.registry.method import GlobalMethod, Method
from geoseg_rs.registry.settings import REQUIRED

PAGE = Path(__file__).parents[1] / "docs" / "methods.md"
INTRODUCTION = """# Methods

<!-- Written by tools/methods_page.py from the docstrings. -->

Pass a name to `gs.segment` or `-m`, and a setting as a keyword or with `-p KEY=VALUE`. The global
methods also serve `gs.threshold`. All keep the [same rules](reference.md#rules-for-every-method).
"""


def page() -> str:
    """Return the page for the built-in methods."""
    ours = [m for m in all_methods().values() if m.__module__.startswith("geoseg_rs.")]
    index = ["| Method | Kind | What it does |", "|---|---|---|"]
    for method in ours:
        kind = "global" if isinstance(method, GlobalMethod) else "image"
        index.append(_row(f"[`{method.name}`](#{method.name})", kind, method.description))
    text = "\n".join([INTRODUCTION, *index, "", *map(_section, ours)])
    return text.replace("``", "`").replace("~~~", "```")


def _section(method: Method) -> str:
    prose, *_, example = re.split(r"\nExamples\n-+\n", method.__doc__ or "")
    lines = [f"## {method.name}", "", prose.strip(), ""]
    if method.settings:
        lines += ["| Setting | Default | Takes | Meaning |", "|---|---|---|---|"]
        for name, setting in method.settings.items():
            default = "required" if setting.default is REQUIRED else f"`{setting.default!r}`"
            lines.append(_row(f"`{name}`", default, setting.accepts, setting.help))
        lines.append("")
    return "\n".join([*lines, "~~~pycon", example.strip(), "~~~", ""])


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
