"""Keeping a long-lived process no larger than its work. glibc, left alone, keeps what was freed."""

import ctypes
import gc
import platform
from typing import Any

M_ARENA_MAX = -8  # From glibc's malloc.h.

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """With a heap each, every thread that has read the catalogue would keep the room for it."""
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)


def give_back(retval: object, **details: Any) -> None:
    """Free a finished job's cycles, which can hold decoders and models, and return the room.

    A task that found no work returns False. Behind a long job, repeated messages pile up in their
    hundreds, and collecting after each would keep the next job waiting for minutes.
    """
    if retval is False:
        return
    gc.collect()
    if _glibc:
        _glibc.malloc_trim(0)
