"""Clearing away the files that an interrupted job had stored, but given no row yet.

Only files from the time of that run are touched. Other orphans may be all that is left of a
database that was lost or mixed up, so an operator decides on them.
"""

from collections.abc import Iterable
from datetime import datetime

from django.utils import timezone

from apps.backups import inventory
from apps.core.storage import media, scratch
from apps.core.storage.base import StoredFile
from apps.core.storage.integrity import checksum_in
from apps.jobs.kinds import job
from apps.jobs.models import Job, Queue, Status
from apps.jobs.progress import Progress

# Each look lists the whole storage, so the waits between them grow quickly.
SHORTEST_WAIT_S, GROWTH, LONGEST_WAIT_S = 10, 3, 3600


@job("clear_up", "Clear up after an interrupted job", Queue.IMPORTS)
def clear_up(progress: Progress, since: str, until: str) -> None:
    scratch.clear_abandoned()
    ours = (file for file in media.walk() if checksum_in(file.name))
    suspects = inventory.unnamed(inventory.written_between(ours, since, until))
    deleted = inventory.delete(inventory.confirmed(suspects, but_for=clear_up.name))
    progress.count("files deleted", len(deleted))
    if len(deleted) < len(suspects):  # Other work may yet claim them.
        waited_s = (timezone.now() - datetime.fromisoformat(until)).total_seconds()
        delay_s = min(max(GROWTH * waited_s, SHORTEST_WAIT_S), LONGEST_WAIT_S)
        clear_up.enqueue(delay_s=delay_s, since=since, until=until)


def awaiting_clearing_up(files: Iterable[StoredFile]) -> set[StoredFile]:
    jobs = Job.objects.filter(kind=clear_up.name, status__in=[Status.QUEUED, Status.RUNNING])
    ours = [file for file in files if checksum_in(file.name)]
    return {file for job in jobs for file in inventory.written_between(ours, **job.arguments)}
