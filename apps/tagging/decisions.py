"""Recording what a curator says of an item's tags."""

from collections.abc import Set

from django.db import transaction

from apps.catalog.models import Place, Track
from apps.tagging.models import Decision
from apps.tagging.models.evidence import about
from apps.tagging.signals import announce_labels


@transaction.atomic
def decide(
    item: Place | Track, accepted: Set[int], rejected: Set[int], undecided: Set[int] = frozenset()
) -> None:
    """Say yes to some tags, no to others, and take back the word on others. The rest stand."""
    decision, _ = Decision.objects.select_for_update().get_or_create(
        source=Decision.Source.CURATOR, **about(item)
    )
    decision.accepted = sorted({*decision.accepted, *accepted} - {*rejected, *undecided})
    decision.rejected = sorted({*decision.rejected, *rejected} - {*accepted, *undecided})
    if decision.accepted or decision.rejected:
        decision.save()
    else:
        decision.delete()
    announce_labels(item)
