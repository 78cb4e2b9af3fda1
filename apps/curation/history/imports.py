"""Recording a whole import: one entry for it, and an edit for each stored item that it changed."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple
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
from apps.knowledge.models import AddedFact
from apps.tagging.models import Judgement

# What an import can add. Each comes before those that it refers to, as an undo must delete them.
ADDABLE: dict[type[Model], Q] = {
    Judgement: Q(source=Judgement.Source.IMPORT),
    AddedFact: Q(is_imported=True),
    PlaceAlias: Q(),
    Place: Q(),
    Track: Q(),
    Musician: Q(),
    Genre: Q(),
}


class Run(NamedTuple):
    """The ids that an import added to one table."""

    first_id: int
    last_id: int
    number: int


class ImportRecord:
    def __init__(self, name: str, author_id: int | None, progress: Progress) -> None:
        self.name, self.progress, self.fingerprint, self.batch = name, progress, "", uuid4()
        self.author = User.objects.filter(pk=author_id or 0).first() or COMMAND_LINE
        self.entry = new_edit(IMPORT, 0, name, self.author, Reason.IMPORT, batch=self.batch)

    def forerunners(self) -> EditQuerySet:
        """Return the earlier imports of this file, known by its name or by its fingerprint."""
        same = Q(item_name=self.name) | Q(fingerprint=self.fingerprint)
        return Edit.objects.filter(same, kind=IMPORT, reason=Reason.IMPORT)

    def save_entry(self, runs: Mapping[type[Model], Run]) -> None:
        """Put the import in the history, if it changed anything."""
        entry, added = self.entry, [(model, runs[model]) for model in ADDABLE if model in runs]
        updated = updates_of(entry).order_by().values_list("kind").annotate(Count("pk"))
        entry.fingerprint = self.fingerprint
        entry.lines = [count_line(model, "added", run.number) for model, run in added]
        entry.lines += [count_line(MODELS[kind], "updated", number) for kind, number in updated]
        if entry.lines:
            entry.save()
            Addition.objects.bulk_create(
                Addition(edit=entry, kind=kind_of(m), first_id=run.first_id, last_id=run.last_id)
                for m, run in added
            )

    def link_to_entry(self) -> None:
        if self.entry.pk:
            label = f"See what it changed, or undo it ({self.name})"  # A job may make several.
            self.progress.link(label, "admin:curation_edit_change", self.entry.pk)


@contextmanager
def importing(
    name: str, progress: Progress, author_id: int | None
) -> Iterator[Callable[[Tracked], None]]:
    """Import a little, with plain saves. A sheet of items goes through `staged_imports` instead.

    It yields a function, to be called with a stored item before that is saved.
    """
    record = ImportRecord(name, author_id, progress)
    with locked(CATALOGUE):  # So whatever gets a new id meanwhile is this import's addition.
        last_ids = {m: m._default_manager.aggregate(id=Max("pk"))["id"] or 0 for m in ADDABLE}
        with ExitStack() as recordings:
            yield lambda item: recordings.enter_context(
                recording(type(item), [item.pk], record.author, Reason.IMPORT, record.batch)
            )
        runs = {model: _run_after(model, last_id) for model, last_id in last_ids.items()}
        record.save_entry({model: run for model, run in runs.items() if run.number})
    record.link_to_entry()


def _run_after(model: type[Model], last_id: int) -> Run:
    added = model._default_manager.filter(ADDABLE[model], pk__gt=last_id)
    return Run(**added.aggregate(first_id=Min("pk"), last_id=Max("pk"), number=Count("pk")))


def added_by(entry: Edit, model: type[Model]) -> QuerySet[Any]:
    """Return the items that this import added, and that are still here."""
    items = model._default_manager.filter(ADDABLE[model])
    if addition := entry.additions.filter(kind=kind_of(model)).first():
        return items.filter(pk__range=(addition.first_id, addition.last_id))
    return items.none()


def added_since(model: type[Model], last_id: int, last_edit_id: int) -> Q:
    """Match the items that came after a moment at which these were the highest ids."""
    # An import takes its ids some time before it commits.
    runs = Addition.objects.filter(edit__gt=last_edit_id, kind=kind_of(model))
    ranges = (("pk__range", run) for run in runs.values_list("first_id", "last_id"))
    return Q(*ranges, pk__gt=last_id, _connector=Q.OR)


def updates_of(entry: Edit) -> EditQuerySet:
    return Edit.objects.filter(batch=entry.batch).exclude(kind=IMPORT)


def count_line(model: type[Model], outcome: str, number: int) -> list[str]:
    return [f"{capfirst(model._meta.verbose_name_plural)} {outcome}", "", f"{number:,}"]
