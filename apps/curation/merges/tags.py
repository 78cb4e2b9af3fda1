"""Merging tags. The survivor means either word, so a yes to one outranks a no to the other."""

from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from itertools import chain
from typing import Any

from apps.core.batches import batches
from apps.core.bulk import update_json
from apps.core.json_rows import json_rows
from apps.core.transactions import CATALOGUE, lock_rows, locked
from apps.curation.history.merges import joint_verdict
from apps.curation.history.recorder import merging
from apps.curation.history.snapshots import TAG_PREFIX
from apps.curation.merges.relations import repoint
from apps.curation.models import Edit
from apps.tagging.models import Decision, Judgement, Prediction, Tag
from apps.tagging.models.evidence import Evidence
from apps.tagging.models.vocabulary import MergedWord

Ids = list[int]

SAVED_AT_ONCE = 1000


@locked(CATALOGUE)
def merge_tags(survivor: Tag, others: Sequence[Tag], author: Any) -> None:
    """Give the survivor all that the others have, and delete them."""
    with merging(survivor, others, author):
        other_ids = {other.pk for other in others}
        _rewrite_history(survivor.pk, other_ids)
        _rewrite_evidence(survivor.pk, other_ids)
        for other in others:
            repoint(other, survivor)
            MergedWord.objects.create(tag=survivor, name=other.name)
            survivor.installed_as = survivor.installed_as or other.installed_as
            survivor.is_retired &= other.is_retired
            other.delete()
        survivor.opposites.remove(survivor)
        survivor.save()


def _rewrite_history(survivor_id: int, other_ids: Set[int]) -> None:
    """Say what each edit of these words did to the merged one, so that it can still be reverted.

    That depends on what was decided of the other words then, which only now can be worked out.
    """
    keys = {f"{TAG_PREFIX}{pk}": pk for pk in (survivor_id, *other_ids)}
    decisions = Decision.objects.filter(source=Decision.Source.CURATOR)
    for kind in ("place", "track"):
        edits = Edit.objects.filter(kind=kind, changes__has_any_keys=list(keys))
        decided = decisions.filter(**{f"{kind}__in": edits.values("item_id")})
        verdicts: dict[int, dict[str, bool | None]] = defaultdict(dict)
        for item_id, accepted, rejected in json_rows(decided, kind, "accepted", "rejected"):
            said = dict.fromkeys(rejected, False) | dict.fromkeys(accepted, True)
            verdicts[item_id] = {key: said.get(pk) for key, pk in keys.items()}
        rewritten = {}
        for pk, item_id, changes in json_rows(edits.order_by("-pk"), "id", "item_id", "changes"):
            pairs = {key: changes.pop(key) for key in keys if key in changes}
            after = verdicts[item_id] | {key: pair[1] for key, pair in pairs.items()}
            before = verdicts[item_id] = after | {key: pair[0] for key, pair in pairs.items()}
            joint = [joint_verdict(before.values()), joint_verdict(after.values())]
            rewritten[pk] = [changes | {f"{TAG_PREFIX}{survivor_id}": joint}]
        update_json(Edit, ["changes"], rewritten)


def _rewrite_evidence(survivor_id: int, other_ids: Set[int]) -> None:
    """Evidence holds tags as lists of ids, which no foreign key leads to."""
    merged_keys = {str(pk) for pk in (survivor_id, *other_ids)}

    def renamed(tag_ids: Ids) -> Ids:
        ids = set(tag_ids)
        return sorted(ids if ids.isdisjoint(other_ids) else ids - other_ids | {survivor_id})

    def judgement(offered: Ids, chosen: Ids, prompted: Ids | None) -> tuple[Any, ...]:
        return renamed(offered), renamed(chosen), prompted and renamed(prompted)

    def decision(accepted: Ids, rejected: Ids) -> tuple[Any, ...]:
        accepted = renamed(accepted)
        return accepted, [pk for pk in renamed(rejected) if pk not in accepted]

    def prediction(predicted: Ids, probabilities: dict[str, float]) -> tuple[Any, ...]:
        if keys := probabilities.keys() & merged_keys:
            probabilities[str(survivor_id)] = max(map(probabilities.pop, keys))
        return renamed(predicted), probabilities

    _rewrite(Judgement, judgement, ["offered", "chosen"], ["prompted"], other_ids)
    _rewrite(Decision, decision, ["accepted", "rejected"], [], other_ids)
    _rewrite(Prediction, prediction, ["predicted"], ["probabilities"], other_ids)


def _rewrite(
    model: type[Evidence],
    change: Callable[..., tuple[Any, ...]],
    lists: list[str],
    others: list[str],
    tag_ids: Set[int],
) -> None:
    """Change these lists and other fields, in the rows that have one of the tags in a list."""
    rows = model._default_manager.order_by()
    row_ids = [
        pk for pk, *held in json_rows(rows, "id", *lists) if not tag_ids.isdisjoint(chain(*held))
    ]
    for ids in batches(row_ids, SAVED_AT_ONCE):
        batch = json_rows(
            rows.filter(pk__in=lock_rows(rows.filter(pk__in=ids))), "id", *lists, *others
        )
        update_json(model, [*lists, *others], {pk: change(*values) for pk, *values in batch})
