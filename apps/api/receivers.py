import uuid
from typing import Any

from django.dispatch import receiver

from apps.api.models import PlacesRevision
from apps.catalog.signals import places_changed
from apps.tagging.signals import labels_changed, predictions_changed


@receiver([places_changed, labels_changed, predictions_changed])
def renew_places(place_ids: list[int] | None, **details: Any) -> None:
    if place_ids != []:
        PlacesRevision.objects.update(token=uuid.uuid4())
