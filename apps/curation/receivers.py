"""Keeping the queues and the likely duplicates in step with their inputs."""

from typing import Any

from django.dispatch import receiver

from apps.catalog.models import Track
from apps.catalog.signals import (
    audio_completed,
    places_changed,
    sensitivity_changed,
    tracks_changed,
)
from apps.curation.jobs.place_edits import withdraw_unheard
from apps.curation.jobs.review import find_duplicates, order_queue
from apps.curation.models import Fingerprint
from apps.tagging.signals import labels_changed, predictions_changed

PREDICTIONS_DELAY_S = 1
# An answered item leaves the queue at once, so the rest can wait for a run of answers.
EDITS_DELAY_S = 30
DUPLICATES_DELAY_S = 10  # Tagging the new tracks comes first.


@receiver(predictions_changed)
def after_predictions(
    place_ids: list[int] | None, track_ids: list[int] | None, **details: Any
) -> None:
    _ask(PREDICTIONS_DELAY_S, places=place_ids != [], tracks=track_ids != [])


@receiver(labels_changed)
def after_labels(place_ids: list[int] | None, track_ids: list[int] | None, **details: Any) -> None:
    _ask(EDITS_DELAY_S, places=place_ids != [], tracks=track_ids != [])


@receiver([places_changed, tracks_changed])
def after_edits(signal: object, **details: Any) -> None:
    _ask(EDITS_DELAY_S, places=signal is places_changed, tracks=signal is tracks_changed)


@receiver([places_changed, sensitivity_changed])
def after_sensitivity(place_ids: list[int] | None, **details: Any) -> None:
    """A curator's decision sends the first signal, and the machine's check the second."""
    withdraw_unheard(place_ids)


@receiver(tracks_changed)
def look_for_duplicates(**details: Any) -> None:
    find_duplicates.enqueue(delay_s=DUPLICATES_DELAY_S)


@receiver(audio_completed)
def forget_fingerprint(track: Track, **details: Any) -> None:
    Fingerprint.objects.filter(track=track).delete()


def _ask(delay_s: float, *, places: bool, tracks: bool) -> None:
    if places:
        order_queue.enqueue(kind="place", delay_s=delay_s)
    if tracks:
        order_queue.enqueue(kind="track", delay_s=delay_s)
