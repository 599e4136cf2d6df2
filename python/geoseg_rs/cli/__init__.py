"""The ``geoseg-rs`` command: a module for each subcommand, and what they share."""

import os
import sys


def main() -> None:
    """Run the command with the arguments of this process."""
    # Nothing here multiplies large matrices, and starting those threads is much of a short run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from geoseg_rs.cli.app import run

    sys.exit(run(sys.argv[1:]))
