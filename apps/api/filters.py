"""Searching and filtering the lists.

The database holds neither folded names nor settled profiles, so `search` and `tags` ask what each
process keeps of them. They only narrow a query, so a stale answer cannot show a draft.
"""

from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django_filters.rest_framework import FilterSet

from apps.api.filter_fields import BoxFilter, IdFilter, ListFilter, SwitchFilter, TextFilter
from apps.api.languages import in_callers_language
from apps.api.serializers.queries import INSTRUMENTAL, PLAYABLE, TAGS
from apps.api.tag_words import Wording
from apps.catalog.geo import longitude_spans
from apps.catalog.models import Credit, Genre, PlaceAlias
from apps.catalog.queries import spelt_like
from apps.catalog.search import SearchIndex, entry_of, search_published_places
from apps.core.lookups import Among
from apps.guides.search import search_walks
from apps.search.results import search, search_musicians, tracks_by_title
from apps.tagging.models import Tag
from apps.tagging.profiles import places_by_tag

Ids = Sequence[int] | QuerySet[Any, int]


class Selection:
    """Rows in the order of their ids, for a paginator. A search may find too many for SQL."""

    def __init__(self, rows: QuerySet[Any], ids: Ids) -> None:
        self.rows, self.ids = rows, ids

    def __len__(self) -> int:
        return self.ids.count() if isinstance(self.ids, QuerySet) else len(self.ids)

    def __getitem__(self, page: slice) -> list[Any]:
        return self.read(list(self.ids[page]))

    def read(self, ids: list[int]) -> list[Any]:
        found = self.rows.in_bulk(ids)
        return [found[pk] for pk in ids if pk in found]

    def among(self, wanted: set[int]) -> "Selection":
        if isinstance(self.ids, QuerySet):
            return Selection(self.rows, self.ids.filter(Among("pk", wanted)))
        return Selection(self.rows, [pk for pk in self.ids if pk in wanted])

    def ids_after(self, last_id: int, count: int) -> list[int]:
        """Return the lowest ids above this one."""
        if isinstance(self.ids, QuerySet):
            return list(self.ids.filter(pk__gt=last_id).order_by("pk")[:count])
        return sorted(pk for pk in self.ids if pk > last_id)[:count]


class SearchFilterSet(FilterSet):
    """The database applies every filter but `search` and `tags`, which `find` then applies."""

    def filter_queryset(self, queryset: QuerySet[Any]) -> Selection:
        options = dict(self.form.cleaned_data)
        text, words = options.pop("search"), options.pop("tags", None)
        for name, value in options.items():
            queryset = self.filters[name].filter(queryset, value)
        tags = Wording(self.request).read(words) if words else []
        with in_callers_language(self.request):  # A search takes their names for countries.
            return Selection(self.queryset, self.find(queryset.prefetch_related(None), text, tags))

    def find(self, rows: QuerySet[Any], text: str, tags: Collection[Tag]) -> Ids:
        raise NotImplementedError


class PlaceFilterSet(SearchFilterSet):
    search = TextFilter(
        help_text="Parts of a name in any language, a city, a kind or a country. Best first."
    )
    source_id = TextFilter(method="by_source_id", help_text="Its id in your own system.")
    city = TextFilter(method="by_spelling", help_text="The whole name.")
    country = TextFilter(lookup_expr="iexact", help_text="A code, such as DE.")
    kind = TextFilter(method="by_spelling", help_text="Such as church.")
    tags = ListFilter(help_text=TAGS)
    bbox = BoxFilter(method="in_box", help_text="west,south,east,north")

    def by_spelling(self, places: QuerySet[Any], field: str, text: str) -> QuerySet[Any]:
        return places.filter(spelt_like(field, text))

    def by_source_id(self, places: QuerySet[Any], name: str, text: str) -> QuerySet[Any]:
        """That of a place that was merged gives the one that was kept."""
        aliases = PlaceAlias.objects.filter(values__source_id=text)
        return places.filter(Q(source_id=text) | Q(pk__in=aliases.values("place")))

    def in_box(self, places: QuerySet[Any], name: str, box: Sequence[float]) -> QuerySet[Any]:
        west, south, east, north = box
        spans = longitude_spans(west, east)
        across = Q(longitude__range=spans[0]) | Q(longitude__range=spans[-1])
        return places.filter(across, latitude__range=(south, north))

    def find(self, rows: QuerySet[Any], text: str, tags: Collection[Tag]) -> Ids:
        found = search_published_places(text) if text else []
        wanted = [set(found)] if text else []
        if tags:
            tagged = places_by_tag()
            wanted += [tagged.get(tag.pk, set()) for tag in tags]
        ids = _among(
            rows.order_by() if text else rows, set.intersection(*wanted) if wanted else None
        )
        return list(filter(set(ids).__contains__, found)) if text else ids


