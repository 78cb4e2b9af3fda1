"""Finding walks, as `apps.catalog.search` finds places. They are few, so nothing is kept."""

from collections import defaultdict

from django.db.models import QuerySet

from apps.catalog.search import SearchIndex, entry_of, search_descriptions
from apps.core.texts import translated_names
from apps.guides.models import Stop, Walk


def search_walks(walks: QuerySet[Walk], text: str) -> list[int]:
    """Return their ids, the best match first. A walk is also found by where its stops are."""
    if not text:
        return list(walks.values_list("pk", flat=True))
    cities: dict[int, set[str]] = defaultdict(set)
    country: dict[int, str] = {}
    stops = Stop.objects.public().order_by()
    for pk, city, code in stops.values_list("walk", "place__city", "place__country").distinct():
        cities[pk].add(city)
        country[pk] = max(code, country.get(pk, ""))
    entries = (
        entry_of(pk, [name, *(translated or {}).values()], cities[pk], "", country.get(pk, ""))
        for pk, name, translated in walks.values_list("pk", "name", translated_names())
    )
    return SearchIndex(entries).search(text) or search_descriptions(walks, text)
