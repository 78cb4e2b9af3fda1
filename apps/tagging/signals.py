"""Each is sent inside the editing transaction, with `place_ids` and `track_ids` (None for all)."""

from django.dispatch import Signal

# People's judgements or decisions changed, or the vocabulary did.
labels_changed = Signal()
# A learner's predictions changed.
predictions_changed = Signal()
