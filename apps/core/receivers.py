from functools import partial
from typing import Any

from django.db import transaction
from django.db.models.signals import pre_save
from django.dispatch import receiver

from apps.core import identity
from apps.core.changes import rows_changed
from apps.core.models import SiteIdentity
from apps.core.storage import media
from apps.core.versioned_cache import renew


@receiver(rows_changed, sender=SiteIdentity)
def renew_identity(**details: Any) -> None:
    renew(identity.SUBJECT)


@receiver(pre_save, sender=SiteIdentity)
def delete_replaced_logo(instance: SiteIdentity, **details: Any) -> None:
    stored = SiteIdentity.objects.values_list("logo", flat=True).first()
    if stored and stored != instance.logo.name:
        transaction.on_commit(partial(media.delete, stored))
