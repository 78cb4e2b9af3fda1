"""How the apps below learn of changes. Every signal is sent after commit, through `announce`."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.dispatch import Signal

# Places were added, edited or deleted. `place_ids` is None after an import or a deletion, which
# shift every tag's weight and so concern every place.
places_changed = Signal()
# Tracks, their credits, their musicians or their genres were added, edited or deleted.
tracks_changed = Signal()
# A track that was cut short has more of its audio now, so what was heard in it is out of date.
audio_completed = Signal()


def announce(signal: Signal, **details: Any) -> None:
    transaction.on_commit(lambda: signal.send(sender=None, **details))


def announce_places(place_ids: Iterable[int] | None = None) -> None:
    announce(places_changed, place_ids=None if place_ids is None else list(place_ids))
