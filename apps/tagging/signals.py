"""Sent after commit, through `apps.catalog.signals.announce`."""

from django.dispatch import Signal

# People's judgements or decisions changed, for the items in `place_ids` or `track_ids`. None
# stands for all of them, after an import or a change to the vocabulary.
labels_changed = Signal()
# A learner's predictions changed, for the places in `place_ids` (None for all) or, if `tracks` is
# true, for tracks.
predictions_changed = Signal()
