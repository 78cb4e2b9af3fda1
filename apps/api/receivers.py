"""Which writes change what the API's lists say of an item, and so must reach apps that sync."""

from typing import Any

from django.db.models.signals import post_delete
from django.dispatch import receiver

from apps.api.models import ApiKey
from apps.api.updates import note_publication, note_update
from apps.catalog.models import Credit, Genre, Musician, OtherGenre, Picture, Place, Track
from apps.core.changes import Change, Write, rows_changed
from apps.core.lookups import Among
from apps.core.versioned_cache import renew
from apps.guides.models import Introduction, Stop, Walk
from apps.tagging.models import Decision, Judgement, Prediction, Tag
from apps.tagging.models.vocabulary import Translation

# What a walk, or a search for it, takes from its places.
OF_STOPS = {"is_published", "latitude", "longitude", "name", "translations", "city", "country"}


@receiver(rows_changed, sender=ApiKey)
def renew_keys(**details: Any) -> None:
    renew("api keys")


@receiver(rows_changed, sender=Musician)
@receiver(rows_changed, sender=Place)
@receiver(rows_changed, sender=Track)
@receiver(rows_changed, sender=Walk)
def on_items(change: Change, **details: Any) -> None:
    if "is_published" in change.fields:
        note_publication(change)
    note_update(change.model, change.ids(), are_gone=Write.DELETE in change.writes)


@receiver(rows_changed, sender=Credit)
@receiver(rows_changed, sender=Decision)
@receiver(rows_changed, sender=Introduction)
@receiver(rows_changed, sender=Judgement)
@receiver(rows_changed, sender=OtherGenre)
@receiver(rows_changed, sender=Picture)
@receiver(rows_changed, sender=Prediction)
@receiver(rows_changed, sender=Stop)
def on_parts_of_items(change: Change, **details: Any) -> None:
    if change.fields == {"scaled_image"}:
        return
    for key, model in {"place_id": Place, "track_id": Track, "walk_id": Walk}.items():
        if key in change.model.change_keys and change.may_concern(model):
            note_update(model, change.ids(key))


@receiver(rows_changed, sender=Introduction)
@receiver(rows_changed, sender=Place)
def on_stops_places(change: Change, **details: Any) -> None:
    if change.model is Introduction or (_is_edit(change) and change.fields & OF_STOPS):
        ids = change.ids("id" if change.model is Place else "place_id")
        stops = Stop.objects.all() if ids is None else Stop.objects.filter(Among("place_id", ids))
        note_update(Walk, set(stops.values_list("walk", flat=True)))


@receiver(post_delete, sender=Stop)
def on_stop_deletion(instance: Stop, origin: Any, **details: Any) -> None:
    if getattr(origin, "model", type(origin)) is Place:  # A cascade is not reported.
        note_update(Walk, [instance.walk_id])


@receiver(rows_changed, sender=Genre)
@receiver(rows_changed, sender=Musician)
def on_names_in_tracks(change: Change, **details: Any) -> None:
    if not (_is_edit(change) and "name" in change.fields):
        return
    if (ids := change.ids()) is None:
        note_update(Track, None)
    elif change.model is Genre:
        note_update(Track, set(Track.objects.of_genres(ids).values_list("pk", flat=True)))
    else:
        credits = Credit.objects.filter(Among("musician_id", ids))
        note_update(Track, set(credits.values_list("track", flat=True)))


@receiver(rows_changed, sender=Tag)
@receiver(rows_changed, sender=Translation)
def on_vocabulary(change: Change, **details: Any) -> None:
    if change.model is Translation or _is_edit(change):
        note_update(Place, None)
        note_update(Track, None)


def _is_edit(change: Change) -> bool:
    """Nothing refers to a row that has only just been added."""
    return change.writes not in (Write.ADD, Write.ADD | Write.LOAD)
