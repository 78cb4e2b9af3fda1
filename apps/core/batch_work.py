"""What the interpreter and numpy should leave undone in a batch. Both serve as decorators too."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """For a few seconds' work that makes very many objects.

    Python would go through them again and again, though nearly all are freed as the work ends.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def on_one_core() -> Iterator[None]:
    """For work with small matrix products. It holds only if numpy is imported already.

    BLAS's other threads would spin between the products, for far longer than these take.
    """
    from threadpoolctl import threadpool_limits  # Here, to keep it out of start-up.

    with threadpool_limits(1):
        yield
