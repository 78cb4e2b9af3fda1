"""Which spoken introduction is heard at a place, or at a stop of a walk."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Q

from apps.catalog.models import Place
from apps.core import languages
from apps.core.lookups import Among
from apps.core.versioned_cache import versioned
from apps.guides.models import Introduction, Walk


def introduction_for(place: Place) -> Introduction | None:
    """Return the place's own in the active language. One in another language is never played."""
    if (place.pk, languages.active()) not in _introduced():
        return None
    return introductions_along(None, [place.pk]).get(place.pk)


def introductions_along(walk: Walk | None, place_ids: Collection[int]) -> dict[int, Introduction]:
    """Return those in the active language, by place id."""
    language, found = languages.active(), in_every_language(walk, place_ids)
    return {pk: heard[language] for pk, heard in found.items() if language in heard}


def in_every_language(
    walk: Walk | None, place_ids: Collection[int]
) -> dict[int, dict[str, Introduction]]:
    """Return them by place id and language. A stop's own goes before its place's."""
    rows = Introduction.objects.filter(
        Among("place_id", place_ids), Q(walk=None) | Q(walk=walk.pk if walk else None)
    )
    found: dict[int, dict[str, Introduction]] = defaultdict(dict)
    for introduction in sorted(rows, key=lambda one: (one.language, one.walk_id or 0)):
        found[introduction.place_id][introduction.language] = introduction
    return dict(found)


@versioned("introductions")
def _introduced() -> frozenset[tuple[int, str]]:
    """Most places have none, and so their pages need not ask."""
    return frozenset(Introduction.objects.filter(walk=None).values_list("place", "language"))
