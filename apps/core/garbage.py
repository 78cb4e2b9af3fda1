"""Sparing a batch of work the search for reference cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """For a few seconds' work that makes very many objects. It serves as a decorator too.

    Python would go through them again and again, though nearly all are freed as the work ends.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
