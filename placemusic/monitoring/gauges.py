"""The state of the whole site, read from the database at each scrape."""

from collections.abc import Iterable, Iterator

from django.db.models import Count, Min, QuerySet
from django.utils import timezone
from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily

from apps.catalog.models import Musician, Place, Track
from apps.game.models import Game
from apps.jobs.models import Job, Queue, Status
from apps.recommendations.models import StaleMark


class SiteGauges:
    def collect(self) -> Iterator[Metric]:
        jobs = _by_status(Job.objects.all(), Status.values)
        yield _gauge("jobs", "Jobs that are kept, by status.", "status", jobs)
        yield _gauge(
            "queue_age_seconds", "How long the oldest job has been due.", "queue", _queue_ages_s()
        )
        yield GaugeMetricFamily(
            "placemusic_stale_places", "Places whose rankings await a job.", _stale_places()
        )
        games = _by_status(Game.objects.all(), Game.Status.values)
        yield _gauge("games", "Games, by status.", "status", games)
        sizes = {
            "places": Place.objects.count(),
            "tracks": Track.objects.count(),
            "musicians": Musician.objects.count(),
        }
        yield _gauge("catalogue_items", "The size of the catalogue.", "kind", sizes.items())


def _gauge(name: str, meaning: str, label: str, values: Iterable[tuple[str, float]]) -> Metric:
    gauge = GaugeMetricFamily(f"placemusic_{name}", meaning, labels=[label])
    for key, value in values:
        gauge.add_metric([key], value)
    return gauge


def _by_status(rows: QuerySet[Job] | QuerySet[Game], statuses: list[str]) -> list[tuple[str, int]]:
    counts = dict(rows.order_by().values_list("status").annotate(Count("pk")))
    return [(status, counts.get(status, 0)) for status in statuses]


def _queue_ages_s() -> list[tuple[str, float]]:
    now = timezone.now()
    due = Job.objects.filter(status=Status.QUEUED, due_at__lte=now)
    oldest = dict(due.order_by().values_list("queue").annotate(Min("due_at")))
    return [(queue, (now - oldest.get(queue, now)).total_seconds()) for queue in Queue.values]


def _stale_places() -> int:
    places = Place.objects.all()
    if not StaleMark.objects.filter(place_id=None).exists():
        places = places.filter(pk__in=StaleMark.objects.values("place_id"))
    return places.count()
