"""Noting that a published walk has lost a stop, whoever or whatever took it away.

Signs on the street do not follow the catalogue, so the admin shows each loss until it is dismissed.
"""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet

from apps.guides.models import LostStop, Stop


def note_lost(stops: Iterable[Stop], *, is_dismissed: bool = False) -> None:
    """A loss that is known already stays as it is."""
    lost = [
        LostStop(
            walk_id=stop.walk_id,
            place_id=stop.place_id,
            place_name=stop.place.name,
            is_dismissed=is_dismissed,
        )
        for stop in stops
    ]
    LostStop.objects.bulk_create(lost, ignore_conflicts=True)


def review_stops() -> None:
    """Note the stops that visitors no longer see, and forget those that are back."""
    note_lost(Stop.objects.hidden().filter(walk__is_published=True))
    back = Stop.objects.public().filter(walk=OuterRef("walk"), place=OuterRef("place_id"))
    LostStop.objects.filter(Exists(back)).delete()


def undismissed() -> QuerySet[LostStop]:
    lost = LostStop.objects.filter(is_dismissed=False, walk__is_published=True)
    return lost.select_related("walk").defer("walk__route")