class TrackFilterSet(SearchFilterSet):
    search = TextFilter(
        help_text="A title, a musician, a genre or words from the game. Best first."
    )
    genre = TextFilter(method="of_genre", help_text="A genre's name.")
    musician = IdFilter(method="by_musician", help_text="A musician's id.")
    tags = ListFilter(help_text=TAGS)
    playable = SwitchFilter(method=lambda tracks, *_: tracks.cleared(), help_text=PLAYABLE)
    instrumental = SwitchFilter(
        method=lambda tracks, *_: tracks.instrumental(), help_text=INSTRUMENTAL
    )

    def of_genre(self, tracks: Any, name: str, text: str) -> QuerySet[Any]:
        key = Genre(name=text).key
        return tracks.of_genres([one for one in Genre.objects.all() if one.key == key])

    def by_musician(self, tracks: QuerySet[Any], name: str, pk: int) -> QuerySet[Any]:
        return tracks.filter(pk__in=Credit.objects.filter(musician=pk).values("track"))

    def find(self, rows: QuerySet[Any], text: str, tags: Collection[Tag]) -> Ids:
        if not (text or tags):
            return _among(rows, None)
        found = search(text).track_ids if text else tracks_by_title()
        if tags:
            found = list(filter(_tracks_with(tags).__contains__, found))
        if any(self.form.cleaned_data[name] for name in self.filters.keys() - {"search", "tags"}):
            allowed = set(_among(rows.order_by(), set(found)))
            found = list(filter(allowed.__contains__, found))
        return found


class MusicianFilterSet(SearchFilterSet):
    search = TextFilter(help_text="Parts of a name.")

    def find(self, rows: QuerySet[Any], text: str, tags: Collection[Tag]) -> Ids:
        if text:
            return search_musicians(text)
        return _among(rows, None)


class WalkFilterSet(SearchFilterSet):
    search = TextFilter(help_text="Parts of a name in any language, or a city. Best first.")

    def find(self, rows: QuerySet[Any], text: str, tags: Collection[Tag]) -> Ids:
        return search_walks(rows, text)


class BundleFilterSet(SearchFilterSet):
    search = TextFilter(help_text="Parts of a name.")

    def find(self, rows: QuerySet[Any], text: str, tags: Collection[Tag]) -> Ids:
        names = rows.values_list("pk", Coalesce("walk__name", "city"))
        return SearchIndex(entry_of(pk, [name]) for pk, name in names).search(text)


def _among(items: QuerySet[Any], wanted_ids: set[int] | None) -> Ids:
    """Return the ids of the wanted items, in the query's order."""
    ids = items.values_list("pk", flat=True)
    return ids if wanted_ids is None else list(ids.filter(Among("pk", wanted_ids)))


def _tracks_with(tags: Collection[Tag]) -> set[int]:
    """By the profiles of the last refresh: reading them anew takes seconds in a large catalogue."""
    from apps.recommendations.library import current_library  # It needs numpy.

    tracks = current_library().tracks
    rows = set.intersection(*(set(tracks.named_by(("tag", tag.pk)).tolist()) for tag in tags))
    return set(tracks.ids[list(rows)].tolist())
