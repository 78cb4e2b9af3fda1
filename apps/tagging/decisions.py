"""Recording what a curator says of an item's tags."""

from collections.abc import Set

from django.db import transaction

from apps.catalog.models import Place, Track
from apps.tagging.models import Decision
from apps.tagging.models.evidence import about
from apps.tagging.signals import announce_labels


@transaction.atomic
def decide(item: Place | Track, accepted: Set[int], rejected: Set[int]) -> None:
    """Say yes to some tags and no to others. Earlier decisions on the rest stand."""
    decision, _ = Decision.objects.select_for_update().get_or_create(
        source=Decision.Source.CURATOR, **about(item)
    )
    decision.accepted = sorted({*decision.accepted, *accepted} - {*rejected})
    decision.rejected = sorted({*decision.rejected, *rejected} - {*accepted})
    decision.save()
    announce_labels(item)
