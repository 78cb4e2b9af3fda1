"""Deleting a row, or replacing its file, deletes the file once nothing can roll it back."""

from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, pre_save
from django.dispatch import receiver

from apps.catalog.models import Picture, Track
from apps.catalog.storage import media


@receiver(post_delete, sender=Track)
def delete_audio(instance: Track, **details: Any) -> None:
    transaction.on_commit(instance.discard_audio)


@receiver(post_delete, sender=Picture)
def delete_image(instance: Picture, **details: Any) -> None:
    transaction.on_commit(lambda: instance.image.delete(save=False))


@receiver(pre_save, sender=Picture)
def delete_replaced_image(instance: Picture, **details: Any) -> None:
    stored = Picture.objects.filter(pk=instance.pk).values_list("image", flat=True).first()
    if stored and stored != instance.image.name:
        transaction.on_commit(lambda: media.delete(stored))
