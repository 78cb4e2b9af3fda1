"""What visitors may browse."""

from django.db.models import Count, OuterRef, QuerySet, Subquery

from apps.guides.models import Stop, Walk


def published_walks() -> QuerySet[Walk]:
    """Each has its `stop_count` and its first `city`. One with nowhere to stop is left out."""
    stops = Stop.objects.filter(
        walk=OuterRef("pk"), place__is_published=True, place__latitude__isnull=False
    )
    counts = stops.order_by().values("walk").annotate(count=Count("pk")).values("count")
    return (
        Walk.objects.defer("route", "description")
        .annotate(stop_count=Subquery(counts), city=Subquery(stops.values("place__city")[:1]))
        .filter(is_published=True, stop_count__isnull=False)
    )
