"""Fetches as jobs.

All that send queries are one kind of job. Only one job of a kind runs at a time, in any process,
so the query services never get two of ours at once.
"""

import math
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from apps.catalog.models import Place
from apps.core.exceptions import ExpectedError
from apps.core.transactions import locked
from apps.jobs.kinds import JobKind, Stores, job
from apps.jobs.models import Job, Queue, Status
from apps.jobs.progress import Progress
from apps.sources.exceptions import OutOfTimeError, PausedError, ServiceError
from apps.sources.models import Answer, Fetch

MAX_POSTPONEMENTS = 20
TURN_S = 120  # For which the catalogue's fetch may keep imports waiting.
KEPT_FOR = timedelta(days=30)
RESUMES = "What came so far is kept: fetch again later, and it carries on from there."


@locked("fetches")
def ask(kind: Fetch.Kind, place: Place | None = None, **arguments: Any) -> Fetch:
    """Start a fetch, unless the same one is under way."""
    Fetch.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    fetch = Fetch.objects.filter(kind=kind, place=place, arguments=arguments).first()
    if not (fetch and (current := job_of(fetch)) and not current.is_finished):
        fetch = Fetch.objects.create(kind=kind, place=place, arguments=arguments)
        _enqueue(fetch)
    return fetch


def job_of(fetch: Fetch) -> Job | None:
    """Return its latest job, unless that succeeded long ago and is forgotten."""
    return Job.objects.filter(kind=run_fetch.name, arguments={"fetch_id": fetch.pk}).first()


@job("run_fetch", "Ask a live source", Queue.IMPORTS, stores=Stores.AUDIO)
def run_fetch(progress: Progress, fetch_id: int) -> None:
    """When a service asks for a pause, the worker is freed and a later job takes the fetch up."""
    from apps.sources.fetches import carry_out

    row = Fetch.objects.filter(pk=fetch_id)
    if (fetch := row.first()) is None:
        raise ExpectedError("This request is too old, or its place was deleted.")
    row.update(replies={}, postponements=0)  # Only a pause keeps them: a rerun starts afresh.
    try:
        carry_out(fetch, progress)
    except PausedError as pause:
        if fetch.postponements >= MAX_POSTPONEMENTS:
            raise ExpectedError(f"{pause} It has done so too often: try again later.") from pause
        with transaction.atomic():
            row.update(replies=fetch.replies, postponements=fetch.postponements + 1)
            _enqueue(fetch, delay_s=(pause.until - timezone.now()).total_seconds())
        progress.count("postponed")
        progress.note(f"{pause} A later job carries on from here.")
    else:
        if fetch.kind == Fetch.Kind.PLACE:
            with transaction.atomic():
                fetch.save(update_fields=["place", "results"])
                ask(Fetch.Kind.NEIGHBOURHOOD, fetch.place, service=fetch.arguments["service"])
    finally:
        if fetch.results is not None:
            row.update(results=fetch.results)


def _enqueue(fetch: Fetch, delay_s: float = 0) -> None:
    queued = run_fetch.enqueue(fetch_id=fetch.pk, delay_s=delay_s)
    Job.objects.filter(pk=queued.pk).update(title=str(fetch))


@locked("fetches")
def ask_for_facts(*, afresh: bool = False) -> bool:
    """Start the catalogue's fetch, and say so, unless it is under way."""
    if _is_under_way(fetch_facts):
        return False
    if afresh:
        Answer.objects.all().delete()
    fetch_facts.enqueue()
    return True


@locked("fetches")
def ask_for_pictures(*, from_graph: bool) -> bool:
    if _is_under_way(fetch_pictures):
        return False
    fetch_pictures.enqueue(from_graph=from_graph)
    return True


@job("fetch_facts", "Fetch facts from Wikidata", Queue.IMPORTS)
def fetch_facts(progress: Progress, pauses: int = 0, in_one_go: bool = False) -> None:
    from apps.sources import catalogue_facts

    if _in_turns(fetch_facts, catalogue_facts.fetch_facts, progress, pauses, in_one_go):
        progress.link("See what was linked", "live-facts")


@job("fetch_pictures", "Fetch pictures from Wikimedia Commons", Queue.IMPORTS, stores=Stores.FILES)
def fetch_pictures(
    progress: Progress, from_graph: bool | None = None, pauses: int = 0, in_one_go: bool = False
) -> None:
    """Only the first job of a chain is told whether to take pictures `from_graph`."""
    from apps.sources import pictures

    if from_graph is not None:
        pictures.prepare(progress, from_graph=from_graph)
    is_done = _in_turns(fetch_pictures, pictures.fetch_pictures, progress, pauses, in_one_go)
    progress.link("See the pictures’ state", "live-pictures")
    if is_done and progress.errors and not pictures.has_fetched_any():
        raise ExpectedError("No picture could be fetched.")


def _is_under_way(kind: JobKind) -> bool:
    return Job.objects.filter(kind=kind.name, status__in=[Status.QUEUED, Status.RUNNING]).exists()


def _in_turns(
    kind: JobKind,
    work: Callable[[Progress, float], None],
    progress: Progress,
    pauses: int,
    in_one_go: bool,
) -> bool:
    """Do long work, which in a worker is a chain of short jobs, and return whether it is done.

    `pauses` counts the turns in a row that got nowhere.
    """
    while True:
        before, delay_s = progress.counts.total(), 0.0
        try:
            work(progress, math.inf if in_one_go else TURN_S)
        except OutOfTimeError:
            pauses = 0
        except PausedError as pause:
            pauses = pauses + 1 if progress.counts.total() == before else 1
            if pauses > MAX_POSTPONEMENTS:
                raise ExpectedError(f"{pause} It has done so too often. {RESUMES}") from pause
            delay_s = (pause.until - timezone.now()).total_seconds()
            progress.note(str(pause))
        except ServiceError as error:
            raise ExpectedError(f"{error} {RESUMES}") from error
        else:
            return True
        if not in_one_go:
            kind.enqueue(pauses=pauses, delay_s=delay_s)
            progress.note("A later job carries on from here.")
            return False
        for _ in progress.over("Waiting", range(math.ceil(delay_s))):
            time.sleep(1)
