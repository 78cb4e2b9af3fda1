"""Knowing what has changed since a moment, so that an app can keep its own copy of a list.

A write notes an `Update` with no time in its own transaction. The time is set only after the
commit, and until then it counts as just now. So a transaction that commits late is never dated
before a reader who could not yet see it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from django.db import connection, transaction
from django.db.models import Model, Q, QuerySet
from django.utils import timezone

from apps.api.models import Publication, Update
from apps.catalog.models import Musician, Place, PlaceAlias, Track
from apps.core.bulk import save_all
from apps.core.changes import Change
from apps.core.lookups import Among
from apps.core.storage.owners import database_id
from apps.guides.models import Walk

MOST_NAMED = 5000  # A write to more items counts as one to all, and so stays quick.
FOLLOWED = (Place, Walk, Track, Musician)
WITH_DRAFTS = (Place, Walk)


class RemovalReason(StrEnum):
    DELETED = "deleted"
    MERGED = "merged"
    UNPUBLISHED = "unpublished"
    FILTERED = "filtered"


@dataclass(frozen=True)
class Removal:
    id: int
    reason: RemovalReason
    merged_into: int | None = None


def note_update(model: type[Model], ids: Collection[int] | None, *, are_gone: bool = False) -> None:
    """None stands for any of its items. Call it in the transaction that changes them."""
    named: Collection[int | None] = [None]
    if ids is not None and (are_gone or len(ids) <= MOST_NAMED):
        named = ids
    if named:
        save_all(Update, (Update(kind=_kind(model), item_id=pk) for pk in named))
        transaction.on_commit(date_updates, robust=True)


def note_publication(change: Change) -> None:
    """Remember the places or walks that this change found or left published."""
    kind = _kind(change.model)
    if change.rows is not None:
        published = [Publication(kind=kind, item_id=pk) for pk, is_so in change.rows if is_so]
        Publication.objects.bulk_create(published, ignore_conflicts=True)
        return
    with connection.cursor() as cursor:  # The ORM would bring every id here and send it back.
        cursor.execute(
            f"INSERT INTO {Publication._meta.db_table} (kind, item_id) SELECT %s, id"
            f" FROM {change.model._meta.db_table} WHERE is_published ON CONFLICT DO NOTHING",
            [kind],
        )


def date_updates() -> None:
    """Date all that have committed, also those of a process that died, and drop earlier ones."""
    undated = Update.objects.filter(at=None)
    if not undated.exists():
        return
    with transaction.atomic():
        rows = list(
            undated.select_for_update(skip_locked=True).values_list("pk", "kind", "item_id")
        )
        latest = {(kind, item_id): pk for pk, kind, item_id in rows}
        moment, ids = now(), defaultdict(list)
        for kind, item_id in latest:
            ids[kind].append(item_id)
        outdated = [pk for pk, kind, item_id in rows if latest[kind, item_id] != pk]
        for kind, item_ids in ids.items():
            dated = Update.objects.filter(kind=kind, at__lte=moment)
            earlier = dated.select_for_update(skip_locked=True).values_list("pk", flat=True)
            outdated += earlier.filter(Among("item_id", filter(None, item_ids)))
            outdated += earlier.filter(item_id=None) if None in item_ids else []
        Update.objects.filter(Among("pk", latest.values())).update(at=moment)
        if outdated:
            Update.objects.filter(Among("pk", outdated)).delete()


def now() -> datetime:
    """Several machines may share PostgreSQL, and their clocks differ. So use its own."""
    if connection.vendor != "postgresql":
        return timezone.now()
    with connection.cursor() as cursor:
        cursor.execute("SELECT clock_timestamp()")
        return cursor.fetchone()[0]


class Updates:
    """What may have changed in a list since a moment."""

    def __init__(self, model: type[Model], since: datetime) -> None:
        self.model, self._items = model, model._default_manager.all()
        rows = Update.objects.filter(Q(at=None) | Q(at__gte=since), kind=_kind(model))
        found = set(rows.values_list("item_id", flat=True))
        self.ids: set[int] = {pk for pk in found if pk}
        # A restored database has no memory of what followed its backup.
        self.concern_all = (
            None in found or model not in FOLLOWED or since < (database_id() or since)
        )
        if model is Track and not self.concern_all and since < timezone.now():
            self.ids.update(_expired_since(since))

    def maybe_removed(self) -> set[int]:
        """Return the ids that may have left the list. No draft that was never public is one."""
        if self.model not in WITH_DRAFTS:
            return self.ids
        changed = Q(Among("item_id", self.ids))
        if self.concern_all:
            changed |= ~Q(item_id__in=self._items.filter(is_published=True).values("pk"))
        once_public = Publication.objects.filter(changed, kind=_kind(self.model))
        return set(once_public.values_list("item_id", flat=True))

    def removals(self, ids: Iterable[int]) -> list[Removal]:
        """Say why these are not in the list."""
        stored = self._items.filter(Among("pk", ids := list(ids)))
        reasons = dict.fromkeys(ids, RemovalReason.DELETED)
        reasons |= dict.fromkeys(_ids(stored), RemovalReason.FILTERED)
        survivors: dict[Any, int] = {}
        if self.model in WITH_DRAFTS:
            drafts = stored.filter(is_published=False)
            reasons |= dict.fromkeys(_ids(drafts), RemovalReason.UNPUBLISHED)
        if self.model is Place:
            merged = PlaceAlias.objects.filter(Among("former_id", ids), place__is_published=True)
            survivors = dict(merged.values_list("former_id", "place"))
            reasons |= dict.fromkeys(survivors, RemovalReason.MERGED)
        return [Removal(pk, reasons[pk], survivors.get(pk)) for pk in ids]


def _expired_since(since: datetime) -> Iterable[int]:
    """Rights end with a day, and nothing is written then."""
    days = Q(rights_until__gte=timezone.localdate(since), rights_until__lt=timezone.localdate())
    return _ids(Track.objects.filter(days))


def _ids(items: QuerySet[Any]) -> Iterable[int]:
    return items.order_by().values_list("pk", flat=True)


def _kind(model: type[Model]) -> str:
    return model.__name__.lower()
