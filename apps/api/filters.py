"""Searching and filtering the catalogue.

The database holds neither folded names nor settled profiles, so each process keeps them until a
revision's token changes. They only narrow a query, so a stale one cannot show a draft.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from apps.catalog.geo import longitude_spans
from apps.catalog.models import Credit, Genre, Musician, Place, Track
from apps.catalog.queries import holding, published_places, search_places
from apps.core.names import fold
from apps.core.versioned_cache import versioned
from apps.search.models import IndexRevision
from apps.search.results import search
from apps.tagging.models import Tag
from apps.tagging.profiles import MAX_IDS_IN_QUERY, places_by_tag

Ids = Sequence[int] | QuerySet[Any, int]


def place_ids(options: Mapping[str, Any], tags: Collection[Tag]) -> Ids:
    places = published_places()
    if country := options.get("country"):
        places = places.filter(country__iexact=country)
    if box := options.get("bbox"):
        west, south, east, north = box
        spans = Q(*(("longitude__range", s) for s in longitude_spans(west, east)), _connector=Q.OR)
        places = places.filter(spans, latitude__range=(south, north))

    wanted = []
    for field in ("city", "kind"):
        if text := options.get(field):
            wanted.append(_places_by(field).get(fold(text), set()))
    if text := options.get("search"):
        wanted.append(set(search_places(text, ("name", "city"))))
    if tags:
        tagged = places_by_tag()
        wanted += [tagged.get(tag.pk, set()) for tag in tags]
    return _among(places, set.intersection(*wanted) if wanted else None)


def track_ids(options: Mapping[str, Any], tags: Collection[Tag]) -> Ids:
    tracks = Track.objects.cleared() if options["playable"] else Track.objects.all()
    if options["instrumental"]:
        tracks = tracks.instrumental()
    if name := options.get("genre"):
        key = Genre(name=name).key
        tracks = tracks.filter(genre__in=[one for one in Genre.objects.all() if one.key == key])
    if musician_id := options.get("musician"):
        tracks = tracks.filter(pk__in=Credit.objects.filter(musician=musician_id).values("track"))

    if text := options.get("search"):
        found = search(text).track_ids
    elif tags:
        found = _tracks_by_title(IndexRevision.current().token)
    else:
        return _among(tracks, None)
    if tags:
        found = list(filter(_tracks_with(tags).__contains__, found))
    if tracks.query.has_filters():
        allowed = set(_among(tracks.order_by(), set(found)))
        found = list(filter(allowed.__contains__, found))
    return found


def musician_ids(options: Mapping[str, Any]) -> Ids:
    if text := options.get("search"):
        return holding(_musician_names(IndexRevision.current().token), text)
    return _among(Musician.objects.all(), None)


def _among(items: QuerySet[Any], wanted_ids: set[int] | None) -> Ids:
    """Return the ids of the wanted items, in the query's order."""
    ids = items.values_list("pk", flat=True)
    if wanted_ids is None:
        return ids
    if len(wanted_ids) <= MAX_IDS_IN_QUERY:
        return list(ids.filter(pk__in=wanted_ids))
    return [pk for pk in ids if pk in wanted_ids]


@versioned("places", maxsize=2)
def _places_by(field: str) -> dict[str, set[int]]:
    ids = defaultdict(set)
    for pk, text in Place.objects.order_by().values_list("pk", field):
        ids[fold(text)].add(pk)
    return ids


@lru_cache(maxsize=1)
def _tracks_by_title(token: UUID) -> list[int]:
    return list(Track.objects.values_list("pk", flat=True))


@lru_cache(maxsize=1)
def _musician_names(token: UUID) -> list[tuple[int, str]]:
    return [(pk, fold(name)) for pk, name in Musician.objects.values_list("pk", "name")]


def _tracks_with(tags: Collection[Tag]) -> set[int]:
    """By the profiles of the last refresh: reading them anew takes seconds in a large catalogue."""
    from apps.recommendations.library import current_library  # It needs numpy.

    tracks = current_library().tracks
    rows = set.intersection(*(set(tracks.named_by(("tag", tag.pk)).tolist()) for tag in tags))
    return {tracks.ids[row] for row in rows}
