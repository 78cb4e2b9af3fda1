"""Finding what a reviewer should look at. Each job imports its mathematics when it runs."""

from itertools import islice

from django.db import transaction
from django.db.models import QuerySet

from apps.catalog.models import Track
from apps.core.transactions import lock_rows
from apps.curation.models import Fingerprint, Question
from apps.curation.review.queue import MODELS, awaiting_review
from apps.jobs.kinds import job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress
from apps.tagging.models.evidence import Kind

SAVED_AT_ONCE = 2000


@job("order_queue", "Order the review queue", Queue.ANALYSIS)
def order_queue(progress: Progress, kind: Kind) -> None:
    from apps.curation.review.evidence import priorities_of  # It needs numpy.

    progress.begin(f"Weighing the tags of {kind}s")
    wanted = priorities_of(kind)
    stored = dict(awaiting_review(kind).values_list(kind, "priority"))
    # Priorities are rounded, so that one more answer rewrites few rows.
    changed = (pk for pk in stored.keys() | wanted.keys() if stored.get(pk) != wanted.get(pk))
    while batch := list(islice(changed, SAVED_AT_ONCE)):
        with transaction.atomic():
            remaining = sorted(lock_rows(MODELS[kind].objects.filter(pk__in=batch)))
            Question.objects.filter(**{f"{kind}__in": batch}).delete()
            Question.objects.bulk_create(
                Question(priority=wanted[pk], **{f"{kind}_id": pk})
                for pk in remaining
                if pk in wanted
            )
    progress.count(f"{kind}s awaiting review", len(wanted))


@job("find_duplicates", "Find duplicate tracks", Queue.ANALYSIS)
def find_duplicates(progress: Progress) -> None:
    from apps.curation.duplicates.groups import fingerprint_new_tracks, flag_duplicates

    fingerprint_new_tracks(progress)
    flag_duplicates(progress)
    if Fingerprint.objects.filter(group__gt=0).exists():
        progress.link("Likely duplicates", "admin:catalog_track_changelist", duplicates="likely")


@transaction.atomic
def dismiss(tracks: QuerySet[Track]) -> int:
    """Unflag these tracks' whole groups, until another track joins one. Count the tracks."""
    groups = Fingerprint.objects.filter(track__in=tracks.values("pk")).values("group")
    members = Fingerprint.objects.filter(group__in=groups)
    return members.update(is_dismissed=True, group=None, likeness="")
