"""Sent after commit, through `apps.catalog.signals.announce`."""

from django.dispatch import Signal

from apps.catalog.models import Place, Track
from apps.catalog.signals import announce

# People's judgements or decisions changed, for the items in `place_ids` or `track_ids`. None
# stands for all of them, after an import or a change to the vocabulary.
labels_changed = Signal()
# A learner's predictions changed, for the places in `place_ids` (None for all) or, if `tracks` is
# true, for tracks.
predictions_changed = Signal()
# The suggested sensitivity changed, for the places in `place_ids` (None for all).
sensitivity_changed = Signal()


def announce_labels(item: Place | Track) -> None:
    announce(
        labels_changed,
        place_ids=[item.pk] if isinstance(item, Place) else [],
        track_ids=[item.pk] if isinstance(item, Track) else [],
    )


def announce_all_labels(*, places: bool = True, tracks: bool = True) -> None:
    announce(labels_changed, place_ids=None if places else [], track_ids=None if tracks else [])
