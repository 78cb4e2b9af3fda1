"""Reading the evidence for places or tracks into arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import nan
from typing import Any

import msgspec
import numpy as np
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from numpy.typing import NDArray

from apps.catalog.models import Place, Track
from apps.core.json_rows import json_rows
from apps.core.lookups import Among
from apps.core.versioned_cache import versioned
from apps.tagging.agreement import NO, YES, Basis, Evidence, Flags, without_prompting
from apps.tagging.models import Decision, Judgement, Prediction, Tag
from apps.tagging.models.evidence import Kind


def kind_of(item: Place | Track) -> Kind:
    return "place" if isinstance(item, Place) else "track"


@dataclass(frozen=True)
class ProfileTag:
    tag: Tag
    basis: Basis


@dataclass(frozen=True)
class Profiles:
    """The evidence, with a row for each of `item_ids` and a column for each of `tags`."""

    item_ids: Sequence[int]
    tags: Sequence[Tag]
    evidence: Evidence

    @cached_property
    def row_of(self) -> dict[int, int]:
        return {item_id: row for row, item_id in enumerate(self.item_ids)}

    def of(self, item_id: int) -> list[ProfileTag]:
        """Return the item's tags by the best evidence, and what each rests on."""
        row = self.row_of[item_id]
        return [
            ProfileTag(self.tags[column], Basis(self.evidence.basis[row, column]))
            for column in np.flatnonzero(self.evidence.best[row]).tolist()
        ]


def profile_of(item: Place | Track) -> list[ProfileTag]:
    return load_profiles(kind_of(item), [item.pk]).of(item.pk)


def load_profiles(
    kind: Kind, item_ids: Sequence[int], tags: Sequence[Tag] | None = None
) -> Profiles:
    """Read the evidence for these items, on the active tags unless others are given."""
    tags = list(Tag.objects.active()) if tags is None else tags
    row_of = {item_id: row for row, item_id in enumerate(item_ids)}
    column_of = np.full(max((tag.pk for tag in tags), default=0) + 2, -1)
    column_of[[tag.pk for tag in tags]] = range(len(tags))

    def read(evidence: QuerySet[Any], *fields: str) -> list[tuple[Any, ...]]:
        return json_rows(evidence.filter(Among(kind, item_ids)), kind, *fields)

    def count(records: Sequence[tuple[Any, ...]], field: int) -> NDArray[np.int32]:
        """Count how often each item's records list each tag."""
        lists = [record[field] for record in records]
        rows = np.repeat(_array(row_of[r[0]] for r in records), _array(map(len, lists)))
        columns = column_of.take(_array(chain.from_iterable(lists)), mode="clip")
        cells = (rows * len(tags) + columns)[columns >= 0]
        counts = np.bincount(cells, minlength=len(item_ids) * len(tags))
        return counts.reshape(len(item_ids), len(tags)).astype(np.int32)

    # Of the anonymous answers from one address, only the latest counts.
    judgements = Judgement.objects.order_by("pk")
    answers = read(judgements, "offered", "chosen", "address_hash", "prompted")
    answers = list({(a[0], a[3] or number): a for number, a in enumerate(answers)}.values())
    offered, chosen = count(answers, 1), count(answers, 2)
    if prompts := [(a[0], a[4], set(a[4]).intersection(a[2])) for a in answers if a[4]]:
        offered, chosen = without_prompting(
            offered, chosen, prompted=count(prompts, 1), left_ticked=count(prompts, 2)
        )
    decisions = read(Decision.objects.all(), "accepted", "rejected", "source")

    def verdicts(source: str) -> NDArray[np.int8]:
        theirs = [decision for decision in decisions if decision[3] == source]
        return (YES * count(theirs, 1) + NO * count(theirs, 2)).astype(np.int8)

    evidence = Evidence(
        offered=offered,
        chosen=chosen,
        curator=verdicts(Decision.Source.CURATOR),
        demo=verdicts(Decision.Source.DEMO),
        predicted=count(read(Prediction.objects.all(), "predicted"), 1) > 0,
    )
    return Profiles(item_ids, tags, evidence)


@versioned("places")
def places_by_tag() -> dict[int, set[int]]:
    """Return the ids of each tag's places."""
    ids = list(Place.objects.order_by().values_list("pk", flat=True))
    profiles = load_profiles("place", ids)
    return {
        tag.pk: {ids[row] for row in column.nonzero()[0].tolist()}
        for tag, column in zip(profiles.tags, profiles.evidence.best.T, strict=True)
    }


def load_probabilities(
    kind: Kind, item_ids: Sequence[int], tags: Sequence[Tag]
) -> NDArray[np.float32]:
    """Return the predictions' probabilities as (item, tag), with NaN where there is none."""
    row_of = {item_id: row for row, item_id in enumerate(item_ids)}
    # Decoded into these, a large library takes a third of the time that dictionaries would.
    fields = [(f"of_{tag.pk}", float, msgspec.field(default=nan, name=str(tag.pk))) for tag in tags]
    decode = msgspec.json.Decoder(msgspec.defstruct("Probabilities", fields)).decode
    predictions = Prediction.objects.filter(Among(kind, item_ids))
    texts = predictions.values_list(kind, Cast("probabilities", TextField()))
    found = np.full((len(item_ids), len(tags)), nan, np.float32)
    for item_id, text in texts.iterator():
        found[row_of[item_id]] = msgspec.structs.astuple(decode(text))
    return found


def load_opposed(tags: Sequence[Tag]) -> Flags:
    """Return which of these tags are opposites, as a symmetrical (tag, tag) array."""
    pairs = set(Tag.objects.values_list("pk", "opposites"))
    flags = [(one.pk, other.pk) in pairs for one in tags for other in tags]
    return np.array(flags, bool).reshape(len(tags), len(tags))


def _array(numbers: Iterable[int]) -> NDArray[np.intp]:
    return np.fromiter(numbers, np.intp)
