"""Taking an edit back. That is an edit too, so it can be taken back in turn."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from apps.catalog.models import Item, Place
from apps.catalog.signals import announce, announce_places, tracks_changed
from apps.curation.history import snapshots
from apps.curation.history.models import Edit, Reason, Tracked
from apps.curation.history.recording import recording
from apps.jobs.errors import ExpectedError
from apps.jobs.kinds import job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress
from apps.tagging.models import Tag
from apps.tagging.signals import announce_all_labels


class RevertError(ExpectedError):
    def __init__(self, edit: Edit, cause: str) -> None:
        super().__init__(f"The edit of “{edit.item_name}” was not reverted. {cause}")


def may_revert(user: Any, edit: Edit) -> bool:
    """Whoever could have made the edit may take it back."""
    if user.has_perm(f"{edit.model._meta.app_label}.change_{edit.kind}"):
        return True
    return _marks(edit.changes) == {"tags"} and user.has_perm("tagging.change_decision")


@transaction.atomic
def revert(edit: Edit, author: Any) -> Tracked:
    """Restore what the edit changed, and only that. Refuse if any of it has changed again."""
    if not may_revert(author, edit):
        raise RevertError(edit, f"You may not change {edit.kind}s.")
    if not (
        edit.can_be_reverted
        and Edit.objects.filter(pk=edit.pk, is_reverted=False).update(is_reverted=True)
    ):
        raise RevertError(edit, "It was reverted before, or is an addition, merge or deletion.")
    with recording(edit.model, [edit.item_id], author, Reason.REVERT):
        if (item := edit.model.objects.filter(pk=edit.item_id).first()) is None:
            raise RevertError(edit, f"The {edit.kind} was merged or deleted.")
        now = snapshots.take(edit.model, [item])[item.pk]
        if any(now.get(key) != after for key, (_, after) in edit.changes.items()):
            raise RevertError(edit, "It has changed again since. Revert the later edit first.")
        try:
            snapshots.restore(item, {key: before for key, (before, _) in edit.changes.items()})
        except ValidationError as error:
            raise RevertError(edit, " ".join(error.messages)) from error
        if isinstance(item, Item):
            _restore_marks(item, edit)
    if _marks(edit.changes) != {"tags"}:  # A decision announces itself.
        _announce(item)
    return item


@job("Revert edits", Queue.IMPORTS)
def revert_edits(progress: Progress, edit_ids: list[int], author_id: int) -> None:
    """Revert the latest first, so that a run of edits to one field unwinds."""
    author = User.objects.get(pk=author_id)
    for edit_id in progress.over("Reverting edits", sorted(edit_ids, reverse=True)):
        try:
            revert(Edit.objects.get(pk=edit_id), author)
        except RevertError as error:
            progress.error(str(error))
        else:
            progress.count("reverted")


def _marks(keys: Iterable[str]) -> set[str]:
    """Return what `Item.edited` calls these keys of a snapshot."""
    return {"tags" if snapshots.tag_id_of(key) else key for key in keys}


def _restore_marks(item: Item, edit: Edit) -> None:
    """Let imports write again what only this edit had kept from them."""
    later = Edit.objects.standing().filter(kind=edit.kind, item_id=edit.item_id, pk__gt=edit.pk)
    later_changes = later.exclude(reason=Reason.REVERT).values_list("changes", flat=True)
    freed = set(edit.marks) - _marks(key for changes in later_changes for key in changes)
    item.edited = sorted({*item.edited, *_marks(edit.changes)} - freed)
    item.save(update_fields=["edited"])


def _announce(item: Tracked) -> None:
    if isinstance(item, Place):
        announce_places([item.pk])
    elif isinstance(item, Tag):
        announce_all_labels()
    else:
        announce(tracks_changed)
