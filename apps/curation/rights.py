"""Setting the rights of many tracks at once."""

from typing import Any

from apps.curation.track_edits import edit_tracks
from apps.jobs.kinds import job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress


@job("Set tracks’ rights", Queue.RANKING)  # Withholding must not wait for a long import.
def set_rights(progress: Progress, **edit: Any) -> None:
    edit_tracks(progress, **edit)
