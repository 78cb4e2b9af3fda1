"""Undoing a whole import. What a person has since edited or built on stays, and is reported."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Model

from apps.catalog.models import Item
from apps.core.batches import batches
from apps.core.transactions import CATALOGUE, lock_for_deletion, locked
from apps.curation import retention
from apps.curation.history import snapshots
from apps.curation.history.descriptions import Describer
from apps.curation.history.imports import added_by, count_line, updates_of
from apps.curation.history.merges import Merges
from apps.curation.history.recorder import new_edit, recording
from apps.curation.history.reverts import plan
from apps.curation.history.snapshots import Snapshot, marks_of
from apps.curation.models import IMPORT, MODELS, Edit, Reason, Tracked, kind_of
from apps.jobs.progress import Progress

UNDONE_AT_ONCE = 200  # Few enough that no other writer waits long.
MOST_NAMED = 200


def may_undo(user: Any, entry: Edit) -> bool:
    """It takes the right to delete what the import added, and to change what it updated."""
    added = entry.additions.filter(kind__in=MODELS).values_list("kind", flat=True)
    updated = updates_of(entry).order_by().values_list("kind", flat=True).distinct()
    needed = [
        f"{MODELS[kind]._meta.app_label}.{action}_{kind}"
        for action, kinds in [("delete", added), ("change", updated)]
        for kind in kinds
    ]
    return entry.is_import and user.has_perms(needed or ["catalog.change_place"])


class Undo:
    def __init__(self, entry: Edit, author: User, progress: Progress) -> None:
        self.entry, self.author, self.progress = entry, author, progress
        self.batch, self.merges = uuid4(), Merges()
        self.counts: Counter[tuple[type[Model], str]] = Counter()
        self.kept: list[str] = []

    def restore_updates(self) -> None:
        edits = updates_of(self.entry).in_force()
        self.progress.begin("Restoring what it updated", edits.count())
        for kind, model in MODELS.items():
            edit_ids = list(edits.filter(kind=kind).values_list("pk", flat=True))
            for ids in batches(edit_ids, UNDONE_AT_ONCE):
                with locked(CATALOGUE):
                    self._restore(model, list(edits.filter(pk__in=ids)))
                self.progress.advance(len(ids))

    def remove_additions(self, model: type[Model]) -> None:
        if not (item_ids := list(added_by(self.entry, model).values_list("pk", flat=True))):
            return
        self.progress.begin(f"Removing the {model._meta.verbose_name_plural}", len(item_ids))
        for ids in batches(item_ids, UNDONE_AT_ONCE):
            with locked(CATALOGUE):
                lock_for_deletion(items := model._default_manager.filter(pk__in=ids))
                claims = _claims(model, ids)
                for item in items.filter(pk__in=claims):
                    self._keep(model, f"“{item}” stays: {' and '.join(claims[item.pk])}.")
                deleted = items.exclude(pk__in=claims).delete()[1]
            self.counts[model, "removed"] += deleted.get(model._meta.label, 0)
            self.progress.advance(len(ids))

    def report(self) -> None:
        lines = []
        for (model, outcome), number in (+self.counts).items():
            lines.append(count_line(model, outcome, number))
            noun = model._meta.verbose_name if number == 1 else model._meta.verbose_name_plural
            self.progress.count(f"{noun} {outcome}", number)
        for line in self.kept[:MOST_NAMED]:
            self.progress.note(line)
        if more := len(self.kept[MOST_NAMED:]):
            self.progress.note(f"And {more:,} more, which the import's page in History leads to.")
        self.progress.link("The import", "admin:curation_edit_change", self.entry.pk)
        if lines:
            name = self.entry.item_name
            new_edit(
                IMPORT, 0, name, self.author, Reason.UNDO, batch=self.batch, lines=lines
            ).save()

    def _restore(self, model: type[Tracked], edits: Sequence[Edit]) -> None:
        ids = [edit.item_id for edit in edits]
        history = defaultdict(list)
        for edit in Edit.objects.in_force().filter(kind=kind_of(model), item_id__in=ids):
            history[edit.item_id].append(edit)
        with recording(model, ids, self.author, Reason.UNDO, self.batch):
            items = model._default_manager.in_bulk(ids)
            held = snapshots.take(model, items.values())
            whole = []
            for edit in (edit for edit in edits if edit.item_id in items):
                later = [other for other in history[edit.item_id] if other.pk > edit.pk]
                if self._restore_item(items[edit.item_id], edit, held[edit.item_id], later):
                    whole.append(edit.pk)
        Edit.objects.filter(pk__in=whole).update(is_reverted=True)
        self.counts[model, "restored"] += len(whole)

    def _restore_item(self, item: Tracked, edit: Edit, now: Snapshot, later: list[Edit]) -> bool:
        """Restore the fields that nobody has decided since, and return whether that is all."""
        reversal = plan(edit, now, later, self.merges)
        kept = reversal.colliding
        if edit.reason == Reason.IMPORT:  # It left them unmarked, so a mark is someone's word.
            marks = snapshots.with_partners(getattr(item, "edited", ()))
            kept |= snapshots.with_partners(k for k in reversal.values if marks_of([k]) & marks)
        values = {key: value for key, value in reversal.values.items() if key not in kept}
        try:
            with transaction.atomic():
                snapshots.restore(item, values)
                if isinstance(item, Item) and (edit.marks or edit.lifted_marks):
                    _restore_marks(item, edit, marks_of(values) - marks_of(kept))
        except ValidationError as error:
            self._keep(type(item), f"“{edit.item_name}” stays as it is. {' '.join(error.messages)}")
            return False
        if kept := kept & reversal.values.keys():
            labels = Describer(type(item)).labels(kept)
            self._keep(type(item), f"“{item}” keeps what was changed since: {labels}.")
        return not kept

    def _keep(self, model: type[Model], line: str) -> None:
        self.counts[model, "kept"] += 1
        self.kept.append(line)


def _restore_marks(item: Item, edit: Edit, names: set[str]) -> None:
    marks = {*item.edited} - names.intersection(edit.marks) | names.intersection(edit.lifted_marks)
    item.edited = sorted(marks)
    item.save(update_fields=["edited"])


def _claims(model: type[Model], ids: Collection[int]) -> dict[int, list[str]]:
    """Say, for each of the items that someone has made their own, how they did."""
    edits = Edit.objects.in_force().filter(kind=kind_of(model), item_id__in=ids)
    changed = set(edits.values_list("item_id", flat=True))
    if issubclass(model, Item):
        marks = model._default_manager.filter(pk__in=ids).values_list("pk", "edited")
        changed.update(pk for pk, edited in marks if edited)
    claims = defaultdict(list, {pk: ["it was changed since"] for pk in changed})
    for field, rows in retention.work_on(model, retention.GOES_WITH_IMPORT):
        users = rows.filter(**{f"{field}__in": ids}).order_by().values_list(field, flat=True)
        for pk in set(users) - changed:
            claims[pk].append(f"it is named in {rows.model._meta.verbose_name_plural}")
    return claims
