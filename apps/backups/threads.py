"""Working on many files at once, which hides a bucket's delay and uses every core to hash."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from apps.core.batches import batches
from apps.jobs.progress import Progress

T = TypeVar("T")

THREADS = 8
QUEUED_AT_ONCE = 512


def in_threads(
    work: Callable[[str], T], names: Collection[str], progress: Progress, stage: str
) -> Iterator[tuple[str, T]]:
    """Yield each name with its result, in order."""
    progress.begin(stage, len(names))
    pool = ThreadPoolExecutor(THREADS)
    try:
        for part in batches(sorted(names), QUEUED_AT_ONCE):
            for name, result in zip(part, pool.map(work, part), strict=True):
                yield name, result
                progress.advance()
    finally:
        pool.shutdown(cancel_futures=True)
