"""Giving each row of a sheet its place, in memory, and asking about those in doubt."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from apps.catalog.models import Place, PlaceAlias
from apps.core.names import some_of
from apps.core.sheets import CellError, Problems, Sheet
from apps.curation.merges.places import facts_of
from apps.imports.changes import Change
from apps.imports.doubts import NEW, OTHERS, SAME, SKIP, Candidate, Doubt
from apps.imports.origins import Origin
from apps.imports.places.identity import Match, Verdict, identify
from apps.imports.places.likeness import Sketch, signature
from apps.imports.places.rows import PlaceRow
from apps.imports.places.translations import for_stored_place, stated_languages
from apps.jobs.progress import Progress

MOST_CANDIDATES = 3
_POSITION = ("latitude", "longitude")


@dataclass
class PlaceMatcher:
    sheet: Sheet
    progress: Progress
    batch: UUID
    draft: bool
    overwrite: bool
    answers: Mapping[str, str]
    superseded: Mapping[int, Collection[str]]  # By the place's id.

    def __post_init__(self) -> None:
        self.changes: list[tuple[PlaceRow, Change[Place]]] = []
        self.doubts: list[Doubt] = []
        self.aliases: list[PlaceAlias] = []  # Unsaved.
        self._problems = Problems(self.sheet.name, self.sheet.unit)
        self._languages = stated_languages(self.sheet)

    def run(self, rows: Sequence[PlaceRow]) -> None:
        matches = list(self._distinct(rows))
        identify([match for _, match in matches], Place.objects.all(), PlaceAlias.objects.all())
        seated: dict[tuple[int, int | None], int] = {}
        stated: dict[int, set[str]] = defaultdict(set)
        # A place's own row speaks before those of the places that were merged into it.
        for entry, match in sorted(matches, key=lambda pair: pair[1].is_merged):
            number = entry.row.number
            with self._problems.at(number):
                if match.several:
                    ids = ", ".join(str(place.pk) for place in match.several[:20])
                    raise CellError(f"“{match.row}” fits several places. Add an id column: {ids}.")
                known = self._answer(number, match) if match.doubts else match.same or NEW
                if isinstance(known, Sketch):
                    if seated.setdefault(known.seat, number) != number:
                        raise self._repetition(match.row, seated[known.seat])
                    self._update(entry, match, known, stated[known.place.pk])
                elif known == NEW:
                    change = Change(number, match.row, self.overwrite, entry.origin)
                    self.changes.append((entry, change))
        self._problems.raise_any()

    def _distinct(self, rows: Sequence[PlaceRow]) -> Iterator[tuple[PlaceRow, Match]]:
        """Describe each row as a place. One that repeats an earlier row is dropped."""
        ids = [entry.row.cells["id"] for entry in rows if "id" in entry.row.cells]
        has_own_ids = "source_id" not in self.sheet.columns and len(ids) == len(set(ids))
        longest_id = Place._meta.get_field("source_id").max_length
        spots: dict[str, dict[object, int]] = defaultdict(dict)
        twins, earlier = [], _Repeats()
        for entry in rows:
            place = Place(**{"is_published": not self.draft, **entry.values})
            place.uuid, place.import_batch = entry.uuid or place.uuid, self.batch
            place.imported_as = signature(place)
            place.imported_in = next(iter(self._languages.values()), "")
            if self.sheet.is_map:
                # In a sheet that is a slip to mend, but a map file is seldom the curator's to edit.
                spot = spots[place.imported_as]
                if twin := spot.setdefault((*entry.values.items(), entry.tag_ids), len(spot)):
                    place.imported_as += f"|{twin + 1}"
                    twins.append(place.name)
            match = Match(place, has_uuid=bool(entry.uuid))
            if not entry.uuid:
                match.our_id = entry.row.cells.get("id", "")
                if has_own_ids:  # It may be ours, or the sheet's own, or only the row's number.
                    place.source_id = match.our_id[:longest_id]
            if (first := earlier.first_of(entry, place)) is entry:
                yield entry, match
            elif not first.says_the_same(entry):
                self._problems.add(entry.row.number, str(self._repetition(place, first.row.number)))
        if twins:
            self.progress.note(
                f"{self.sheet.name}: different {self.sheet.unit}s share a name and a position, and "
                f"are kept apart: {some_of(list(dict.fromkeys(twins)))}."
            )

    def _repetition(self, place: Place, first_number: int) -> CellError:
        return CellError(
            f"“{place}” is the same place as in {self.sheet.unit} {first_number}, with other "
            "values. Remove one, or give each its own position or source_id."
        )

    def _answer(self, number: int, match: Match) -> Sketch | str:
        """Return the place that a curator chose, or else whether the row is added or left out."""
        choices = {str(known.place.pk): known for _, known in match.doubts[:MOST_CANDIDATES]}
        verdict, likeliest = match.doubts[0]
        answer = self.answers.get(str(number)) or self.answers.get(OTHERS, "")
        if answer == NEW:
            return NEW
        if answer == SAME or answer in choices:
            return choices.get(answer, likeliest)
        # The place that was chosen may have gone since, and then nobody has said "new".
        default = NEW if verdict is Verdict.POSSIBLE and not answer else SKIP
        (row, *_) = Sketch.all_of(match.row)
        candidates = [
            Candidate(
                known.place.pk, known.place.name, facts_of(known.place), row.distance_m(known)
            )
            for known in choices.values()
        ]
        self.doubts.append(Doubt(number, match.row.name, facts_of(match.row), candidates, default))
        return default

    def _update(self, entry: PlaceRow, match: Match, known: Sketch, stated: set[str]) -> None:
        place, row, origin = known.place, match.row, entry.origin
        values = for_stored_place(entry.values, place, self._languages, is_export=match.has_uuid)
        if row.source_id and match.our_id != str(known.fields.pk):
            values["source_id"] = row.source_id
        if known.is_merged:
            origin, values = Origin(key=origin.key), news_of(values, known, stated)
            if "tags" in stated:
                entry = replace(entry, tag_ids=frozenset())
        stated.update(values, ["tags"] if entry.tag_ids else ())
        # Each of two sheets goes on finding the place by its own id.
        keeps_id = place.source_id and not (match.has_uuid or self.overwrite)
        is_other_id = keeps_id and values.pop("source_id", "") not in {"", place.source_id}
        if match.doubts or (is_other_id and row.source_id != known.fields.source_id):
            self.aliases.append(PlaceAlias.of(row, place))
        superseded = self.superseded.get(place.pk, ())
        change = Change(entry.row.number, place, self.overwrite, origin, superseded)
        change.merge(values)
        self.changes.append((entry, change))


class _Repeats:
    """Finds the first row of a sheet that can only mean the same place as a later one."""

    def __init__(self) -> None:
        self._rows: dict[tuple[object, ...], PlaceRow] = {}

    def first_of(self, entry: PlaceRow, place: Place) -> PlaceRow:
        keys: list[tuple[object, ...]]
        if entry.uuid:
            keys = [("uuid", entry.uuid)]
        elif place.source_id:
            keys = [("source_id", place.source_id)]
        else:
            keys = [("signature", place.imported_as, place.iri, entry.row.cells.get("id"))]
            keys += [("iri", place.iri)] if place.iri else []
        firsts = [self._rows.setdefault(key, entry) for key in keys]
        return next((first for first in firsts if first is not entry), entry)


def news_of(
    values: Mapping[str, Any], merged: Sketch, stated: Collection[str] = ()
) -> dict[str, Any]:
    """Return what the row of a merged place fills in, or has changed since the merge.

    The rest is what the curator chose not to keep. A name and a position are always that.
    """
    place, then = merged.place, merged.fields
    news = {
        name: value
        for name, value in values.items()
        if name not in stated
        and name != "year_precision"
        and (
            getattr(place, name) in (None, "")
            or (value != getattr(then, name) and name not in {"name", *_POSITION, *then.edited})
        )
    }
    if "year" in news:
        news["year_precision"] = values["year_precision"]
    return news
