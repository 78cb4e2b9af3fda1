"""What a report says of a place, a walk or a track. A count keeps it when its item is deleted."""

from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet

from apps.catalog.models import Place, Role, Track
from apps.core.batches import batches
from apps.guides.models import Walk

Description = dict[str, Any]

PLACE_COLUMNS = ["place_id", "place", "city", "country"]
TRACK_COLUMNS = [
    "track_id",
    "title",
    "isrc",
    "composers",
    "performers",
    "album",
    "year",
    "duration_s",
    "licence",
    "attribution",
]


def describe(kind: str, ids: Collection[int]) -> dict[int, Description]:
    """`kind` is the name of a count's field: place, walk or track."""
    items: QuerySet[Any]
    items, description_of = {
        "place": (Place.objects.only("name", "city", "country"), _place),
        "walk": (Walk.objects.only("name"), _walk),
        "track": (Track.objects.with_credits(), _track),
    }[kind]
    return {
        item.pk: description_of(item)
        for some in batches(list(ids))
        for item in items.filter(pk__in=some)
    }


def _place(place: Any) -> Description:
    return dict(zip(PLACE_COLUMNS, [place.pk, place.name, place.city, place.country], strict=True))


def _walk(walk: Any) -> Description:
    return {"walk_id": walk.pk, "walk": walk.name}


def _track(track: Any) -> Description:
    def credited(role: Role) -> str:
        return "; ".join(one.musician.name for one in track.credits.all() if one.role == role)

    return {
        "track_id": track.pk,
        "title": track.title,
        "isrc": track.isrc,
        "composers": credited(Role.COMPOSER),
        "performers": credited(Role.PERFORMER),
        "album": track.album,
        "year": track.year,
        "duration_s": round(track.duration_s),
        "licence": track.licence,
        "attribution": track.full_attribution,
    }
