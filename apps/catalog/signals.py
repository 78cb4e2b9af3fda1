"""What the apps below learn of changes. Each signal is sent inside the editing transaction."""

from django.dispatch import Signal

# The places in `place_ids` were added or edited. It is None after an import or a deletion, which
# shift every tag's weight and so concern every place.
places_changed = Signal()
# Only the suggested sensitivity changed, for the places in `place_ids` (None for all).
sensitivity_changed = Signal()
# The tracks in `track_ids`, or their credits, were added, edited or deleted. It is None when a
# musician or a genre changed, which may concern any track.
tracks_changed = Signal()
# A track that was cut short has more of its audio now, so what was heard in it is out of date.
audio_completed = Signal()
