"""Places as the checks read them from the database, and their verdicts as they are stored."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from apps.catalog.models import Place
from apps.catalog.policies import Sensitivity
from apps.core.batches import batches
from apps.core.bulk import upsert
from apps.core.changes import gathered
from apps.core.staging import Staging
from apps.core.texts import all_keys, by_language
from apps.core.transactions import lock_rows
from apps.tagging.models import SensitivityCheck
from apps.tagging.places.facts import Facts, Verdict

TEXT_FIELDS = {*Facts._fields, *all_keys()} - {"year"}


class Record(NamedTuple):
    pk: int
    is_demo: bool
    sensitivity: str
    suggested_sensitivity: str
    sensitivity_cues: list[str]
    checked_digest: str | None
    checked_by_model: bool | None
    facts: Facts

    @property
    def digest(self) -> str:
        texts = (*self.facts.texts, *self.facts.translations)
        return hashlib.blake2b(repr(texts).encode(), digest_size=16).hexdigest()


def records_of(places: QuerySet[Place]) -> list[Record]:
    own = (*Record._fields[:5], "sensitivity_check__digest", "sensitivity_check__by_model")
    rows = places.order_by("pk").values_list(*own, *Facts._fields)
    return [
        Record._make([*row[: len(own)], Facts._make([*row[len(own) : -1], by_language(row[-1])])])
        for row in rows
    ]


def uncheck_redescribed(places: QuerySet[Place]) -> None:
    """Have the places whose texts have changed since their verdict checked again.

    Remembrance stands meanwhile: the word list must not lift what the text model may have found.
    """
    checked = records_of(places.exclude(suggested_sensitivity="").exclude(sensitivity_check=None))
    for ids in batches(record.pk for record in checked if record.digest != record.checked_digest):
        SensitivityCheck.objects.filter(place__in=ids).update(by_model=False)
        others = Place.objects.filter(pk__in=ids).exclude(
            suggested_sensitivity=Sensitivity.REMEMBRANCE
        )
        others.update(suggested_sensitivity="", sensitivity_cues=[])


def stage_unchecking(staging: Staging, redescribed: Collection[Place]) -> None:
    """Do the same for an import, which knows whose texts it changes, and has no time to look."""
    checks = SensitivityCheck.objects.filter(by_model=True).only("place")
    stale = [c for ids in batches(p.pk for p in redescribed) for c in checks.filter(place__in=ids)]
    for check in stale:
        check.by_model = False
    others = [p for p in redescribed if p.suggested_sensitivity != Sensitivity.REMEMBRANCE]
    for place in others:
        place.suggested_sensitivity, place.sensitivity_cues = "", []
    staging.update(others, ["suggested_sensitivity", "sensitivity_cues"])
    staging.update(stale, ["by_model"])


def store_verdicts(
    records: Sequence[Record], verdicts: Sequence[Verdict], *, by_model: bool
) -> list[int]:
    """Write those that are news, and return the ids of the places whose sensitivity changed."""
    news = [
        (record, verdict)
        for record, verdict in zip(records, verdicts, strict=True)
        if (verdict.sensitivity, verdict.cues)
        != (record.suggested_sensitivity, record.sensitivity_cues)
        or (record.digest, by_model) != (record.checked_digest, record.checked_by_model)
    ]
    return [pk for batch in batches(news) for pk in _store(batch, by_model=by_model)]


@gathered()
def _store(news: Sequence[tuple[Record, Verdict]], *, by_model: bool) -> list[int]:
    # A verdict on texts that were changed or deleted meanwhile is worth nothing.
    lock_rows(checked := Place.objects.filter(pk__in=[record.pk for record, _ in news]))
    current = {record.pk: record for record in records_of(checked)}
    verdicts = {r.pk: v for r, v in news if r.pk in current and current[r.pk].digest == r.digest}
    for (sensitivity, *cues), ids in _grouped(verdicts).items():
        places = Place.objects.filter(pk__in=ids)
        places.update(suggested_sensitivity=sensitivity, sensitivity_cues=cues)
    checks = [
        SensitivityCheck(place_id=pk, digest=current[pk].digest, by_model=by_model)
        for pk in verdicts
    ]
    upsert(SensitivityCheck, checks, on=["place"], update=["digest", "by_model"])
    return [pk for pk, v in verdicts.items() if v.sensitivity != current[pk].suggested_sensitivity]


def _grouped(verdicts: Mapping[int, Verdict]) -> dict[tuple[str, ...], list[int]]:
    groups = defaultdict(list)
    for pk, verdict in verdicts.items():
        groups[verdict.sensitivity, *verdict.cues].append(pk)
    return groups
