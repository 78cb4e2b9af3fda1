"""Turning what a curator or an app sends into a walk's stops."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import QuerySet

from apps.catalog.models import Place
from apps.catalog.queries import places_by_id
from apps.core.exceptions import ExpectedError
from apps.guides.lost_stops import note_lost
from apps.guides.models import Stop, Walk


def stops_at(visits: Sequence[tuple[int, int]], places: QuerySet[Place]) -> list[Stop]:
    """Return unsaved stops for (place id, seconds) pairs, if each is one of these places."""
    found = places_by_id(places, [place_id for place_id, _ in visits])
    for place_id, _ in visits:
        if place_id not in found:
            raise ExpectedError(f"There is no place with the id {place_id}.")
    return [Stop(place=found[place_id], visit_s=visit_s) for place_id, visit_s in visits]


@transaction.atomic
def save_walk(walk: Walk, stops: Iterable[Stop]) -> None:
    """Save a walk with exactly these stops. Its row is locked first, so two editors never mix."""
    walk.save()
    new = [
        Stop(walk=walk, place=stop.place, position=position, visit_s=stop.visit_s)
        for position, stop in enumerate(stops)
    ]
    walk.stops.all().delete()
    Stop.objects.bulk_create(new)
    note_lost((stop for stop in new if not stop.is_public), is_dismissed=True)  # Chosen as drafts.
