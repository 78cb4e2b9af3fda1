"""What follows from a change. A file is deleted only once nothing can roll that back."""

from functools import partial
from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, post_save, pre_save
from django.dispatch import receiver

from apps.catalog.jobs import scale_pictures
from apps.catalog.models import Picture, Track
from apps.catalog.signals import places_changed
from apps.core.storage import media
from apps.core.versioned_cache import renew


@receiver(post_delete, sender=Track)
def delete_audio(instance: Track, **details: Any) -> None:
    transaction.on_commit(instance.discard_audio)


@receiver(post_delete, sender=Picture)
def delete_image(instance: Picture, **details: Any) -> None:
    _delete_later(instance.image.name, instance.scaled_image.name)


@receiver(pre_save, sender=Picture)
def delete_replaced_image(instance: Picture, **details: Any) -> None:
    stored = Picture.objects.filter(pk=instance.pk).values_list("image", "scaled_image").first()
    if stored and stored[0] != instance.image.name:
        instance.scaled_image = ""
        _delete_later(*stored)
    elif stored:
        instance.scaled_image = stored[1]  # It may have been made since the instance was read.


@receiver(post_save, sender=Picture)
def request_scaling(instance: Picture, **details: Any) -> None:
    if not instance.scaled_image:
        scale_pictures.enqueue()


@receiver(places_changed)
def renew_places(**details: Any) -> None:
    renew("places")


def _delete_later(*names: str | None) -> None:
    for name in set(filter(None, names)):
        transaction.on_commit(partial(media.delete, name))
