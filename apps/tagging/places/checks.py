"""Checking how sensitive the places in the database are."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

from django.conf import settings
from django.db.models import Q

from apps.catalog.models import Place
from apps.core.changes import written_by
from apps.core.exceptions import ExpectedError
from apps.jobs.progress import Progress
from apps.tagging.places import encoder, sensitivity
from apps.tagging.places.facts import Verdict, passages_of
from apps.tagging.places.meanings import Meanings, meanings_of
from apps.tagging.places.records import Record, records_of, store_verdicts
from apps.tagging.places.vectors import VectorStore


def check_by_words(records: Sequence[Record]) -> list[int]:
    """Check the unchecked with no model, and return the ids of those whose sensitivity changed."""
    records = [record for record in records if not record.suggested_sensitivity]
    verdicts = [sensitivity.by_words(record.facts) for record in records]
    return store_verdicts(records, verdicts, by_model=False)


class Reader:
    """Judges places by the text model, and by what curators had decided when it first did."""

    def __init__(self, progress: Progress) -> None:
        self.store = VectorStore(progress)

    def read(self, records: Sequence[Record]) -> tuple[Meanings, list[Verdict]]:
        meanings, verdicts = self._judge(records)
        if lessons := self._lessons:
            verdicts = [
                verdict if record.sensitivity else lessons.apply(record.facts, vector, verdict)
                for record, vector, verdict in zip(records, meanings.vectors, verdicts, strict=True)
            ]
        return meanings, verdicts

    def _judge(self, records: Sequence[Record]) -> tuple[Meanings, list[Verdict]]:
        places = [record.facts for record in records]
        self.store.load([*sensitivity.examples(), *passages_of(places)])
        meanings = meanings_of(places, self.store.vectors)
        return meanings, sensitivity.judge(places, self.store.vectors, meanings)

    @cached_property
    def _lessons(self) -> sensitivity.Lessons | None:
        real = Place.objects.filter(is_demo=False)
        if not (decided := records_of(real.exclude(sensitivity=""))):
            return None
        undecided = real.filter(sensitivity="").exclude(kind="")
        crowds = Counter(map(str.casefold, undecided.values_list("kind", flat=True)))
        meanings, verdicts = self._judge(decided)
        return sensitivity.Lessons(
            names=[record.facts.name for record in decided],
            decisions=[record.sensitivity for record in decided],
            verdicts=verdicts,
            vectors=meanings.vectors,
            crowds=[crowds[record.facts.kind.casefold()] for record in decided],
        )


class Checker:
    """Checks places just before they are ranked. It never downloads, and never fails to check."""

    def __init__(self) -> None:
        self._reader = Reader(Progress()) if encoder.is_installed(settings.MODEL_DIR) else None

    @written_by("ranking")
    def check(self, place_ids: Collection[int], progress: Progress) -> list[int]:
        """Check those that need it, and return the ids of those whose sensitivity changed."""
        due = Q(suggested_sensitivity="")
        if self._reader:
            due |= Q(sensitivity_check__by_model=False)
        if not (records := records_of(Place.objects.filter(due, pk__in=place_ids))):
            return []
        if self._reader:
            try:
                return store_verdicts(records, self._reader.read(records)[1], by_model=True)
            except ExpectedError as error:
                progress.note(str(error))
                self._reader = None
        progress.count("checked without the text model", len(records))
        return check_by_words(records)
