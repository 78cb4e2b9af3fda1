"""Recording a whole import: one entry for it, and an edit for each stored item that it changed."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.db.models import Count, Max, Min, Model, Q, QuerySet
from django.utils.text import capfirst

from apps.catalog.models import Genre, Musician, Place, PlaceAlias, Track
from apps.core.transactions import CATALOGUE, locked
from apps.curation.history.recorder import COMMAND_LINE, new_edit, recording
from apps.curation.models import (
    IMPORT,
    MODELS,
    Addition,
    Edit,
    EditQuerySet,
    Reason,
    Tracked,
    kind_of,
)
from apps.jobs.progress import Progress
from apps.tagging.models import Judgement

# What an import can add. Each comes before those that it refers to, as an undo must delete them.
ADDABLE: dict[type[Model], Q] = {
    Judgement: Q(source=Judgement.Source.IMPORT),
    PlaceAlias: Q(),
    Place: Q(),
    Track: Q(),
    Musician: Q(),
    Genre: Q(),
}


class ImportRecord:
    def __init__(self, name: str, author: Any) -> None:
        self.name, self.author, self.fingerprint = name, author, ""
        self.batch, self.recordings = uuid4(), ExitStack()

    def forerunners(self) -> EditQuerySet:
        """Return the earlier imports of this file, known by its name or by its fingerprint."""
        same = Q(item_name=self.name) | Q(fingerprint=self.fingerprint)
        return Edit.objects.filter(same, kind=IMPORT, reason=Reason.IMPORT)

    def watch(self, items: Sequence[Tracked], reason: Reason = Reason.IMPORT) -> None:
        """These stored items, all of one model, are about to be saved."""
        if items:
            ids = [item.pk for item in items]
            self.recordings.enter_context(
                recording(type(items[0]), ids, self.author, reason, self.batch)
            )


@contextmanager
def importing(
    name: str, progress: Progress, author_id: int | None, *, dry_run: bool = False
) -> Iterator[ImportRecord]:
    """Import all or nothing, and put it in the history if anything changed.

    Transactions take turns, so whatever gets a new id meanwhile is this import's addition.
    """
    record = ImportRecord(name, User.objects.filter(pk=author_id or 0).first() or COMMAND_LINE)
    if dry_run:  # It only reads, so it takes no lock, and holds up nobody's edit.
        yield record
        return
    with locked(CATALOGUE):
        last_ids = {m: m._default_manager.aggregate(id=Max("pk"))["id"] or 0 for m in ADDABLE}
        with record.recordings:
            yield record
        entry = _save(record, last_ids)
    if entry.pk:
        label = f"See what it changed, or undo it ({name})"  # A job may make several imports.
        progress.link(label, "admin:curation_edit_change", entry.pk)


def added_by(entry: Edit, model: type[Model]) -> QuerySet[Any]:
    """Return the items that this import added, and that are still here."""
    items = model._default_manager.filter(ADDABLE[model])
    if addition := entry.additions.filter(kind=kind_of(model)).first():
        return items.filter(pk__range=(addition.first_id, addition.last_id))
    return items.none()


def updates_of(entry: Edit) -> EditQuerySet:
    return Edit.objects.filter(batch=entry.batch).exclude(kind=IMPORT)


def count_line(model: type[Model], outcome: str, number: int) -> list[str]:
    return [f"{capfirst(model._meta.verbose_name_plural)} {outcome}", "", f"{number:,}"]


def _save(record: ImportRecord, last_ids: dict[type[Model], int]) -> Edit:
    entry = new_edit(IMPORT, 0, record.name, record.author, Reason.IMPORT, batch=record.batch)
    entry.fingerprint = record.fingerprint
    additions: list[Addition] = []
    for model, last_id in last_ids.items():
        added = model._default_manager.filter(ADDABLE[model], pk__gt=last_id)
        run = added.aggregate(first_id=Min("pk"), last_id=Max("pk"), count=Count("pk"))
        if count := run.pop("count"):
            entry.lines.append(count_line(model, "added", count))
            additions.append(Addition(edit=entry, kind=kind_of(model), **run))
    for kind, number in updates_of(entry).order_by().values_list("kind").annotate(Count("pk")):
        entry.lines.append(count_line(MODELS[kind], "updated", number))
    if entry.lines:
        entry.save()
        Addition.objects.bulk_create(additions)
    return entry
