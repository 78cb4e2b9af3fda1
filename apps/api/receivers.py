from typing import Any

from django.dispatch import receiver

from apps.api.models import ApiKey
from apps.core.changes import rows_changed
from apps.core.versioned_cache import renew


@receiver(rows_changed, sender=ApiKey)
def renew_keys(**details: Any) -> None:
    renew("api keys")
