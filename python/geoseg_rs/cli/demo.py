"""``geoseg-rs demo``."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import geoseg_rs as gs
from geoseg_rs.cli import options
from geoseg_rs.cli.compare import print_comparison
from geoseg_rs.cli.output import printable
from geoseg_rs.io.atomic import check_free

_MARK = Path(".geoseg", "demo")
"""Shows that the files beside it are the demo's own, which it may replace."""


def demo(
    out: Annotated[Path, Option("-o", "--out", help="The folder to write.", metavar="DIR")] = Path(
        "geoseg-demo"
    ),
    overwrite: options.Overwrite = False,
) -> None:
    """Draw a scene with known truth, segment and score it, and compare the methods on it."""
    image, truth = gs.sample_scene()
    result = gs.segment(image)
    files: dict[Path, Any] = {
        out / "image.png": image,
        out / "truth.png": truth,
        out / "result.png": result,
    }
    overwrite = overwrite or (out / _MARK).exists()
    for path in files:
        check_free(path, overwrite=overwrite)
    # The folder is made first, so that it does not pass for one that holds only outputs.
    out.mkdir(parents=True, exist_ok=True)
    comparison = gs.compare({"image.png": image}, truth=[truth])
    page = comparison.save(out, overwrite=overwrite)
    for path, data in files.items():
        gs.write(path, data, overwrite=overwrite)
    (out / _MARK).parent.mkdir(exist_ok=True)
    (out / _MARK).touch()

    dice = gs.metrics.dice(result, truth)
    print(printable(f"Drew {out / 'image.png'}, whose objects are in {out / 'truth.png'}."))
    print(printable(f"Segmented it with {result.method}: {out / 'result.png'}, Dice {dice:.3f}."))
    print()
    print_comparison(comparison)
    print()
    print(printable(f"Open {page} to see the methods side by side."))
