"""Importing a sheet whole or not at all, while others go on editing.

An import reads, compares and stages its rows with no lock. Then it takes the catalogue's lock for
a moment, and looks in the history at what others have done since it began to read:

- An edit of an item that it updates is kept, and the import's other fields are written beside it.
- A twin of an item that it adds, or the loss of one that it needs, makes it begin again.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.db.models import Max, Model

from apps.catalog.models import Genre, Item, Musician, Place, PlaceAlias, Track
from apps.core.batches import batches
from apps.core.changes import written_by
from apps.core.names import fold
from apps.core.outages import is_contention
from apps.core.staging import RowsGoneError, Staging, reserve_ids, sqlite_setting
from apps.core.texts import stored_fields
from apps.core.transactions import CATALOGUE, locked
from apps.curation.history import snapshots
from apps.curation.history.descriptions import Describer
from apps.curation.history.imports import ADDABLE, ImportRecord, Run, added_since
from apps.curation.history.recorder import READ_AT_ONCE, edits_between, recording, states_of
from apps.curation.history.snapshots import Snapshot, marks_of, with_partners
from apps.curation.models import Edit, Reason, Tracked, kind_of
from apps.jobs.progress import Progress
from apps.tagging.models import Judgement

T = TypeVar("T")

ATTEMPTS = 3  # The last holds the lock throughout, so that it cannot be overtaken.
MOST_CONTESTED = 200  # Each is saved by itself, under the lock.
MOST_COMPARED = 5000

# Two items that share any of these values may be one.
SIGNS: dict[type[Model], Callable[[Any], list[object]]] = {
    Place: lambda p: [fold(p.name), p.source_id, p.iri, p.latitude and (p.latitude, p.longitude)],
    PlaceAlias: lambda alias: [],
    Track: lambda track: [track.audio_hash, track.sound_hash],
    Musician: lambda musician: [fold(musician.name)],
    Genre: lambda genre: [genre.key],
    Judgement: lambda j: [(j.place_id, j.track_id, j.tagger)],
}


class OvertakenError(Exception):
    """What the import read is no longer true enough."""


@written_by("import")
@sqlite_setting("mmap_size", 0)  # Each page that it reads once would stay in its memory.
def import_whole(
    name: str,
    progress: Progress,
    author_id: int | None,
    stage: Callable[["StagedImport"], T],
    *,
    dry_run: bool = False,
) -> T:
    """Commit what `stage` gives to the import. It may be called again, so it must read afresh."""
    notes, counts = len(progress.notes), progress.counts.copy()
    attempts_left = ATTEMPTS
    while True:
        attempts_left -= 1
        lock = nullcontext() if attempts_left else locked(CATALOGUE)
        with lock, closing(StagedImport(name, author_id, progress)) as record:
            result = stage(record)
            try:
                if not dry_run:
                    record.commit()
                return result
            except (OvertakenError, RowsGoneError, IntegrityError) as error:
                if not attempts_left or not _is_race(error):
                    raise
                record.forget_ids()
        del progress.notes[notes:]
        progress.counts = counts.copy()


def _is_race(error: Exception) -> bool:
    return not isinstance(error, IntegrityError) or is_contention(error)


class StagedImport(ImportRecord):
    def __init__(self, name: str, author_id: int | None, progress: Progress) -> None:
        super().__init__(name, author_id, progress)
        self.staging = Staging()  # For the rows that belong to an item, such as its credits.
        self._last_edit_id = _last_id(Edit)
        self._later_edits = Edit.objects.filter(pk__gt=self._last_edit_id)
        self._last_ids = {model: _last_id(model) for model in ADDABLE}
        self._added: dict[type[Model], Sequence[Model]] = {}
        self._signs: dict[type[Model], set[object]] = {}
        self._updated_ids: dict[type[Tracked], set[int]] = defaultdict(set)

    def add(self, items: Sequence[Model]) -> None:
        """Give all the new items of one model their ids. Whatever they refer to has its own."""
        if not items:
            return
        model = type(items[0])
        with locked(CATALOGUE):  # So that nobody else's item gets an id between these.
            ids = reserve_ids(model, len(items))
        for item, pk in zip(items, ids, strict=True):
            item.pk, item._state.adding = pk, False
        self._added[model] = items
        self._signs[model] = {sign for item in items for sign in SIGNS[model](item) if sign}
        self.staging.insert(items)

    def update(
        self,
        items: Sequence[Tracked],
        names: Collection[str],
        reason: Reason = Reason.IMPORT,
        parts: Mapping[int, Snapshot] | None = None,
    ) -> None:
        """Write these fields of stored items of one model, and put that in their history.

        `parts` holds, by id, the tags or credits that the caller stages, as a snapshot has them.
        """
        if not items:
            return
        model, parts = type(items[0]), parts or {}
        self._updated_ids[model].update(item.pk for item in items)
        self.staging.update(items, stored_fields(names), (model, "id"))
        unsaved = [*self._added.get(Musician, ()), *self._added.get(Genre, ())]
        describer = Describer(model, unsaved)
        for part in batches(items, READ_AT_ONCE):
            before = states_of(model, model._default_manager.filter(pk__in=[i.pk for i in part]))
            after = {
                item.pk: replace(
                    old,
                    name=str(item) if isinstance(item, Item) else old.name,
                    snapshot=old.snapshot
                    | snapshots.of_fields(item, names)
                    | parts.get(item.pk, {}),
                    marks=frozenset(getattr(item, "edited", ())),
                )
                for item in part
                if (old := before.get(item.pk))
            }
            edits = edits_between(describer, before, after, self.author, reason, self.batch)
            self.staging.insert(edits, (model, "item_id"))

    def commit(self) -> None:
        if not self.staging.steps:
            return
        with locked(CATALOGUE):
            self._refuse_if_overtaken()
            contested = {model: self._edited_since(model) for model in self._updated_ids}
            withdrawn = [
                row
                for model, keys in contested.items()
                if keys
                for row in self.staging.withdraw(model, keys)
            ]
            self.staging.apply()
            for edit in (row for row in withdrawn if isinstance(row, Edit)):
                self._write_beside(edit, contested[edit.model][edit.item_id])
            runs = {
                m: Run(items[0].pk, items[-1].pk, len(items)) for m, items in self._added.items()
            }
            self.save_entry(runs)
        self.link_to_entry()

    def forget_ids(self) -> None:
        for items in self._added.values():
            for item in items:
                item.pk, item._state.adding = None, True

    def close(self) -> None:
        self.staging.close()

    def _refuse_if_overtaken(self) -> None:
        # No foreign key guards the ids of tags.
        if self._later_edits.filter(
            kind="tag", reason__in=[Reason.MERGE, Reason.DELETION]
        ).exists():
            raise OvertakenError
        for model, signs in self._signs.items():
            is_new = added_since(model, self._last_ids[model], self._last_edit_id)
            new = model._default_manager.filter(ADDABLE[model], is_new).order_by()[:MOST_COMPARED]
            if len(new) == MOST_COMPARED or any(signs.intersection(SIGNS[model](i)) for i in new):
                raise OvertakenError

    def _edited_since(self, model: type[Tracked]) -> dict[int, set[str]]:
        """Return what others have changed, by id, in the items that the import updates."""
        edits = self._later_edits.filter(kind=kind_of(model)).values_list("item_id", "changes")
        keys: dict[int, set[str]] = defaultdict(set)
        for item_id, changes in edits[:MOST_COMPARED]:
            if item_id in self._updated_ids[model]:
                keys[item_id] |= with_partners(marks_of(changes))
        if len(keys) > MOST_CONTESTED or edits[MOST_COMPARED:].exists():
            raise OvertakenError
        if model._default_manager.filter(pk__in=keys).count() < len(keys):
            raise OvertakenError
        return keys

    def _write_beside(self, edit: Edit, theirs: set[str]) -> None:
        values = {k: pair[1] for k, pair in edit.changes.items() if not marks_of([k]) & theirs}
        with recording(edit.model, [edit.item_id], self.author, Reason(edit.reason), self.batch):
            item = edit.model._default_manager.get(pk=edit.item_id)
            if isinstance(item, Item):
                marks = {*item.edited, *edit.marks} - ({*edit.lifted_marks} - theirs)
                item.edited = sorted(marks)
                item.save(update_fields=["edited"])
            try:
                snapshots.restore(item, values)
            except ValidationError as error:
                raise OvertakenError from error
        self.progress.note(f"“{item}” was edited during the import, and keeps that edit.")


def _last_id(model: type[Model]) -> int:
    return model._default_manager.aggregate(last=Max("pk", default=0))["last"]
