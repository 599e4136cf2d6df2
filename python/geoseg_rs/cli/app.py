"""The Typer application, and how errors reach the user."""

import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from geoseg_rs import __version__
from geoseg_rs.batch.failure import Failure
from geoseg_rs.cli.output import say
from geoseg_rs.errors import SettingError

COMMANDS = ("segment", "threshold", "compare", "evaluate", "variogram", "methods", "demo")
"""Each is a function in the module of its name."""

_USAGE_ERRORS = (SettingError, FileNotFoundError, FileExistsError, IsADirectoryError)


def run(arguments: Sequence[str]) -> int:
    """Run the command and return its exit code: 1 for bad data, 2 for bad usage, 130 for Ctrl-C."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
        try:
            app = _app([name for name in COMMANDS if name in arguments[:1]] or COMMANDS)
            return app(arguments or ["--help"], prog_name="geoseg-rs", standalone_mode=False) or 0
        except typer.TyperException as error:
            say(f"error: {' '.join(error.format_message().split())}")
            return error.exit_code
        except KeyboardInterrupt:
            return 130
        except Exception as error:
            say(f"error: {Failure.of(error).message}")
            return 2 if isinstance(error, _USAGE_ERRORS) else 1


def _app(commands: Sequence[str]) -> typer.Typer:
    """Make the application with only the commands that are needed, as each takes time to import."""
    app = typer.Typer(
        context_settings={"help_option_names": ["-h", "--help"]},
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
    )
    app.callback()(_main)
    for name in commands:
        app.command(name)(getattr(import_module(f"geoseg_rs.cli.{name}"), name))
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"geoseg-rs {__version__}")
        raise typer.Exit


def _main(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    """Segment images without training a model. To see it work, run `geoseg-rs demo`."""
