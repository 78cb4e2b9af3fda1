"""Asking for the taggers when their inputs change. Changes during the delay share one run."""

from collections.abc import Collection
from typing import Any

from django.db import connection, transaction
from django.dispatch import receiver

from apps.catalog.models import Place, Track
from apps.catalog.signals import announce, audio_completed, places_changed, tracks_changed
from apps.core.batches import batches
from apps.tagging.jobs import autotag, suggest_place_tags
from apps.tagging.models import SensitivityCheck, StoredAnalysis
from apps.tagging.places.records import records_of, uncheck_redescribed
from apps.tagging.signals import labels_changed, sensitivity_changed

NEW_TRACKS_DELAY_S = 2
NEW_LABELS_DELAY_S = 20  # Time for a curator to correct a few tracks in a row.


@receiver(tracks_changed)
def tag_new_tracks(**_: Any) -> None:
    autotag.enqueue(delay_s=NEW_TRACKS_DELAY_S)


@receiver(audio_completed)
def forget_analyses(track: Track, **_: Any) -> None:
    StoredAnalysis.objects.filter(audio_hash=track.audio_hash).delete()


@receiver(labels_changed)
def learn_new_labels(track_ids: Collection[int] | None = (), **_: Any) -> None:
    if track_ids is None or track_ids:
        autotag.enqueue(delay_s=NEW_LABELS_DELAY_S)


DEBOUNCE_S = 3


@receiver(places_changed)
def after_places_changed(place_ids: list[int] | None, **details: Any) -> None:
    if place_ids is None:
        uncheck_redescribed(Place.objects.all())
    for ids in batches(place_ids or []):
        uncheck_redescribed(Place.objects.filter(pk__in=ids))
    suggest_place_tags.enqueue(delay_s=DEBOUNCE_S)


@receiver(labels_changed)
def after_labels_changed(place_ids: list[int] | None, **details: Any) -> None:
    if place_ids is None or place_ids:
        suggest_place_tags.enqueue(delay_s=DEBOUNCE_S)


def after_migrations(**details: Any) -> None:
    """Check an older release's places at once by the word list, and later by the text model."""
    if SensitivityCheck._meta.db_table not in connection.introspection.table_names():
        return  # After a partial migration.
    if records := records_of(Place.objects.filter(suggested_sensitivity="")):
        from apps.tagging.places.checks import check_by_words  # It loads numpy.

        with transaction.atomic():
            check_by_words(records)
            suggest_place_tags.enqueue()
            announce(sensitivity_changed, place_ids=None)
