"""Adding scans and plays to their day's counts, each once, and keeping nothing else of them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from apps.catalog.models import Place, Track
from apps.catalog.queries import places_by_id
from apps.core.transactions import locked
from apps.guides.models import Walk
from apps.plays.models import DailyCount, Receipt

MAX_AGE = timedelta(days=90)  # For a phone that was offline.
MAX_CLOCK_ERROR = timedelta(days=1)
RECEIPTS_KEPT_FOR = MAX_AGE + 2 * MAX_CLOCK_ERROR


@dataclass(frozen=True)
class Event:
    """A play if it names a track, and otherwise the scan of a sign."""

    id: UUID
    at: datetime
    place_id: int | None = None
    walk_id: int | None = None
    track_id: int | None = None


@dataclass
class Outcome:
    counted: int = 0
    repeated: int = 0
    ignored: dict[UUID, str] = field(default_factory=dict)  # With the reason.


class Key(NamedTuple):
    day: date
    place_id: int | None
    walk_id: int | None
    track_id: int | None


@locked("counts")
def record(events: Sequence[Event]) -> Outcome:
    """Count what happened, even if the track or the place has been withdrawn since.

    A play at a place that is gone is counted without a place.
    """
    now, outcome = timezone.now(), Outcome()
    today = timezone.localdate(now)
    places = places_by_id(Place.objects.only("pk"), {e.place_id for e in events if e.place_id})
    walk_ids = _existing(Walk, {event.walk_id for event in events})
    track_ids = _existing(Track, {event.track_id for event in events})
    seen = set(Receipt.objects.filter(pk__in=[e.id for e in events]).values_list("pk", flat=True))
    added: Counter[Key] = Counter()
    receipts = []
    for event in events:
        place = places.get(event.place_id or 0)
        walk_id = event.walk_id if event.walk_id in walk_ids and not event.track_id else None
        if event.id in seen:
            outcome.repeated += 1
        elif event.at < now - MAX_AGE:
            outcome.ignored[event.id] = f"It is more than {MAX_AGE.days} days old."
        elif event.at > now + MAX_CLOCK_ERROR:
            outcome.ignored[event.id] = "It is in the future."
        elif event.track_id and event.track_id not in track_ids:
            outcome.ignored[event.id] = "There is no such track."
        elif not (event.track_id or place or walk_id):
            outcome.ignored[event.id] = "There is no such sign."
        else:
            day = timezone.localdate(min(event.at, now))
            added[Key(day, place.pk if place else None, walk_id, event.track_id)] += 1
            seen.add(event.id)
            receipts.append(Receipt(event.id, today))
    outcome.counted = len(receipts)
    Receipt.objects.filter(day__lt=today - RECEIPTS_KEPT_FOR).delete()
    Receipt.objects.bulk_create(receipts)
    _add(added)
    return outcome


def _existing(model: type[Walk | Track], ids: Collection[int | None]) -> set[int]:
    return set(model.objects.filter(pk__in=[pk for pk in ids if pk]).values_list("pk", flat=True))


def _add(added: Counter[Key]) -> None:
    """The caller holds the lock of the counts."""
    candidates = DailyCount.objects.filter(
        Q(place__in={key.place_id for key in added}) | Q(place=None),
        Q(track__in={key.track_id for key in added}) | Q(track=None),
        day__in={key.day for key in added},
        former_place__isnull=True,
        former_walk__isnull=True,
        former_track__isnull=True,
    )
    stored = {Key(row.day, row.place_id, row.walk_id, row.track_id): row for row in candidates}
    rows = [stored.get(key) or DailyCount(**key._asdict()) for key in added]
    for row, number in zip(rows, added.values(), strict=True):
        if row.track_id:
            row.plays += number
        else:
            row.scans += number
    DailyCount.objects.bulk_update([row for row in rows if row.pk], ["scans", "plays"])
    DailyCount.objects.bulk_create(row for row in rows if not row.pk)
