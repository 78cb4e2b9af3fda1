from django.dispatch import Signal

# The `TrackWord` rows changed for the tracks in `track_ids`. None stands for all of them.
words_changed = Signal()

# A round on the track with `track_id` was saved with its guesses, in the open transaction.
round_recorded = Signal()
