from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from apps.catalog.models import Picture
from apps.imports.models import ImportedPicture


@receiver(post_save, sender=Picture)
def release_edited_picture(instance: Picture, created: bool, **details: Any) -> None:
    """From now on it is the curator's, and no import changes or removes it."""
    if not created:
        ImportedPicture.objects.filter(picture=instance).update(picture=None)
