"""Which changes may make a bundle out of date, take a stop from a walk, or leave a file behind."""

from typing import Any

from django.db.models.signals import post_delete, pre_delete, pre_save
from django.dispatch import receiver

from apps.catalog.models import Picture, Place
from apps.catalog.signals import places_changed, tracks_changed
from apps.core.changes import Change, Write, rows_changed
from apps.core.storage import delete_on_commit
from apps.core.versioned_cache import renew
from apps.guides.jobs import note_change
from apps.guides.lost_stops import note_lost, review_stops
from apps.guides.models import Bundle, Introduction, Stop, Walk
from apps.recommendations.signals import lists_changed


@receiver(rows_changed, sender=Introduction)
@receiver(rows_changed, sender=Picture)
@receiver(rows_changed, sender=Stop)
@receiver(rows_changed, sender=Walk)
@receiver([lists_changed, places_changed, tracks_changed])
def on_catalogue_change(**details: Any) -> None:
    note_change()


@receiver(rows_changed, sender=Introduction)
def renew_places(**details: Any) -> None:
    renew("places")


@receiver(rows_changed, sender=Stop)
@receiver(rows_changed, sender=Walk)
def renew_walks(**details: Any) -> None:
    renew("walks")


@receiver(post_delete, sender=Introduction)
def delete_recording(instance: Introduction, **details: Any) -> None:
    delete_on_commit(instance.audio.name)


@receiver(pre_save, sender=Introduction)
def delete_replaced_recording(instance: Introduction, **details: Any) -> None:
    replaced = Introduction.objects.filter(pk=instance.pk).exclude(audio=instance.audio.name)
    delete_on_commit(*replaced.values_list("audio", flat=True))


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
    delete_on_commit(instance.file.name)
    note_change()  # There may be room for another now.
