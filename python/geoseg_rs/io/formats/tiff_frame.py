"""The TIFF that a camera writes by the thousand: one plain grey frame, decoded by libtiff.

tifffile's reading of every tag takes longer than segmenting such a file. So a glance at the tags
picks out the files in which nothing needs interpreting, and all others are left to tifffile.
"""

import re
import struct

import imagecodecs

from geoseg_rs.io.formats.calibration import from_resolution
from geoseg_rs.io.request import Request
from geoseg_rs.io.stored import Stored

_MAX_FILE_BYTES = 2**25
_WIDTH, _HEIGHT, _BITS, _PHOTOMETRIC, _DESCRIPTION = 256, 257, 258, 262, 270
_X_RESOLUTION, _Y_RESOLUTION, _UNIT, _METAMORPH_PLANES = 282, 283, 296, 33629
# Tags that are plain at one value: subfile type, compression, photometric interpretation, fill
# order, orientation, samples, planar configuration, predictor and sample format.
_PLAIN_VALUES = {254: 0, 259: 1, 262: 1, 266: 1, 274: 1, 277: 1, 284: 1, 317: 1, 339: 1}
# Size, strips, resolution, names and dates, and MetaMorph's notes.
_PLAIN_TAGS = {*_PLAIN_VALUES, 256, 257, 258, 273, 278, 279, 280, 281, 282, 283, 296}
_PLAIN_TAGS |= {269, 270, 271, 272, 285, 297, 305, 306, 315, 316, 33628, 33629, 33630, 33631}
_DIALECT = re.compile(rb'ImageJ=|SCIFIO=|Aperio|OME>|^shape=|^\{(?!"shape": \[\d+, \d+\]\})')


def decode(request: Request) -> Stored | None:
    """Return the frame, or None if the file is anything else."""
    if request.lazy is True or request.series or request.path.stat().st_size > _MAX_FILE_BYTES:
        return None
    try:
        return _plain_frame(request)
    except (struct.error, LookupError, imagecodecs.TiffError):
        return None


def _plain_frame(request: Request) -> Stored | None:
    data = request.path.read_bytes()
    order = "<" if data[:2] == b"II" else ">"
    version, start = struct.unpack_from(f"{order}HI", data, 2)
    (count,) = struct.unpack_from(f"{order}H", data, start)
    end = start + 2 + 12 * count
    if version != 42 or data[end : end + 4] != bytes(4):
        return None
    values, counts = {}, {}
    for tag, kind, counts[tag], raw in struct.iter_unpack(f"{order}HHI4s", data[start + 2 : end]):
        (values[tag],) = struct.unpack_from(order + ("H" if kind == 3 else "I"), raw)
    text = values.get(_DESCRIPTION, 0)
    if not (
        values.keys() <= _PLAIN_TAGS
        and all(values.get(tag, plain) == plain for tag, plain in _PLAIN_VALUES.items())
        and values[_BITS] in (8, 16)
        and _PHOTOMETRIC in values
        and counts.get(_METAMORPH_PLANES, 1) == 1
        and not _DIALECT.search(data[text : text + counts.get(_DESCRIPTION, 0)])
        and values[_HEIGHT] * values[_WIDTH] * values[_BITS] // 8 < len(data)
    ):
        return None
    request.admit((values[_HEIGHT], values[_WIDTH]), values[_BITS] // 8)
    y, x = (
        struct.unpack_from(f"{order}II", data, values[tag]) if tag in values else (0, 1)
        for tag in (_Y_RESOLUTION, _X_RESOLUTION)
    )
    spacing, unit = from_resolution(y, x, values.get(_UNIT, 2))
    samples = imagecodecs.tiff_decode(data).reshape(values[_HEIGHT], values[_WIDTH])
    return Stored(samples, "YX", spacing=spacing, unit=unit)
