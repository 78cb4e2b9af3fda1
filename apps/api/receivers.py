from typing import Any

from django.dispatch import receiver

from apps.api.models import ApiKey
from apps.core.changes import rows_changed
from apps.core.versioned_cache import renew
from apps.tagging.signals import labels_changed, predictions_changed


@receiver([labels_changed, predictions_changed])
def renew_places(place_ids: list[int] | None, **details: Any) -> None:
    if place_ids != []:
        renew("places")


@receiver(rows_changed, sender=ApiKey)
def renew_keys(**details: Any) -> None:
    renew("api keys")
