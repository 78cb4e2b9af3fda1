"""Errands as jobs.

All of them are one kind of job. Only one job of a kind runs at a time, in any process, so the
services never get two of our queries at once.
"""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.catalog.models import Place
from apps.curation.live.errors import PausedError
from apps.curation.live.models import Errand
from apps.jobs.errors import ExpectedError
from apps.jobs.kinds import job
from apps.jobs.models import Job, Queue
from apps.jobs.progress import Progress

MAX_POSTPONEMENTS = 20
KEPT_FOR = timedelta(days=30)


@transaction.atomic
def ask(kind: Errand.Kind, place: Place | None = None, **arguments: Any) -> Errand:
    """Start an errand, unless the same one is under way."""
    Errand.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    errand = Errand.objects.filter(kind=kind, place=place, arguments=arguments).first()
    if not (errand and (current := job_of(errand)) and not current.is_finished):
        errand = Errand.objects.create(kind=kind, place=place, arguments=arguments)
        _enqueue(errand)
    return errand


def job_of(errand: Errand) -> Job | None:
    """Return its latest job, unless that succeeded long ago and is forgotten."""
    return Job.objects.filter(kind=run_errand.path, arguments={"errand_id": errand.pk}).first()


@job("Ask a live source", Queue.IMPORTS)
def run_errand(progress: Progress, errand_id: int) -> None:
    """When a service asks for a pause, the worker is freed and a later job takes the errand up."""
    from apps.curation.live.errands import carry_out

    row = Errand.objects.filter(pk=errand_id)
    if (errand := row.first()) is None:
        raise ExpectedError("This request is too old, or its place was deleted.")
    row.update(replies={}, postponements=0)  # Only a pause keeps them: a rerun starts afresh.
    try:
        carry_out(errand, progress)
    except PausedError as pause:
        if errand.postponements >= MAX_POSTPONEMENTS:
            raise ExpectedError(f"{pause} It has done so too often: try again later.") from pause
        with transaction.atomic():
            row.update(replies=errand.replies, postponements=errand.postponements + 1)
            _enqueue(errand, delay_s=(pause.until - timezone.now()).total_seconds())
        progress.count("postponed")
        progress.note(f"{pause} A later job carries on from here.")
    finally:
        if errand.results is not None:
            row.update(results=errand.results)


def _enqueue(errand: Errand, delay_s: float = 0) -> None:
    queued = run_errand.enqueue(errand_id=errand.pk, delay_s=delay_s)
    Job.objects.filter(pk=queued.pk).update(title=str(errand))
