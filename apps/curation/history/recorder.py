"""Writing down who changed what."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID, uuid4

from django.core.exceptions import ObjectDoesNotExist
from django.db.models import QuerySet

from apps.catalog.models import Place
from apps.core.batches import batches
from apps.core.bulk import save_all
from apps.core.exceptions import ExpectedError
from apps.core.transactions import CATALOGUE, lock_for_deletion, lock_rows, locked
from apps.curation.history import snapshots
from apps.curation.history.descriptions import Describer
from apps.curation.models import Edit, Reason, Tracked, is_reversible, kind_of
from apps.recommendations.models import Listing

READ_AT_ONCE = 2000


@dataclass(frozen=True)
class Machine:
    """The author of what no account did."""

    name: str
    pk = None

    def get_username(self) -> str:
        return self.name


COMMAND_LINE, THE_SITE = Machine("Command line"), Machine("placemusic")


@dataclass(frozen=True, slots=True)
class State:
    """An item at one moment. Without arguments, one that does not exist."""

    name: str = ""
    snapshot: snapshots.Snapshot = field(default_factory=dict)
    marks: frozenset[str] = frozenset()


@contextmanager
def recording(
    model: type[Tracked],
    item_ids: Collection[int],
    author: Any,
    reason: Reason,
    batch: UUID | None = None,
) -> Iterator[None]:
    """Lock the items, and record how the block changes each, by whatever means."""
    with locked(CATALOGUE):
        if model is Listing:  # A listing may have no row yet, and a ranking locks its place first.
            lock_rows(Place.objects.filter(pk__in=item_ids))
        parts = [(ids, _states(model, ids)) for ids in batches(sorted(item_ids), READ_AT_ONCE)]
        yield
        batch = batch or uuid4()
        for ids, before in parts:
            _record(model, before, _states(model, ids), author, reason, batch)


def read_again(item: Tracked) -> None:
    """Bring an item up to date once it is locked, since the writer may have had to wait."""
    try:
        item.refresh_from_db()
    except ObjectDoesNotExist:
        raise ExpectedError(f"“{item}” has been merged or deleted meanwhile.") from None


@contextmanager
def merging(survivor: Tracked, others: Collection[Tracked], author: Any) -> Iterator[None]:
    """Record a merge on both sides, with all that the items that go had said of themselves.

    The batch's last edit is the survivor's, which is how a revert follows the merge. The caller
    holds `CATALOGUE`.
    """
    model, batch = type(survivor), uuid4()
    lock_for_deletion(model._default_manager.filter(pk__in=[i.pk for i in [survivor, *others]]))
    for item in [survivor, *others]:
        read_again(item)
    describer, held = Describer(model), snapshots.take(model, others)
    edits = []
    for other in others:
        had = describer.lines(
            {key: [value, None] for key, value in held[other.pk].items() if value}
        )
        into, taken = ["Merged into", "", str(survivor)], ["Merged with", "", str(other)]
        edits.append(_edit_of(other, author, Reason.MERGE, batch=batch, lines=[into, *had]))
        edits.append(_edit_of(survivor, author, Reason.MERGE, batch=batch, lines=[taken]))
    with recording(model, [survivor.pk], author, Reason.MERGE, batch):
        yield
    Edit.objects.bulk_create(edits)


@locked(CATALOGUE)
def note(items: Iterable[Tracked], author: Any, reason: Reason, batch: UUID | None = None) -> None:
    """Record that the items, all of one model, were added or are about to be deleted."""
    batch = batch or uuid4()
    for part in batches(items, READ_AT_ONCE):
        model = type(part[0])
        if not is_reversible(kind_of(model), reason):
            save_all(Edit, (_edit_of(item, author, reason, batch=batch) for item in part))
        elif reason == Reason.ADDITION:
            _record(model, {}, _states(model, [item.pk for item in part]), author, reason, batch)
        else:
            _record(model, _states(model, [item.pk for item in part]), {}, author, reason, batch)


def new_edit(
    kind: str, item_id: int, name: str, author: Any, reason: Reason, **fields: Any
) -> Edit:
    return Edit(
        kind=kind,
        item_id=item_id,
        item_name=name[:500],
        author_id=author.pk,
        author_name=author.get_username(),
        key_prefix=getattr(author, "key_prefix", ""),
        reason=reason,
        **fields,
    )


def _edit_of(item: Tracked, author: Any, reason: Reason, **fields: Any) -> Edit:
    return new_edit(kind_of(type(item)), item.pk, str(item), author, reason, **fields)


def _states(model: type[Tracked], ids: Collection[int]) -> dict[int, State]:
    rows = model._default_manager.select_for_update(of=["self"], no_key=True)
    return states_of(model, rows.filter(pk__in=ids))


def states_of(model: type[Tracked], rows: QuerySet[Any]) -> dict[int, State]:
    items = list(rows.order_by("pk").prefetch_related(*snapshots.NAMED_AFTER.get(model, ())))
    taken = snapshots.take(model, items)
    return {
        item.pk: State(str(item), taken[item.pk], frozenset(getattr(item, "edited", ())))
        for item in items
    }


def _record(
    model: type[Tracked],
    before: dict[int, State],
    after: dict[int, State],
    author: Any,
    reason: Reason,
    batch: UUID,
) -> None:
    save_all(Edit, edits_between(Describer(model), before, after, author, reason, batch))


def edits_between(
    describer: Describer,
    before: dict[int, State],
    after: dict[int, State],
    author: Any,
    reason: Reason,
    batch: UUID,
) -> list[Edit]:
    kind, edits, absent = kind_of(describer.model), [], State()
    for pk in before | after:
        old, new = before.get(pk, absent), after.get(pk, absent)
        changes = {
            key: [old.snapshot.get(key), new.snapshot.get(key)]
            for key in old.snapshot | new.snapshot
            if old.snapshot.get(key) != new.snapshot.get(key)
        }
        if changes:
            edit = new_edit(kind, pk, new.name or old.name, author, reason, batch=batch)
            edit.changes, edit.lines = changes, describer.lines(changes)
            edit.marks = sorted(new.marks - old.marks)
            edit.lifted_marks = sorted(old.marks - new.marks)
            edits.append(edit)
    return edits
