"""Taking back edits, and whole imports."""

from django.contrib.auth.models import User

from apps.core.exceptions import ExpectedError
from apps.curation.history.imports import ADDABLE
from apps.curation.history.merges import Merges
from apps.curation.history.reverts import RevertError, revert
from apps.curation.history.undo import Undo, may_undo
from apps.curation.models import Edit
from apps.jobs.kinds import job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress


@job("revert_edits", "Revert edits", Queue.IMPORTS)
def revert_edits(progress: Progress, edit_ids: list[int], author_id: int) -> None:
    """Revert the latest first, so that a run of edits to one field unwinds."""
    author, merges = User.objects.get(pk=author_id), Merges()
    for edit_id in progress.over("Reverting edits", sorted(edit_ids, reverse=True)):
        try:
            revert(Edit.objects.get(pk=edit_id), author, merges)
        except RevertError as error:
            progress.error(str(error))
        else:
            progress.count("reverted")


@job("undo_import", "Undo an import", Queue.IMPORTS)
def undo_import(progress: Progress, edit_id: int, author_id: int) -> None:
    """Run again, it takes back whatever has been set free since."""
    entry, author = Edit.objects.get(pk=edit_id), User.objects.get(pk=author_id)
    if not may_undo(author, entry):
        raise ExpectedError("You may not delete or change all that this import brought.")
    undo = Undo(entry, author, progress)
    try:
        undo.restore_updates()  # First, so that no track still credits an added musician.
        for model in ADDABLE:
            undo.remove_additions(model)
    finally:
        undo.report()
    if not undo.kept:
        Edit.objects.filter(pk=entry.pk).update(is_reverted=True)
