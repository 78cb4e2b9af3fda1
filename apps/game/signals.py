from django.dispatch import Signal

# A round on the track with `track_id` was saved with its guesses, in the open transaction.
round_recorded = Signal()
