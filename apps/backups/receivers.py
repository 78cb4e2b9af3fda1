from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from apps.backups.jobs import clear_up
from apps.jobs.kinds import Stores, names_of_kinds_storing
from apps.jobs.models import Job
from apps.jobs.runner import SILENT_AFTER
from apps.jobs.signals import job_interrupted


@receiver(job_interrupted)
def request_clearing_up(job: Job, **details: Any) -> None:
    storing = names_of_kinds_storing(Stores.FILES, Stores.AUDIO)
    if job.kind in storing and job.started_at and job.heartbeat_at:
        # It may have ended long ago, as in a restored backup. What came later is not its own.
        until = min(timezone.now(), job.heartbeat_at + SILENT_AFTER)
        clear_up.enqueue(since=job.started_at.isoformat(), until=until.isoformat())
