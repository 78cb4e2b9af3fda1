"""Which changes may make a bundle out of date."""

from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from apps.catalog.models import Picture
from apps.catalog.signals import places_changed, tracks_changed
from apps.core.changes import rows_changed
from apps.core.storage import media
from apps.guides.jobs import note_change
from apps.guides.models import Bundle, Walk
from apps.recommendations.signals import lists_changed


@receiver(rows_changed, sender=Picture)
@receiver([lists_changed, places_changed, tracks_changed])
def on_catalogue_change(**details: Any) -> None:
    note_change()


@receiver(post_save, sender=Walk)
def on_walk_change(raw: bool, **details: Any) -> None:
    if not raw:
        note_change()


@receiver(post_delete, sender=Bundle)
def delete_file(instance: Bundle, **details: Any) -> None:
    if name := str(instance.file):
        transaction.on_commit(lambda: media.delete(name))
    note_change()  # There may be room for another now.
