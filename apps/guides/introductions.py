"""Which spoken introduction is heard at a place, or at a stop of a walk."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Q

from apps.catalog.models import Place
from apps.core import languages
from apps.core.lookups import Among
from apps.core.versioned_cache import versioned
from apps.guides.models import Introduction, Walk
from apps.recommendations.nearby import Spot


def introduction_for(place: Place | Spot) -> Introduction | None:
    """Return the place's own in the active language. One in another language is never played."""
    return _of_places().get((place.pk, languages.active()))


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


@versioned("places")
def _of_places() -> dict[tuple[int, str], Introduction]:
    """Each takes an upload, so they are few. Keeping them saves every place's page a query."""
    return {(one.place_id, one.language): one for one in Introduction.objects.filter(walk=None)}
