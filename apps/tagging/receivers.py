"""What follows from a change of evidence, and when the taggers run again.

Changes during a job's delay share one run.
"""

from collections.abc import Collection
from typing import Any

from django.db import connection, transaction
from django.db.models.signals import m2m_changed
from django.dispatch import receiver

from apps.catalog.models import Place, Track
from apps.catalog.signals import (
    audio_completed,
    places_changed,
    sensitivity_changed,
    tracks_changed,
)
from apps.core.batches import batches
from apps.core.changes import Change, Write, is_written_by, report, rows_changed
from apps.core.versioned_cache import renew
from apps.tagging.jobs import autotag, suggest_place_tags
from apps.tagging.models import (
    Decision,
    Judgement,
    Prediction,
    SensitivityCheck,
    StoredAnalysis,
    Tag,
)
from apps.tagging.models.vocabulary import Translation
from apps.tagging.places.records import records_of, uncheck_redescribed
from apps.tagging.signals import labels_changed, predictions_changed

NEW_TRACKS_DELAY_S = 2
NEW_LABELS_DELAY_S = 20  # Time for a curator to correct a few tracks in a row.
DEBOUNCE_S = 3
MAX_PLACES_NAMED = 50  # New predictions for more places than this shift every tag's weight.


@receiver(rows_changed, sender=Decision)
@receiver(rows_changed, sender=Judgement)
def on_labels(sender: type, change: Change, **details: Any) -> None:
    place_ids = change.ids("place_id")
    if place_ids and Write.LOAD in change.writes:
        place_ids = None  # Or the order of imports would decide the tags' weights.
    labels_changed.send(sender, place_ids=place_ids, track_ids=change.ids("track_id"))


@receiver(rows_changed, sender=Prediction)
def on_predictions(change: Change, **details: Any) -> None:
    place_ids = change.ids("place_id")
    if place_ids and len(place_ids) > MAX_PLACES_NAMED:
        place_ids = None
    predictions_changed.send(Prediction, place_ids=place_ids, track_ids=change.ids("track_id"))


@receiver(rows_changed, sender=Tag)
def on_vocabulary(**details: Any) -> None:
    labels_changed.send(Tag, place_ids=None, track_ids=None)


@receiver(rows_changed, sender=Translation)
def on_translation(**details: Any) -> None:
    renew("places")  # Their reasons may quote it.


@receiver(m2m_changed, sender=Tag.opposites.through)
def on_opposites(action: str, pk_set: set[int] | None, **details: Any) -> None:
    if action.startswith("post_") and pk_set != set():
        report(Tag, writes=Write.UPDATE)


@receiver([labels_changed, predictions_changed])
def renew_tags(place_ids: list[int] | None, track_ids: list[int] | None, **details: Any) -> None:
    """Tracks' tags are a subject of their own, as every game changes them and few readers ask."""
    if place_ids != []:
        renew("places")
    if track_ids != []:
        renew("track tags")


@receiver(tracks_changed)
def tag_new_tracks(**_: Any) -> None:
    if not is_written_by("analysis"):
        autotag.enqueue(delay_s=NEW_TRACKS_DELAY_S)


@receiver(audio_completed)
def forget_analyses(track: Track, **_: Any) -> None:
    StoredAnalysis.objects.filter(audio_hash=track.audio_hash).delete()


@receiver(labels_changed)
def learn_new_labels(track_ids: Collection[int] | None = (), **_: Any) -> None:
    if track_ids is None or track_ids:
        autotag.enqueue(delay_s=NEW_LABELS_DELAY_S)


@receiver([places_changed, sensitivity_changed])
def recheck_places(place_ids: list[int] | None, **details: Any) -> None:
    """A stale instance may also have brought back the verdict on earlier texts."""
    if place_ids is None and not is_written_by("import"):  # It has done so itself.
        uncheck_redescribed(Place.objects.all())
    for ids in batches(place_ids or []):
        uncheck_redescribed(Place.objects.filter(pk__in=ids))


@receiver(places_changed)
def after_places_changed(**details: Any) -> None:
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
