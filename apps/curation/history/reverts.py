"""Taking an edit back. That is an edit too, so it can be taken back in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError

from apps.catalog.models import Item
from apps.core.collisions import compare
from apps.core.exceptions import ExpectedError
from apps.core.transactions import CATALOGUE, locked
from apps.curation.history import snapshots
from apps.curation.history.descriptions import Describer
from apps.curation.history.merges import Merges
from apps.curation.history.recorder import recording
from apps.curation.history.snapshots import DATING, Snapshot, marks_of
from apps.curation.models import KINDS, Edit, Reason, Tracked
from apps.recommendations.models import Rule

# These change with nobody's edit: an approved list's reasons, and the ids of deleted accounts.
NOT_COMPARED = {"approved", "approved_by", "author"}


class RevertError(ExpectedError):
    def __init__(self, edit: Edit, cause: str) -> None:
        super().__init__(f"The edit of “{edit.item_name}” was not reverted. {cause}")


@dataclass(frozen=True)
class Reversal:
    """What taking an edit back would write, and which of those keys were decided again since."""

    values: Snapshot
    colliding: set[str]


def may_revert(user: Any, edit: Edit) -> bool:
    """Whoever may change the item may take any edit back, and a reviewer their own answers."""
    if edit.kind == "import":
        return False
    actions = ["change", "add", "delete"] if "id" in edit.changes else ["change"]
    if user.has_perms([f"{edit.model._meta.app_label}.{to}_{edit.kind}" for to in actions]):
        return True
    return (
        edit.author_id == user.pk
        and edit.reason in {Reason.REVIEW, Reason.REVERT}
        and marks_of(edit.changes) == {"tags"}
        and user.has_perm("tagging.change_decision")
    )


@locked(CATALOGUE)
def revert(edit: Edit, author: Any, merges: Merges | None = None) -> Tracked:
    """Restore what the edit changed, and only that. Refuse if any of it has changed again."""
    _mark_reverted(edit, author)
    with recording(edit.model, [edit.item_id], author, Reason.REVERT):
        item, now = _item_of(edit)
        edits = Edit.objects.in_force().filter(kind=edit.kind, item_id=edit.item_id)
        later = list(edits.filter(pk__gt=edit.pk))
        reversal = plan(edit, now, later, merges := merges or Merges())
        if reversal.colliding:
            raise RevertError(edit, _cause(edit, reversal.colliding, later, merges))
        try:
            snapshots.restore(item, reversal.values)
        except ValidationError as error:
            raise RevertError(edit, " ".join(error.messages)) from error
        if isinstance(item, Item):
            _restore_marks(item, edit, later)
    return item


def plan(edit: Edit, now: Snapshot, later: Sequence[Edit], merges: Merges) -> Reversal:
    """`later` holds the edits in force of the same item that came after it."""
    changes = merges.follow(edit)
    before = {key: pair[0] for key, pair in changes.items()}
    after = {key: pair[1] for key, pair in changes.items()}
    colliding = set(compare(seen=after, wanted=before, stored=now).colliding)
    # A value that someone chose again is theirs, even if it is the one that this edit left.
    chosen_again = {
        key
        for other in later
        for key, (_, value) in merges.follow(other).items()
        if key in changes and value == now.get(key) != before[key]
    }
    if DATING & changes.keys():  # One edit's precision does not fit another's year.
        chosen_again |= (DATING - changes.keys()) & {key for o in later for key in o.changes}
    for key in colliding - chosen_again:
        if now.get(key) is True and merges.has_widened(key):  # The yes is to the other word.
            colliding.remove(key)
            del before[key]
    return Reversal(before, snapshots.with_partners((colliding | chosen_again) - NOT_COMPARED))


def _mark_reverted(edit: Edit, author: Any) -> None:
    if edit.is_import:
        raise RevertError(edit, "It is a whole import: use its own Undo button.")
    if not (edit.can_be_reverted or edit.is_reverted):
        raise RevertError(edit, "An addition, a merge, a deletion or an undo is final.")
    if not may_revert(author, edit):
        raise RevertError(
            edit, f"You may not change {KINDS[edit.kind].lower()}s, and it is not your own answer."
        )
    if not Edit.objects.filter(pk=edit.pk, is_reverted=False).update(is_reverted=True):
        raise RevertError(edit, "It was reverted before.")


def _item_of(edit: Edit) -> tuple[Tracked, Snapshot]:
    if item := edit.model._default_manager.filter(pk=edit.item_id).first():
        return item, snapshots.take(edit.model, [item])[item.pk]
    if edit.changes.get("id") == [edit.item_id, None]:  # This edit is what deleted it.
        return Rule(), {}
    raise RevertError(edit, f"The {KINDS[edit.kind].lower()} was merged or deleted.")


def _cause(edit: Edit, keys: set[str], later: Sequence[Edit], merges: Merges) -> str:
    for other in later:
        if keys & merges.follow(other).keys():
            if other.reason == Reason.MERGE:
                return "A merge has changed it since, so change it on its own page."
            return f"{other.author_name} has changed it again since. Revert the later edit first."
    labels = Describer(edit.model).labels(keys & merges.follow(edit).keys())
    return f"It no longer holds what that edit left ({labels}), so change it on its own page."


def _restore_marks(item: Item, edit: Edit, later: Sequence[Edit]) -> None:
    """Let imports write again what only this edit had kept from them."""
    freed = set(edit.marks) - marks_of(key for other in later for key in other.changes)
    item.edited = sorted({*item.edited, *marks_of(edit.changes)} - freed - {"is_demo"})
    item.save(update_fields=["edited"])
