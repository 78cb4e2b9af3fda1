"""Where workers find this app's jobs. Each is declared beside the edits that it makes."""

from apps.curation.bulk_edits import approve_lists, edit_places, tag_places
from apps.curation.duplicates.jobs import find_duplicates
from apps.curation.history.reverts import revert_edits
from apps.curation.history.undo import undo_import
from apps.curation.review.queue import order_queue
from apps.curation.track_edits import set_rights, set_voice

__all__ = [
    "approve_lists",
    "edit_places",
    "find_duplicates",
    "order_queue",
    "revert_edits",
    "set_rights",
    "set_voice",
    "tag_places",
    "undo_import",
]
