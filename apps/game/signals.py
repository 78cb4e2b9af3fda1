"""Sent after commit, through `apps.catalog.signals.announce`."""

from django.dispatch import Signal

# The `TrackWord` rows changed for the tracks in `track_ids`. None stands for all of them.
words_changed = Signal()
