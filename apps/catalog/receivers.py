"""Deleting a row deletes its files, once nothing can roll it back."""

from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from apps.catalog.models import Picture, Track


@receiver(post_delete, sender=Track)
def delete_audio(instance: Track, **details: Any) -> None:
    transaction.on_commit(instance.discard_audio)


@receiver(post_delete, sender=Picture)
def delete_image(instance: Picture, **details: Any) -> None:
    transaction.on_commit(lambda: instance.image.delete(save=False))
