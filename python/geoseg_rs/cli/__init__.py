"""The ``geoseg-rs`` command: a module for each subcommand, and what they share."""

import gc
import io
import os
import sys


def main() -> None:
    """Run the command with the arguments of this process."""
    # Nothing here multiplies large matrices, and starting those threads is much of a short run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage, so look for it seldom, and not on the way out.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    from geoseg_rs.cli.app import run

    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)
