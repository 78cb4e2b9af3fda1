"""What follows from a change. A file is deleted only once nothing can roll that back."""

from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, post_save, pre_save
from django.dispatch import receiver

from apps.catalog.jobs import scale_pictures
from apps.catalog.models import Credit, Genre, Musician, OtherGenre, Picture, Place, Track
from apps.catalog.signals import places_changed, sensitivity_changed, tracks_changed
from apps.core.batches import batches
from apps.core.changes import Change, Write, rows_changed
from apps.core.storage import delete_on_commit
from apps.core.versioned_cache import renew

SEARCHED = {"name", "translations", "city", "style", "kind", "country", "is_published"}


@receiver(post_delete, sender=Track)
def delete_audio(instance: Track, **details: Any) -> None:
    transaction.on_commit(instance.discard_audio)


@receiver(post_delete, sender=Picture)
def delete_image(instance: Picture, **details: Any) -> None:
    delete_on_commit(instance.image.name, instance.scaled_image.name)


@receiver(pre_save, sender=Picture)
def delete_replaced_image(instance: Picture, **details: Any) -> None:
    stored = Picture.objects.filter(pk=instance.pk).values_list("image", "scaled_image").first()
    if stored and stored[0] != instance.image.name:
        instance.scaled_image = ""
        delete_on_commit(*stored)
    elif stored:
        instance.scaled_image = stored[1]  # It may have been made since the instance was read.


@receiver(post_save, sender=Picture)
def request_scaling(instance: Picture, **details: Any) -> None:
    if not instance.scaled_image:
        scale_pictures.enqueue()


@receiver(rows_changed, sender=Place)
def on_places(change: Change, **details: Any) -> None:
    renew("places", *["place names"] * bool(change.fields & SEARCHED))
    if change.fields == {"suggested_sensitivity"}:
        sensitivity_changed.send(Place, place_ids=change.ids())
    else:
        concerns_all = change.writes & (Write.LOAD | Write.DELETE)
        places_changed.send(Place, place_ids=None if concerns_all else change.ids())


@receiver(rows_changed, sender=Track)
def on_tracks(change: Change, **details: Any) -> None:
    tracks_changed.send(Track, track_ids=change.ids())


@receiver(rows_changed, sender=Credit)
@receiver(rows_changed, sender=OtherGenre)
def on_parts_of_tracks(change: Change, **details: Any) -> None:
    tracks_changed.send(change.model, track_ids=change.ids("track_id"))


@receiver(rows_changed, sender=Musician)
def on_musicians(change: Change, **details: Any) -> None:
    """The credits of a new musician say which tracks it concerns."""
    ids, is_new = change.ids(), not change.writes & (Write.UPDATE | Write.DELETE)
    is_credited = is_new and ids is not None and _all_credited(ids)
    tracks_changed.send(Musician, track_ids=[] if is_credited else None)


@receiver(rows_changed, sender=Genre)
def on_genres(change: Change, **details: Any) -> None:
    tracks_changed.send(Genre, track_ids=[] if change.writes == Write.ADD else None)


@receiver(tracks_changed)
def renew_tracks(**details: Any) -> None:
    renew("tracks")


def _all_credited(musician_ids: list[int]) -> bool:
    uncredited = Musician.objects.filter(credits=None)
    return not any(uncredited.filter(pk__in=ids).exists() for ids in batches(musician_ids))
