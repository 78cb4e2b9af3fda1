from collections.abc import Sequence
from typing import Any

from apps.catalog.models import Alias, Musician
from apps.core.names import fold
from apps.core.transactions import CATALOGUE, locked
from apps.curation.history.recorder import merging
from apps.curation.merges.relations import repoint
from apps.knowledge.models import Link


@locked(CATALOGUE)
def merge_musicians(survivor: Musician, others: Sequence[Musician], author: Any) -> None:
    """Give the survivor all that the others have, and delete them."""
    with merging(survivor, others, author):
        for other in others:
            _absorb(survivor, other)
        survivor.save()


def _absorb(survivor: Musician, other: Musician) -> None:
    decided = Link.objects.exclude(decision__in=["", Link.NONE])
    if decided.filter(musician=other).exists():  # A curator's choice outranks a match by name.
        Link.objects.filter(musician=survivor).exclude(pk__in=decided).delete()
    repoint(other, survivor)

    Alias.objects.get_or_create(musician=survivor, name=other.name)
    if other.imported_as not in {"", fold(other.name)}:
        Alias.objects.get_or_create(musician=survivor, name=other.imported_as)
    if other.description not in survivor.description:
        survivor.description = f"{survivor.description}\n\n{other.description}".strip()
        survivor.mark_edited(["description"])
    if other.iri and not survivor.iri:
        survivor.iri = other.iri
        survivor.mark_edited({"iri"}.intersection(other.edited))
    survivor.musicbrainz_id = survivor.musicbrainz_id or other.musicbrainz_id
    survivor.born = survivor.born or other.born
    survivor.is_demo &= other.is_demo
    other.delete()
