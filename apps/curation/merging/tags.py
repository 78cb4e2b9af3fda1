"""Merging tags. The survivor means either word, so a yes to one outranks a no to the other."""

from collections.abc import Callable, Sequence, Set
from itertools import chain
from typing import Any, TypeVar

from django.db import transaction

from apps.catalog.saving import save_all
from apps.curation.history.recording import merging
from apps.curation.merging.relations import repoint
from apps.jobs.batches import batches
from apps.tagging.models import Decision, Judgement, Prediction, Tag
from apps.tagging.models.evidence import Evidence
from apps.tagging.models.vocabulary import MergedWord
from apps.tagging.signals import announce_all_labels

EvidenceT = TypeVar("EvidenceT", bound=Evidence)

SAVED_AT_ONCE = 1000


@transaction.atomic
def merge_tags(survivor: Tag, others: Sequence[Tag], author: Any) -> None:
    """Give the survivor all that the others have, and delete them."""
    with merging(survivor, others, author):
        _rewrite_evidence(survivor.pk, {other.pk for other in others})
        for other in others:
            repoint(other, survivor)
            MergedWord.objects.create(tag=survivor, name=other.name)
            survivor.installed_as = survivor.installed_as or other.installed_as
            survivor.is_retired &= other.is_retired
            other.delete()
        survivor.opposites.remove(survivor)
        survivor.save()
    announce_all_labels()


def _rewrite_evidence(survivor_id: int, other_ids: Set[int]) -> None:
    """Evidence holds tags as lists of ids, which no foreign key leads to."""

    def renamed(tag_ids: list[int]) -> list[int]:
        return sorted({survivor_id if tag_id in other_ids else tag_id for tag_id in tag_ids})

    def judgement(row: Judgement) -> None:
        row.offered, row.chosen = renamed(row.offered), renamed(row.chosen)
        row.prompted = row.prompted and renamed(row.prompted)

    def decision(row: Decision) -> None:
        row.accepted = renamed(row.accepted)
        row.rejected = [pk for pk in renamed(row.rejected) if pk not in row.accepted]

    def prediction(row: Prediction) -> None:
        row.predicted = renamed(row.predicted)
        keys = row.probabilities.keys() & {str(pk) for pk in (survivor_id, *other_ids)}
        if keys:
            row.probabilities[str(survivor_id)] = max(map(row.probabilities.pop, keys))

    _rewrite(Judgement, judgement, ["offered", "chosen"], other_ids)
    _rewrite(Decision, decision, ["accepted", "rejected"], other_ids)
    _rewrite(Prediction, prediction, ["predicted"], other_ids)


def _rewrite(
    model: type[EvidenceT], change: Callable[[EvidenceT], None], lists: list[str], tag_ids: Set[int]
) -> None:
    """Change the rows that have one of the tags in one of these lists."""
    rows = model._default_manager.all()
    row_ids = [
        pk
        for pk, *held in rows.values_list("pk", *lists).iterator()
        if not tag_ids.isdisjoint(chain(*held))
    ]
    for ids in batches(row_ids, SAVED_AT_ONCE):
        batch = list(rows.filter(pk__in=ids))
        for row in batch:
            change(row)
        save_all(model, batch)
