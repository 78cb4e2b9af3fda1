"""Telling every process what its index has missed. The next request that needs it catches up."""

import uuid
from collections.abc import Collection

from django.db import transaction
from django.db.models import Count, Max

from apps.search.models import IndexRevision, WordChange
from apps.tagging.models import StoredAnalysis

MANY_TRACKS = 2000  # Beyond this, catching up would hold up the request that does it.


def note_tracks() -> None:
    IndexRevision.objects.update(token=uuid.uuid4())


def note_analyses() -> None:
    """Ask for a new index only if there are new vectors: games make the tagger retrain often."""
    # Not by the analyses' ids alone: a file that was unreadable keeps its row once it is read.
    stored = StoredAnalysis.objects.exclude(sound="").aggregate(count=Count("pk"), last=Max("pk"))
    analyses = "{count} up to {last}".format(**stored)
    IndexRevision.objects.exclude(analyses=analyses).update(analyses=analyses, token=uuid.uuid4())


def note_words(track_ids: Collection[int] | None) -> None:
    if track_ids is None or len(track_ids) > MANY_TRACKS:
        note_tracks()
        return
    # The lock makes changes commit in the order of their numbers, so a reader skips none.
    with transaction.atomic():
        revision, _ = IndexRevision.objects.select_for_update().get_or_create(pk=1)
        revision.word_changes += 1
        revision.save(update_fields=["word_changes"])
        WordChange.objects.bulk_create(
            [WordChange(track_id=pk, number=revision.word_changes) for pk in set(track_ids)],
            update_conflicts=True,
            unique_fields=["track_id"],
            update_fields=["number"],
        )
