"""Keeping the stored rankings in step with their inputs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from apps.catalog.models import Place
from apps.core.batch_work import collection_paused
from apps.core.bulk import upsert
from apps.core.lookups import Among
from apps.core.transactions import lock_rows
from apps.core.versioned_cache import renew, version
from apps.jobs.chunks import ChunkedWork, spread
from apps.jobs.kinds import Stores, job
from apps.jobs.models import Job, Queue, Status
from apps.jobs.progress import Progress
from apps.recommendations import listings
from apps.recommendations.models import Ranking, StaleMark
from apps.recommendations.reasons import Reason

Whys = dict[int, dict[int, list[Reason]]]  # By place and track.

BATCH = 400

# A refresh waits until nothing has changed for as long as the last one took, within these bounds.
MIN_QUIET_S, MAX_GATHER_S = 3, 300


@transaction.atomic
def mark_places(place_ids: Iterable[int]) -> None:
    """These places changed: recompute them at once."""
    StaleMark.objects.bulk_create(StaleMark(place_id=pk, is_edit=True) for pk in place_ids)
    rank_edits.enqueue()


@transaction.atomic
def mark_all() -> None:
    """Something that every ranking depends on changed: gather such changes into one refresh."""
    StaleMark.objects.create()
    _request_refresh()


@transaction.atomic
def mark_tracks(track_ids: Iterable[int]) -> None:
    """These tracks were added, changed or deleted."""
    StaleMark.objects.bulk_create(StaleMark(track_id=pk) for pk in track_ids)
    _request_refresh()


def _request_refresh() -> None:
    last = Job.objects.filter(
        kind=rank.name, status=Status.SUCCEEDED, arguments__refresh=True
    ).first()
    took_s = last.duration.total_seconds() if last and last.duration else 0
    quiet = timedelta(seconds=min(max(took_s, MIN_QUIET_S), MAX_GATHER_S))
    waiting = rank.enqueue(refresh=True, delay_s=quiet.total_seconds())
    due_at = min(timezone.now() + quiet, waiting.created_at + timedelta(seconds=MAX_GATHER_S))
    Job.objects.filter(pk=waiting.pk, status=Status.QUEUED).update(due_at=due_at)


def awaits_refresh() -> bool:
    """Have tracks or the graph changed since the library was read?"""
    return StaleMark.objects.filter(place_id=None).exists()


def is_stale(place: Place) -> bool:
    return StaleMark.objects.filter(Q(place_id=place.pk) | Q(place_id=None)).exists()


@job("rank", "Rank music for places", Queue.RANKING, stores=Stores.FILES)
def rank(progress: Progress, *, refresh: bool) -> None:
    """Recompute the marked places. With `refresh`, first take up changes to the library."""
    from apps.recommendations.library import shared_places  # Here, to keep numpy out of start-up.
    from apps.recommendations.refresh import refresh_library

    if refresh:
        refresh_library(progress)
    marked = StaleMark.objects.exclude(place_id=None).order_by("pk")
    with _ranking_work() as work:
        while place_ids := list(dict.fromkeys(marked.values_list("place_id", flat=True))):
            spread(work, place_ids, progress, stage="Ranking places", size=BATCH)
    shared_places.publish()


@job("rank_edits", "Rank music for edited places", Queue.EDITS)
def rank_edits(progress: Progress) -> None:
    """The latest edits come first, so one place does not wait for an edit of thousands."""
    from apps.recommendations.library import is_large

    edited = StaleMark.objects.filter(is_edit=True).order_by("-pk")
    progress.begin("Ranking places", edited.count())
    with _ranking_work() as work:
        while place_ids := list(edited.values_list("place_id", flat=True)[:BATCH]):
            work.do(place_ids, progress)
            progress.advance(len(place_ids))
    if is_large():
        store_places.enqueue(delay_s=MIN_QUIET_S)


@job("store_places", "Update the places' arrays", Queue.RANKING, stores=Stores.FILES)
def store_places(progress: Progress) -> None:
    from apps.recommendations.library import shared_places

    shared_places.publish()


class RankingWork(ChunkedWork):
    """Recomputes marked places. Any number of processes may do so at once: see `_store`."""

    def __init__(self) -> None:
        from apps.tagging.places.checks import Checker

        self._checker = Checker()

    @collection_paused()
    def do(self, items: list[Any], progress: Progress) -> None:
        from apps.knowledge.links import link_catalogue
        from apps.recommendations.rankings import RANKED_BY, compute_rankings

        theirs = StaleMark.objects.filter(Among("place_id", items))
        if not (marks := list(theirs.values_list("pk", "place_id", "is_edit"))):
            return
        if edited_ids := {pk for _, pk, is_edit in marks if is_edit and pk}:
            link_catalogue(Progress(), sorted(edited_ids))
            renew("ranked places")
        place_ids = {pk for _, pk, _ in marks if pk}
        self._checker.check(place_ids, progress)
        places = list(Place.objects.filter(Among("pk", place_ids)).only(*RANKED_BY))
        progress.count("ranked", _store(*compute_rankings(places), [mark[0] for mark in marks]))


@contextmanager
def _ranking_work() -> Iterator[RankingWork]:
    before = version("places")
    yield RankingWork()
    if version("places") != before:  # Checks have changed how sensitive some places are.
        renew("ranked places")


@transaction.atomic
def _store(rankings: list[Ranking], tagged_ids: set[int], whys: Whys, mark_ids: list[int]) -> int:
    """Store the rankings that are not outdated, and count them. The marks were read before them.

    Whoever began later has read these marks too. So if a place's are all gone, it has a ranking
    that is at least as new as this one.
    """
    still_there = lock_rows(Place.objects.filter(Among("pk", [one.place_id for one in rankings])))
    left = StaleMark.objects.filter(Among("pk", mark_ids))
    due = still_there.intersection(left.values_list("place_id", flat=True))
    rankings = [ranking for ranking in rankings if ranking.place_id in due]
    fields = [field.name for field in Ranking._meta.fields if not field.unique]
    upsert(Ranking, rankings, on=["place"], update=fields)
    listings.renew_reasons({pk: why for pk, why in whys.items() if pk in due})
    listings.follow(rankings, tagged_ids)
    left.delete()
    return len(rankings)
