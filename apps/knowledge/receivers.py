"""What follows from a curator's change to the graph."""

from typing import Any

from django.dispatch import receiver

from apps.catalog.signals import places_changed
from apps.core.changes import Change, rows_changed
from apps.core.versioned_cache import renew
from apps.knowledge.models import AddedFact, Era, RejectedFact, RejectedTie, Source, Weighting
from apps.knowledge.signals import graph_changed


@receiver(rows_changed, sender=AddedFact)
@receiver(rows_changed, sender=Era)
@receiver(rows_changed, sender=RejectedFact)
@receiver(rows_changed, sender=Weighting)
def on_graph_rows(sender: type, **details: Any) -> None:
    graph_changed.send(sender)


@receiver(graph_changed, sender=RejectedFact)
@receiver(graph_changed, sender=Source)
def on_labels(**details: Any) -> None:
    renew("places")  # Their cities may have other names now.


@receiver(rows_changed, sender=RejectedTie)
def on_rejected_ties(change: Change, **details: Any) -> None:
    places_changed.send(RejectedTie, place_ids=change.ids("place_id"))
