"""Merging places, musicians or tags: at once if that is quick, and else as a job."""

from collections.abc import Callable, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Model, QuerySet

from apps.catalog.models import Musician, Place
from apps.core.exceptions import ExpectedError
from apps.curation.merges.musicians import merge_musicians
from apps.curation.merges.places import merge_places
from apps.curation.merges.relations import rows_pointing_at
from apps.curation.merges.tags import merge_tags
from apps.curation.models import Edit, kind_of
from apps.jobs.kinds import job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress
from apps.tagging.models import Decision, Judgement, Prediction, Tag

MERGES: dict[type[Model], Callable[..., list[str] | None]] = {
    Musician: merge_musicians,
    Place: merge_places,
    Tag: merge_tags,
}
MOVED_AT_ONCE, SEARCHED_AT_ONCE = 1000, 10_000  # Rows of one table.


def merge(survivor: Model, others: Sequence[Model], author: Any) -> list[str]:
    """Return lines that say how their disagreements were settled."""
    return MERGES[type(survivor)](survivor, others, author) or []


def is_quick(others: Sequence[Model]) -> bool:
    # No key leads from a tag to the rows that name it, so a merge of tags reads them all.
    searched = (Decision, Edit, Judgement, Prediction) if isinstance(others[0], Tag) else ()
    return not (
        any(_exceeds(model._default_manager.all(), SEARCHED_AT_ONCE) for model in searched)
        or any(_exceeds(rows, MOVED_AT_ONCE) for _, rows in rows_pointing_at(others))
    )


def _exceeds(rows: QuerySet[Any], most: int) -> bool:
    return rows.order_by()[most:].exists()


@job("merge_items", "Merge into one", Queue.IMPORTS)
def merge_items(
    progress: Progress, kind: str, survivor_id: int, other_ids: list[int], author_id: int
) -> None:
    model = next(model for model in MERGES if kind_of(model) == kind)
    items = model._default_manager.in_bulk([survivor_id, *other_ids])
    if len(items) <= len(other_ids):
        raise ExpectedError("One of them has been merged or deleted meanwhile.")
    survivor, meta = items[survivor_id], model._meta
    progress.begin(f"Merging into “{survivor}”")
    for line in merge(survivor, [items[pk] for pk in other_ids], User.objects.get(pk=author_id)):
        progress.note(line)
    progress.count("merged", len(other_ids))
    progress.link(f"Open “{survivor}”", f"admin:{meta.app_label}_{kind}_change", survivor_id)
