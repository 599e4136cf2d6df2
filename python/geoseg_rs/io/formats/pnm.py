"""PBM, PGM and PPM, through netpbmfile: Pillow rescales their values and cuts colour to 8 bits."""

from netpbmfile import NetpbmFile

from geoseg_rs.io.request import Request
from geoseg_rs.io.stored import Stored


def decode(request: Request) -> list[Stored]:
    """Return the picture."""
    with NetpbmFile(request.path) as file:
        request.admit(file.shape, file.dtype.itemsize)
        samples = file.asarray().astype(file.dtype.newbyteorder("="), copy=False)
        if samples.dtype == bool:
            # In PBM one is black, in masks too.
            samples = ~samples
        return [Stored(samples, file.axes, "rgb" if file.depth == 3 else "grey")]
