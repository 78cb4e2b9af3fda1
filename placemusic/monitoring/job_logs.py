"""Imported by workers alone. Names the job in whatever it logs, and logs how it ended."""

import logging
from contextlib import suppress
from typing import Any

from celery import Task
from celery.signals import task_postrun, task_prerun
from django.db import Error

from apps.jobs.models import Job
from apps.jobs.tasks import run_job
from placemusic.monitoring.logs import describe_work

logger = logging.getLogger(__name__)


@task_prerun.connect
def begin(args: list[int], **details: Any) -> None:
    describe_work.set(lambda: {"job_id": args[0]})


@task_postrun.connect
def end(task: Task, args: list[int], **details: Any) -> None:
    if task.name == run_job.name and logger.isEnabledFor(logging.INFO):
        with suppress(Job.DoesNotExist, Error):
            job = Job.objects.defer("notes", "errors").get(pk=args[0])
            if job.is_finished and job.duration is not None:
                duration_s = round(job.duration.total_seconds(), 3)
                facts = {"kind": job.kind, "status": job.status, "duration_s": duration_s}
                logger.info("%s %s in %.1f s", job.title, job.status, duration_s, extra=facts)
    describe_work.set(dict)
