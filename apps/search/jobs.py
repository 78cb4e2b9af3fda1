"""Storing a large site's search index, so that no request builds it."""

from apps.core.models import ArrayFile
from apps.jobs.kinds import Stores, job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress
from apps.search.models import IndexPart


def request_index(part: IndexPart, delay_s: float) -> None:
    """Changes during the delay share one run. A site that has shrunk drops what it had stored."""
    if part.is_large() or ArrayFile.objects.filter(name=part).exists():
        store_index.enqueue(part=part.value, delay_s=delay_s)


@job("store_index", "Update the search index", Queue.RANKING, stores=Stores.FILES)
def store_index(progress: Progress, *, part: str) -> None:
    from apps.search.index import PARTS  # Here, to keep numpy out of start-up.

    progress.begin(f"Indexing {IndexPart(part).label}")
    PARTS[part].publish()
