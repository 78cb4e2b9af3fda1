"""Asking for the auto-tagger when its inputs change. Changes during the delay share one run."""

from collections.abc import Collection
from typing import Any

from django.dispatch import receiver

from apps.catalog.models import Track
from apps.catalog.signals import audio_completed, tracks_changed
from apps.tagging.autotag.jobs import autotag
from apps.tagging.models import StoredAnalysis
from apps.tagging.signals import labels_changed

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
