"""The stored order of the review queue. A job works it out, so that a page only reads an index."""

from itertools import islice

from django.db import transaction
from django.db.models import QuerySet

from apps.catalog.models import Place, Track
from apps.core.transactions import lock_rows
from apps.curation.models import Question
from apps.jobs.kinds import job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress
from apps.tagging.models.evidence import Kind

MODELS: dict[Kind, type[Place | Track]] = {"place": Place, "track": Track}
SAVED_AT_ONCE = 2000


def awaiting_review(kind: Kind) -> QuerySet[Question]:
    """Return a row for each place or track that waits, the most worthwhile first."""
    return Question.objects.filter(**{f"{kind}__isnull": False}).order_by("-priority", f"{kind}_id")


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
