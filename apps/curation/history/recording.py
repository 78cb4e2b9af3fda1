"""Writing down who changed what."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction

from apps.curation.history import snapshots
from apps.curation.history.describing import Describer
from apps.curation.history.models import Edit, Reason, Tracked


@contextmanager
def recording(
    model: type[Tracked],
    item_ids: Collection[int],
    author: Any,
    reason: Reason,
    batch: UUID | None = None,
) -> Iterator[None]:
    """Lock up to a few thousand items, and record how the block changes each, by whatever means."""
    items = model.objects.select_for_update().filter(pk__in=item_ids).order_by("pk")
    with transaction.atomic():
        originals = list(items.all())
        before = snapshots.take(model, originals)
        marked = {item.pk: _marks(item) for item in originals}
        yield
        results = list(items.all())
        after = snapshots.take(model, results)

        describer, batch, edits = Describer(model), batch or uuid4(), []
        for item in results:
            old, new = before[item.pk], after[item.pk]
            pairs = {key: [old.get(key), new.get(key)] for key in old | new}
            if changes := {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}:
                edit = _new_edit(item, author, reason, changes=changes, batch=batch)
                edit.lines = describer.lines(changes)
                edit.marks = sorted(_marks(item) - marked[item.pk])
                edits.append(edit)
        Edit.objects.bulk_create(edits)


@contextmanager
def merging(survivor: Tracked, others: Collection[Tracked], author: Any) -> Iterator[None]:
    """Record a merge on both sides, with all that the items that go had said of themselves."""
    model, batch = type(survivor), uuid4()
    describer, held = Describer(model), snapshots.take(model, others)
    edits = []
    for other in others:
        had = describer.lines(
            {key: [value, None] for key, value in held[other.pk].items() if value}
        )
        into, taken = ["Merged into", "", str(survivor)], ["Merged with", "", str(other)]
        edits.append(_new_edit(other, author, Reason.MERGE, batch=batch, lines=[into, *had]))
        edits.append(_new_edit(survivor, author, Reason.MERGE, batch=batch, lines=[taken]))
    with recording(model, [survivor.pk], author, Reason.MERGE, batch):
        yield
    Edit.objects.bulk_create(edits)


def note(items: Iterable[Tracked], author: Any, reason: Reason) -> None:
    """Record that the items were added, or are about to be deleted."""
    batch = uuid4()
    Edit.objects.bulk_create(_new_edit(item, author, reason, batch=batch) for item in items)


def _new_edit(item: Tracked, author: Any, reason: Reason, **fields: Any) -> Edit:
    return Edit(
        kind=type(item).__name__.lower(),
        item_id=item.pk,
        item_name=str(item),
        author_id=author.pk,
        author_name=author.get_username(),
        reason=reason,
        **fields,
    )


def _marks(item: Tracked) -> set[str]:
    return set(getattr(item, "edited", ()))
