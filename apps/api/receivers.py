from typing import Any

from django.dispatch import receiver

from apps.catalog.models import PlacesRevision
from apps.tagging.signals import labels_changed, predictions_changed


@receiver([labels_changed, predictions_changed])
def renew_places(place_ids: list[int] | None, **details: Any) -> None:
    if place_ids != []:
        PlacesRevision.renew()
