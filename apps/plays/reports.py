"""A period's counts, for the chart and for a collecting society."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import IO, Any

from django.db.models import QuerySet, Sum

from apps.core.sheets import escape
from apps.plays.descriptions import PLACE_COLUMNS, TRACK_COLUMNS, Description, describe
from apps.plays.models import DailyCount

MAX_DAYS_SHOWN = 92  # A longer period is shown by month.
MOST_LISTED = 20

Counts = QuerySet[DailyCount]


def counts_between(first: date | None, last: date | None) -> Counts:
    """Both days are included."""
    return DailyCount.objects.filter(day__range=(first or date.min, last or date.max))


def timeline(first: date, last: date) -> dict[str, list[int]]:
    """Return the scans and the plays of each day or month, with the empty ones too."""
    days = [first + timedelta(days=offset) for offset in range((last - first).days + 1)]
    length = len("2000-01-01" if len(days) <= MAX_DAYS_SHOWN else "2000-01")
    totals = {day.isoformat()[:length]: [0, 0] for day in days}
    for row in _summed(counts_between(first, last), "day"):
        total = totals[row["day"].isoformat()[:length]]
        total[0] += row["scans"]
        total[1] += row["plays"]
    return totals


def leaders(counts: Counts, kind: str) -> list[Description]:
    """Return the places, walks or tracks that were played and scanned most."""
    counts = counts.exclude(**{kind: None, f"former_{kind}__isnull": True})
    rows = _summed(counts, kind, f"former_{kind}").order_by("-plays", "-scans", kind)
    return list(_described(rows[:MOST_LISTED], [kind]))


def write_plays(file: IO[str], counts: Counts, *, totals: bool = False) -> None:
    """Write a row for each day, place and track, or with `totals` for each track."""
    kinds = ["track"] if totals else ["place", "track"]
    keys = [] if totals else ["day"]
    keys += [name for kind in kinds for name in (kind, f"former_{kind}")]
    rows = _summed(counts.filter(plays__gt=0), *keys).order_by(*keys)
    columns = [*([] if totals else ["day", *PLACE_COLUMNS]), *TRACK_COLUMNS, "plays"]
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([escape(row.get(name)) for name in columns] for row in _described(rows, kinds))


def _summed(counts: Counts, *keys: str) -> QuerySet[DailyCount, Any]:
    return counts.values(*keys).annotate(scans=Sum("scans"), plays=Sum("plays"))


def _described(rows: Iterable[dict[str, Any]], kinds: Sequence[str]) -> Iterator[Description]:
    """Put each item's description in place of its id. `former_place` and the like stay."""
    rows = list(rows)
    live = {kind: describe(kind, {row[kind] for row in rows} - {None}) for kind in kinds}
    for row in rows:
        for kind in kinds:
            row |= live[kind].get(row.pop(kind)) or row[f"former_{kind}"] or {}
        yield row
