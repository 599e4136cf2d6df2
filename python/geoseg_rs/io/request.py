"""What a caller asks of a decoder, and the sizes that are refused before decoding."""

import math
import os
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

MAX_BYTES = 500 * 10**9
"""The limit on decoded size. A whole slide at 40x is 10 to 100 GB."""

LAZY_BYTES = 500 * 10**6
"""With ``lazy="auto"``, a larger image is read in chunks where the format allows."""

# Deflate packs at most 1,032 bytes into one, and each may be 8 pixels.
_MAX_EXPANSION = 10_000
_HARMLESS_BYTES = 250 * 10**6


@dataclass(frozen=True)
class Request:
    """One call of `read`."""

    path: Path
    labels: bool
    series: int | None
    lazy: bool | Literal["auto"]
    max_bytes: int | None

    def admit(self, shape: tuple[int, ...], itemsize: int, *, chunked: bool = False) -> bool:
        """Refuse a declared size that is too large, and say whether to read it lazily."""
        size = math.prod(shape) * itemsize
        wanted = size > LAZY_BYTES and find_spec("dask") if self.lazy == "auto" else self.lazy
        lazy = chunked and bool(wanted)
        limit = MAX_BYTES if self.max_bytes is None else self.max_bytes
        if size == 0:
            raise ValueError(f"it declares the empty shape {shape}")
        if size > limit:
            reason = f"over the limit of {_amount(limit)}"
        elif self.max_bytes is not None:
            return lazy
        elif self.path.is_file() and size > max(_HARMLESS_BYTES, _MAX_EXPANSION * self._file_size):
            reason = f"too large to believe of a file of {_amount(self._file_size)}"
        elif not lazy and size > _memory() / 2:
            reason = "too large for this computer's memory"
            reason += (
                " unless read in blocks, with geoseg-rs[dask] and lazy=True" if chunked else ""
            )
        else:
            return lazy
        raise ValueError(
            f"its shape {shape} decodes to {_amount(size)}, which is {reason}; "
            "set a limit above that with max_bytes= (--max-size) to read it"
        )

    @property
    def _file_size(self) -> int:
        return self.path.stat().st_size


def _memory() -> float:
    if sys.platform == "win32":
        # Windows does not promise memory that it lacks, so there an allocation fails at once.
        return math.inf
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _amount(size: int) -> str:
    power = min((len(str(size)) - 1) // 3, 4)
    return f"{size / 1000**power:,.4g} {('bytes', 'kB', 'MB', 'GB', 'TB')[power]}"
