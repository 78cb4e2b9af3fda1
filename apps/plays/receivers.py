from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import receiver

from apps.catalog.models import Place, Track
from apps.guides.models import Walk
from apps.plays.descriptions import describe
from apps.plays.models import DailyCount


@receiver(pre_delete, sender=Place)
@receiver(pre_delete, sender=Walk)
@receiver(pre_delete, sender=Track)
def keep_description(instance: Place | Walk | Track, **details: Any) -> None:
    """What was played must still be reported. A track's credits go only after this."""
    kind = str(instance._meta.model_name)
    if (counts := DailyCount.objects.filter(**{kind: instance.pk})).exists():
        counts.update(**{f"former_{kind}": describe(kind, [instance.pk]).get(instance.pk)})
