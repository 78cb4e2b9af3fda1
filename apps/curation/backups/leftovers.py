"""Clearing away the files that an interrupted job had stored, but given no row yet.

Only files from the time of that run are touched. Other orphans may be all that is left of a
database that was lost or mixed up, so an operator decides on them.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from apps.catalog.storage import media, scratch
from apps.catalog.storage.base import StoredFile
from apps.catalog.storage.checksums import checksum_in
from apps.curation.backups import orphans
from apps.jobs.kinds import job
from apps.jobs.models import Job, Queue, Status
from apps.jobs.progress import Progress
from apps.jobs.running import SILENT_AFTER
from apps.jobs.signals import job_interrupted

STORING_JOBS = orphans.AUDIO_JOBS | {
    "apps.catalog.pictures.scale_pictures",
    "apps.game.jobs.restock_clips",
    "apps.tagging.autotag.jobs.autotag",
}
LONGEST_WAIT_S = 3600


@job("Clear up after an interrupted job", Queue.IMPORTS)
def clear_up(progress: Progress, since: str, until: str) -> None:
    scratch.clear_abandoned()
    ours = (file for file in media.walk() if checksum_in(file.name))
    suspects = orphans.unnamed(orphans.written_between(ours, since, until))
    deleted = orphans.delete(orphans.confirmed(suspects, but_for=clear_up.path))
    progress.count("files deleted", len(deleted))
    if len(deleted) < len(suspects):  # Other work may yet claim them.
        waited_s = (timezone.now() - datetime.fromisoformat(until)).total_seconds()
        clear_up.enqueue(delay_s=min(waited_s / 2, LONGEST_WAIT_S), since=since, until=until)


@receiver(job_interrupted)
def request_clearing_up(job: Job, **details: Any) -> None:
    if job.kind in STORING_JOBS and job.started_at and job.heartbeat_at:
        # It may have ended long ago, as in a restored backup. What came later is not its own.
        until = min(timezone.now(), job.heartbeat_at + SILENT_AFTER)
        clear_up.enqueue(since=job.started_at.isoformat(), until=until.isoformat())


def awaiting_clearing_up(files: Iterable[StoredFile]) -> set[StoredFile]:
    jobs = Job.objects.filter(kind=clear_up.path, status__in=[Status.QUEUED, Status.RUNNING])
    ours = [file for file in files if checksum_in(file.name)]
    return {file for job in jobs for file in orphans.written_between(ours, **job.arguments)}
