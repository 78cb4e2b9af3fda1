"""Recording what a curator says of an item's tags."""

from collections.abc import Mapping, Set

from django.db import transaction

from apps.catalog.models import Place, Track
from apps.core.bulk import upsert
from apps.tagging.models import Decision, Tag
from apps.tagging.models.evidence import about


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


def decide_for_places(place_ids: Set[int], accepted: Set[int], rejected: Set[int]) -> list[int]:
    """Do the same for many places, whose rows the caller holds. Return those that it changed."""
    source = Decision.Source.CURATOR
    stored = {d.place_id: d for d in Decision.objects.filter(source=source, place__in=place_ids)}
    changed = {}
    for pk in place_ids:
        decision = stored.get(pk) or Decision(place_id=pk, source=source)
        if not (accepted <= {*decision.accepted} and rejected <= {*decision.rejected}):
            decision.accepted = sorted({*decision.accepted, *accepted} - {*rejected})
            decision.rejected = sorted({*decision.rejected, *rejected} - {*accepted})
            changed[pk] = decision
    if changed:
        upsert(
            Decision, [*changed.values()], on=["place", "source"], update=["accepted", "rejected"]
        )
    return list(changed)


def verdicts_on(item: Place | Track) -> dict[int, bool]:
    """Return curators' yes or no for each tag that they have decided, by its id."""
    decision = Decision.objects.filter(source=Decision.Source.CURATOR, **about(item)).first()
    if decision is None:
        return {}
    return dict.fromkeys(decision.accepted, True) | dict.fromkeys(decision.rejected, False)


def in_words(verdicts: Mapping[int, bool | None]) -> str:
    """Return "Calm yes, Sad no"."""
    words = {True: "yes", False: "no", None: "undecided"}
    tags = Tag.objects.filter(pk__in=verdicts)
    return ", ".join(f"{tag} {words[verdicts[tag.pk]]}" for tag in tags)
