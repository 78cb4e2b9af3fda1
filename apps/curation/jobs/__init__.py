"""Workers find an app's jobs by importing this. History's two are declared beside their rules."""

from apps.curation.history import reverts, undo  # noqa: F401
from apps.curation.jobs import place_edits, review, track_edits  # noqa: F401
