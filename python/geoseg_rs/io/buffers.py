"""Reuse of the decoders' buffers."""

import numpy as np

_KEPT_BYTES = 30 * 10**6


def keep_freed_buffers() -> None:
    """Have this process reuse what it frees, as faulting it in again is up to a third of a read.

    Once glibc has freed a large block, it no longer returns smaller ones to the system.
    """
    np.empty(_KEPT_BYTES, np.uint8)
