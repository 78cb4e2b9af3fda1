"""Which changes the index has to catch up with."""

from typing import Any

from django.dispatch import receiver

from apps.catalog.signals import tracks_changed
from apps.game.signals import words_changed
from apps.search import changes
from apps.tagging.signals import predictions_changed


@receiver(tracks_changed)
def index_tracks(**details: Any) -> None:
    changes.note_tracks()


@receiver(predictions_changed)
def index_analyses(tracks: bool, **details: Any) -> None:
    if tracks:
        changes.note_analyses()


@receiver(words_changed)
def index_words(track_ids: list[int] | None, **details: Any) -> None:
    changes.note_words(track_ids)
