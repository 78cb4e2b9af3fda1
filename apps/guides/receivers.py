"""Which changes may make a bundle out of date, or take a stop from a walk."""

from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, post_save, pre_delete
from django.dispatch import receiver

from apps.catalog.models import Picture, Place
from apps.catalog.signals import places_changed, tracks_changed
from apps.core.changes import Change, Write, rows_changed
from apps.core.storage import media
from apps.guides.jobs import note_change
from apps.guides.lost_stops import note_lost, review_stops
from apps.guides.models import Bundle, Stop, Walk
from apps.recommendations.signals import lists_changed


@receiver(rows_changed, sender=Picture)
@receiver([lists_changed, places_changed, tracks_changed])
def on_catalogue_change(**details: Any) -> None:
    note_change()


@receiver(post_save, sender=Walk)
def on_walk_change(raw: bool, **details: Any) -> None:
    if not raw:
        note_change()


@receiver(rows_changed, sender=Place)
def on_place_change(change: Change, **details: Any) -> None:
    if change.writes != Write.ADD and change.fields & {"is_published", "latitude"}:
        review_stops()


@receiver(pre_delete, sender=Stop)
def on_stop_deletion(instance: Stop, origin: Any, **details: Any) -> None:
    """`origin` is the row or the queryset whose deletion takes this one along."""
    if getattr(origin, "model", type(origin)) is Place and instance.walk.is_published:
        note_lost([instance])


@receiver(post_delete, sender=Bundle)
def delete_file(instance: Bundle, **details: Any) -> None:
    if name := str(instance.file):
        transaction.on_commit(lambda: media.delete(name))
    note_change()  # There may be room for another now.
