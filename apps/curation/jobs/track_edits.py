"""Editing many tracks at once."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet

from apps.catalog import licences
from apps.catalog.models import Track
from apps.core.batches import batches
from apps.curation.history.recorder import recording
from apps.curation.models import Reason
from apps.jobs.kinds import job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress

SAVED_AT_ONCE = 500  # Few enough that no other writer waits long.


# Withholding must not wait for a long import.
@job("set_rights", "Set tracks’ rights", Queue.RANKING)
def set_rights(progress: Progress, **edit: Any) -> None:
    edit_tracks(progress, **edit)


@job("set_voice", "Set tracks’ voice", Queue.RANKING)
def set_voice(progress: Progress, **edit: Any) -> None:
    edit_tracks(progress, **edit)


@job("confirm_licences", "Confirm tracks’ licences", Queue.RANKING)
def confirm_licences(
    progress: Progress, track_ids: Sequence[int], author_id: int, batch: str
) -> None:
    """Give each track the licence that its file claims, unless it has got one meanwhile."""
    author = User.objects.get(pk=author_id)
    progress.begin("Confirming licences", len(track_ids))
    for part in batches(track_ids, SAVED_AT_ONCE):
        with recording(Track, part, author, Reason.BULK, UUID(batch)):
            waiting = Track.objects.filter(pk__in=part).with_unconfirmed_licence()
            for claim in set(waiting.values_list("claimed_licence", flat=True)):
                claiming = waiting.filter(claimed_licence=claim)
                progress.count("licences confirmed", _set(claiming, {"licence": claim}))
        progress.advance(len(part))
    progress.link("See what it changed", "admin:curation_edit_changelist", batch=batch)


def edit_tracks(
    progress: Progress,
    track_ids: Sequence[int],
    values: Mapping[str, Any],
    author_id: int,
    batch: str,
) -> None:
    """Set these fields as a curator's edit, which a re-import keeps.

    `batch` is new for each request, so that asking again after another change is a job of its own.
    """
    author = User.objects.get(pk=author_id)
    progress.begin("Editing tracks", len(track_ids))
    for part in batches(track_ids, SAVED_AT_ONCE):
        with recording(Track, part, author, Reason.BULK, UUID(batch)):
            _set(Track.objects.filter(pk__in=part), values)
        progress.advance(len(part))
        progress.count("tracks set", len(part))
    progress.link("See what it changed", "admin:curation_edit_changelist", batch=batch)


def _set(tracks: QuerySet[Track], values: Mapping[str, Any]) -> int:
    columns = dict(values)
    if "licence" in values:
        columns["licence_is_open"] = licences.is_open(values["licence"])
    ids_by_marks: dict[frozenset[str], list[int]] = {}
    for pk, edited in tracks.values_list("pk", "edited"):
        ids_by_marks.setdefault(frozenset([*edited, *values]), []).append(pk)
    return sum(
        Track.objects.filter(pk__in=ids).update(edited=sorted(marks), **columns)
        for marks, ids in ids_by_marks.items()
    )
