"""Asking for new suggestions when places or their labels change."""

from typing import Any

from django.dispatch import receiver

from apps.catalog.signals import places_changed
from apps.tagging.places.jobs import suggest_place_tags
from apps.tagging.signals import labels_changed

DEBOUNCE_S = 3


@receiver(places_changed)
def after_places_changed(**details: Any) -> None:
    suggest_place_tags.enqueue(delay_s=DEBOUNCE_S)


@receiver(labels_changed)
def after_labels_changed(place_ids: list[int] | None, **details: Any) -> None:
    if place_ids is None or place_ids:
        suggest_place_tags.enqueue(delay_s=DEBOUNCE_S)
