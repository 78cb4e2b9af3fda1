"""The published places, their spellings, and tracks' genres."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from django.db.models import Count, Q, QuerySet

from apps.catalog.models import OtherGenre, Place, PlaceAlias, Track
from apps.core.names import fold
from apps.core.versioned_cache import versioned


def published_places() -> QuerySet[Place]:
    return Place.objects.filter(is_published=True)


def places_by_id(places: QuerySet[Place], ids: Collection[int]) -> dict[int, Place]:
    """Like `in_bulk`, but the id of a place that was merged gives the one that was kept."""
    found = places.in_bulk(ids)
    if gone := set(ids) - found.keys():
        merged = PlaceAlias.objects.filter(former_id__in=gone).values_list("former_id", "place")
        survivors = places.in_bulk([pk for _, pk in merged])
        found |= {former_id: survivors[pk] for former_id, pk in merged if pk in survivors}
    return found


def place_by_id(places: QuerySet[Place], pk: int) -> Place | None:
    return places.filter(pk=pk).first() or places.filter(aliases__former_id=pk).first()


def genres_of(tracks: QuerySet[Track], field: str = "name") -> Iterator[tuple[int, Any]]:
    """Yield a track's id with this field of each genre. Its main genre comes before its others."""
    column = f"genre__{field}"
    main = tracks.prefetch_related(None).exclude(genre=None).order_by("pk")
    yield from main.values_list("pk", column).iterator()
    others = OtherGenre.objects.additional().filter(track__in=tracks.values("pk"))
    yield from others.values_list("track", column).iterator()


@versioned("places", maxsize=3)
def spellings(field: str) -> Mapping[str, list[str]]:
    """Return how places spell each kind, city or country, by folded text, the commonest first."""
    counts = Place.objects.exclude(**{field: ""}).values_list(field).annotate(places=Count("pk"))
    found: dict[str, list[str]] = {}
    for text, _ in counts.order_by("-places", field):
        found.setdefault(fold(text), []).append(text)
    return found


def spelt_like(field: str, text: str) -> Q:
    """Match the places that have this kind or city, whatever its case and accents."""
    return Q(**{f"{field}__in": [text, *spellings(field).get(fold(text), ())]})
