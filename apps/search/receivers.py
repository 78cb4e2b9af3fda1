"""Which changes outdate which part of the index."""

from typing import Any

from django.db import connection
from django.dispatch import receiver

from apps.catalog.models import Credit, Genre, Musician, OtherGenre, Place, Track
from apps.core.changes import Change, Write, rows_changed
from apps.core.models import ArrayFile
from apps.core.versioned_cache import renew
from apps.game.models import TrackWord
from apps.search.jobs import request_index
from apps.search.models import IndexPart
from apps.tagging.models import StoredAnalysis
from apps.tagging.signals import labels_changed, predictions_changed

NAME_FIELDS = {"title", "sound", "genre", "audio_hash", "name", "track", "musician"}
SOON_S = 2
# Games, votes and analysis change their parts many times a minute, for hours.
DELAYS_S = {
    IndexPart.NAMES: SOON_S,
    IndexPart.WORDS: 60,
    IndexPart.VECTORS: 600,
    IndexPart.QUALITIES: 600,
    IndexPart.SLUGS: SOON_S,
}


@receiver(rows_changed, sender=Credit)
@receiver(rows_changed, sender=Genre)
@receiver(rows_changed, sender=Musician)
@receiver(rows_changed, sender=OtherGenre)
@receiver(rows_changed, sender=Track)
def index_names(sender: type, change: Change, **details: Any) -> None:
    if change.fields & NAME_FIELDS:
        _outdate(IndexPart.NAMES)
    if sender is Track and change.writes & (Write.ADD | Write.LOAD):
        _outdate(IndexPart.VECTORS)  # Its audio may have been analysed for an earlier track.
    if sender is Track and change.fields & {"sound", "voice", "audio_hash"}:
        _outdate(IndexPart.QUALITIES)


@receiver(rows_changed, sender=Place)
def index_slugs(change: Change, **details: Any) -> None:
    if "name" in change.fields:
        _outdate(IndexPart.SLUGS)


@receiver(rows_changed, sender=TrackWord)
def index_words(**details: Any) -> None:
    _outdate(IndexPart.WORDS)


@receiver(rows_changed, sender=StoredAnalysis)
def index_vectors(**details: Any) -> None:
    _outdate(IndexPart.VECTORS)
    _outdate(IndexPart.QUALITIES)


@receiver([labels_changed, predictions_changed])
def index_tags(track_ids: list[int] | None, **details: Any) -> None:
    if track_ids != []:
        _outdate(IndexPart.QUALITIES)


@receiver(predictions_changed)
def hurry_vectors(track_ids: list[int] | None, **details: Any) -> None:
    """Predictions come when the analysis is over."""
    if track_ids != []:
        request_index(IndexPart.VECTORS, SOON_S)
        request_index(IndexPart.QUALITIES, SOON_S)


def after_migrations(**details: Any) -> None:
    """An older release stored no index, or one of another layout."""
    tables = {model._meta.db_table for model in (ArrayFile, StoredAnalysis, TrackWord)}
    if tables <= set(connection.introspection.table_names()):
        for part in IndexPart:
            request_index(part, 0)


def _outdate(part: IndexPart) -> None:
    renew(part.value)
    request_index(part, DELAYS_S[part])
