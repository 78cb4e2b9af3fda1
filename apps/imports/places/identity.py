"""Which stored place each row of a sheet means.

No one sign is enough: sheets number their rows alike, towns share names, and museums share
buildings. So the rows are matched together, on the surest evidence first, and a place that one
row has taken is open to no other. What is left in doubt overwrites nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from apps.catalog.geo import box_around
from apps.catalog.models import Place, PlaceAlias
from apps.core.lookups import in_any_range
from apps.core.names import fold, resemble
from apps.imports.places.likeness import (
    Neighbour,
    Sketch,
    are_numbered_apart,
    neighbours,
    signature,
)

SPOT_M = 2  # The same position, but for rounding.
STEP_M = 30  # The same building.
NEAR_M = 500  # As far as a sheet may move a place by its name alone.
TOWN_M = 2000  # Farther than this, a namesake is another place.
CLEARLY = 3  # A namesake is the one meant if the next is this many times as far.
MOST_ALIKE = 250  # Of the places that share a name or an id, how many are looked at.
TELLING_LENGTH = 20  # A shorter description may be shared by chance.
DETAILS = "kind", "description", "year"  # Neighbours differ in these, and a renamed place seldom.


class Verdict(IntEnum):
    OTHER = 0
    POSSIBLE = 1  # Unless a curator says otherwise, the row is a new place.
    LIKELY = 2  # Until a curator says which it is, the row is left out.
    SAME = 3


@dataclass(eq=False, slots=True)
class Match:
    """A row, as an unsaved place, and what is found for it."""

    row: Place
    our_id: str = ""  # What may be the id of a place on this site.
    has_uuid: bool = False

    same: Sketch | None = None
    doubts: list[tuple[Verdict, Sketch]] = field(default_factory=list)  # The likeliest first.
    several: list[Place] = field(default_factory=list)  # It fits these equally well.

    @property
    def is_merged(self) -> bool:
        """It means a place that was merged into another."""
        return bool(self.same and self.same.is_merged)


class _Pair(NamedTuple):
    row: Sketch
    known: Sketch
    distance_m: float | None


def identify(
    matches: Sequence[Match], places: Iterable[Place], aliases: Iterable[PlaceAlias]
) -> None:
    """Fill in what each row means among these places. The rows' order makes no difference."""
    by_id = {place.pk: place for place in places}
    known = [sketch for place in by_id.values() for sketch in Sketch.all_of(place)]
    for alias in aliases:
        if alias.place_id in by_id:
            known += Sketch.all_of(by_id[alias.place_id], alias)
    if known:
        _Matcher(matches, known).run()


def identify_one(row: Place) -> Match:
    """The same for one place, reading only those that it could be."""
    others = Place.objects.order_by()
    alike = Q(imported_as=signature(row))
    for name in ("source_id", "iri"):
        if value := getattr(row, name):
            alike |= Q(**{name: value})
    if row.latitude is not None and row.longitude is not None:
        latitudes, spans = box_around(row.latitude, row.longitude, TOWN_M)
        longitudes = in_any_range("longitude", spans)
        alike |= Q(longitudes, latitude__range=latitudes)
        others = others.filter(latitude=None)
    name = fold(row.name)
    alike |= Q(pk__in=[pk for pk, other in others.values_list("pk", "name") if fold(other) == name])
    alike |= Q(pk__in=PlaceAlias.objects.values("place"))
    identify([match := Match(row)], Place.objects.filter(alike), PlaceAlias.objects.all())
    return match


class _Matcher:
    def __init__(self, matches: Sequence[Match], known: list[Sketch]) -> None:
        self.rows = {Sketch.all_of(match.row)[0]: match for match in matches}
        self.known = known
        self.open = dict.fromkeys(self.rows)
        self.taken: set[tuple[int, int | None]] = set()
        self.editions: set[UUID | None] = set()
        self.by_source_id = _index(known, lambda sketch: sketch.fields.source_id)
        self.by_iri = _index(known, lambda sketch: sketch.graph_key)
        self.by_our_id = _index(known, lambda sketch: str(sketch.fields.pk or ""))

    def run(self) -> None:
        self._match_exactly()
        if not self.open:
            return
        self._match_names_without_positions()
        rows, everyone = list(self.open), list(self.rows)
        self.namesakes = neighbours(rows, self.known, TOWN_M, _full_name)
        wanted = {n.sketch: None for found in self.namesakes.values() for n in found}
        self.rivals = neighbours(list(wanted), everyone, TOWN_M, _full_name)
        unnamed = [row for row in rows if not self._has_free_namesake(row, STEP_M)]
        self.around = neighbours(unnamed, self.known, NEAR_M)
        self.rows_at = Counter(row.position for row in everyone)
        self.batch_sizes = Counter(s.fields.import_batch for s in self.known if not s.is_former)
        self.editions = self._find_editions()

        self._settle(self._id_pairs(), self._by_id)
        self._settle(self._pairs(self.namesakes), self._by_name)
        self._settle(self._pairs(self.around), self._by_position)
        for row in self.open:
            self._sort_doubts(row)

    def _match_exactly(self) -> None:
        by_uuid = {s.fields.uuid: s for s in self.known if not s.is_former}
        for row, match in self.rows.items():
            if match.has_uuid and row.fields.uuid in by_uuid:
                self._take(row, by_uuid[row.fields.uuid])
        for row in list(self.open):
            fitting = [s for s in self._by_ids(row) if s.signature == row.signature]
            if found := [s for s in fitting if self._is_free(s) and not row.is_told_from(s)]:
                self._take(row, next((s for s in found if s.twin == row.twin), found[0]))

        by_signature = _index(self.known, lambda sketch: sketch.signature + sketch.twin)
        preferences: list[Callable[[Sketch, Sketch], bool]] = [
            lambda row, s: not s.is_former and s.fields.imported_as == row.fields.imported_as,
            lambda row, s: not s.is_former,
            lambda row, s: True,
        ]
        for is_preferred in preferences:
            for row in list(self.open):
                found = [
                    sketch
                    for sketch in by_signature.get(row.signature + row.twin, ())
                    if is_preferred(row, sketch)
                    and self._is_free(sketch)
                    and not row.is_told_from(sketch)
                    and (row.position or not row.differs_in(sketch, "source_id"))
                ]
                if self._is_one(row, found):
                    self._take(row, found[0])

    def _match_names_without_positions(self) -> None:
        """A name is enough where one of the two has no position, and nothing else differs."""
        names = {row.name for row in self.open}
        index: dict[tuple[str, bool, str | None], list[Sketch]] = defaultdict(list)
        for sketch in self.known:
            if sketch.name in names and self._is_free(sketch):
                for city in (fold(sketch.fields.city), None):
                    index[sketch.name, bool(sketch.position), city].append(sketch)
        pairs = []
        for row in list(self.open):
            if any(sketch.name == row.name for sketch in self._by_ids(row)):
                continue
            cities = (fold(row.fields.city), "") if row.fields.city else (None,)
            found = [
                sketch
                for has_position in ((False,) if row.position else (False, True))
                for city in cities
                for sketch in index.get((row.name, has_position, city), [])[:MOST_ALIKE]
                if not (row.differs_in(sketch, "country") or row.is_told_from(sketch))
            ]
            match = self.rows[row]
            if row.fields.source_id != match.our_id:  # A mere `id` may only number the rows.
                match.doubts += [(Verdict.POSSIBLE, sketch) for sketch in found]
                found = [sketch for sketch in found if not row.differs_in(sketch, "source_id")]
            if self._is_one(row, found):
                pairs.append(_Pair(row, found[0], None))
        self._settle(pairs, lambda pair: Verdict.SAME)

    def _find_editions(self) -> set[UUID | None]:
        """Return the earlier imports of which this sheet is an edition: it has half their places.

        There, a place that is missing where a new one appears has most likely been renamed.
        """
        found = {match.same.seat: match.same for match in self.rows.values() if match.same}
        for pair in self._id_pairs():
            if self._by_id(pair) is Verdict.SAME:
                found[pair.known.seat] = pair.known
        for pair in self._pairs(self.namesakes):
            if _within(pair, STEP_M) or self._by_name(pair) is Verdict.SAME:
                found[pair.known.seat] = pair.known
        named = {sketch.fields.import_batch for sketch in found.values()}
        for pair in self._pairs(self.around):
            if self._is_alone_on_the_spot(pair):
                found[pair.known.seat] = pair.known
        return {
            batch
            for batch, count in Counter(s.fields.import_batch for s in found.values()).items()
            if (count > 1 or batch in named)
            and 2 * count >= min(self.batch_sizes[batch], len(self.rows)) > 1
        }

    def _by_id(self, pair: _Pair) -> Verdict:
        """They have an id in common, which may be chance."""
        row, known, away_m = pair
        is_sure, is_alike = row.shares_worldwide_id(known), resemble(row.name, known.name)
        is_trusted = is_sure or self._is_edition(known)
        if is_sure and is_alike:
            return Verdict.SAME
        if not is_sure and row.is_told_from(known):
            return Verdict.POSSIBLE if is_alike else Verdict.OTHER
        if _within(pair, NEAR_M):
            return self._by_id_nearby(pair, is_alike=is_alike, is_trusted=is_trusted)
        is_elsewhere = row.differs_in(known, "city", "country")
        if away_m is None and not is_elsewhere:
            if row.name == known.name or self._shares_description(pair):
                return Verdict.SAME
            if is_alike and is_trusted and not are_numbered_apart(row.name, known.name):
                return Verdict.SAME
            return Verdict.LIKELY if is_alike or is_trusted else Verdict.POSSIBLE
        if row.name == known.name and not is_elsewhere and (is_trusted or _within(pair, TOWN_M)):
            return Verdict.SAME
        if is_alike and is_trusted:
            return Verdict.LIKELY
        return Verdict.POSSIBLE if is_sure or (is_alike and not is_elsewhere) else Verdict.OTHER

    def _by_id_nearby(self, pair: _Pair, *, is_alike: bool, is_trusted: bool) -> Verdict:
        row, known, _ = pair
        is_close = _within(pair, STEP_M)
        if not is_close and self._has_free_namesake(row, STEP_M):
            return Verdict.OTHER  # The rows were numbered afresh.
        if row.name == known.name or self._shares_description(pair):
            return Verdict.SAME
        if is_trusted:
            return Verdict.SAME if is_alike or is_close else Verdict.LIKELY
        if are_numbered_apart(row.name, known.name) or not (is_alike or _within(pair, STEP_M / 2)):
            return Verdict.OTHER
        if is_alike and _within(pair, SPOT_M):
            return Verdict.SAME
        return Verdict.SAME if is_close and not row.differs_in(known, *DETAILS) else Verdict.LIKELY

    def _by_name(self, pair: _Pair) -> Verdict:
        """They have the same name, in one town."""
        row, known, away_m = pair
        assert away_m is not None
        if row.is_told_from(known):
            return Verdict.OTHER
        is_edition, is_close = self._is_edition(known), away_m <= STEP_M
        others_m = [
            other_m
            for other_m, other in self.namesakes[row]
            if other.place is not known.place and (self._is_free(other) or not is_close)
        ] + [
            other_m
            for other_m, other in self.rivals.get(known, ())
            if other is not row and (other in self.open or not is_close)
        ]
        if away_m > NEAR_M:
            return Verdict.OTHER if others_m else Verdict.LIKELY
        if min(others_m, default=TOWN_M) <= (CLEARLY / 2 if is_close else CLEARLY) * away_m:
            return Verdict.LIKELY if is_edition or is_close else Verdict.POSSIBLE
        if row.differs_in(known, "source_id"):
            return Verdict.SAME if is_close and is_edition else Verdict.LIKELY
        return Verdict.SAME if is_close or is_edition or not others_m else Verdict.LIKELY

    def _by_position(self, pair: _Pair) -> Verdict:
        """They are neighbours with different names."""
        row, known, _ = pair
        is_edition, is_close = self._is_edition(known), _within(pair, STEP_M)
        is_alike = resemble(row.name, known.name)
        if not (is_alike or is_close) or _full_name(row) == _full_name(known):
            return Verdict.OTHER
        if row.is_told_from(known) or are_numbered_apart(row.name, known.name):
            return Verdict.OTHER
        if not is_close:
            return Verdict.LIKELY if is_edition else Verdict.POSSIBLE
        differences = row.differs_in(known, *DETAILS, "source_id")
        signs = is_alike + self._shares_description(pair) + is_edition + _within(pair, SPOT_M)
        if signs >= 2 and differences <= signs - 2 + is_edition:
            if is_alike or self._shares_description(pair):
                return Verdict.SAME
            if self._is_alone_on_the_spot(pair) and not row.differs_in(known, "source_id"):
                return Verdict.SAME
        if is_alike or is_edition:
            return Verdict.LIKELY
        if self._is_alone_on_the_spot(pair):
            if differences:
                return Verdict.POSSIBLE
            return Verdict.SAME if self._is_whole_sheet_again(pair) else Verdict.LIKELY
        is_alone = all(m > STEP_M or other.place is known.place for m, other in self.around[row])
        return Verdict.POSSIBLE if is_alone and _within(pair, STEP_M / 2) else Verdict.OTHER

    def _settle(self, pairs: Iterable[_Pair], judge: Callable[[_Pair], Verdict]) -> None:
        """Take each pair that is judged the same, unless its row or its place is in another."""
        sure: dict[Sketch, dict[int, Sketch]] = defaultdict(dict)
        for pair in pairs:
            if (verdict := judge(pair)) is Verdict.SAME:
                sure[pair.row].setdefault(pair.known.place.pk, pair.known)
            elif verdict:
                self.rows[pair.row].doubts.append((verdict, pair.known))
        claims = Counter(known.seat for found in sure.values() for known in found.values())
        for row, found in sure.items():
            first, *others = found.values()
            if others or claims[first.seat] > 1:
                self.rows[row].doubts += [(Verdict.LIKELY, known) for known in found.values()]
            else:
                self._take(row, first)

    def _sort_doubts(self, row: Sketch) -> None:
        match = self.rows[row]
        best: dict[int, tuple[Verdict, Sketch]] = {}
        for verdict, known in sorted(
            match.doubts, key=lambda d: (-d[0], row.distance_m(d[1]) or 0)
        ):
            if self._is_free(known):
                # Nobody's own place is left out for the demo's.
                best.setdefault(
                    known.place.pk, (Verdict.POSSIBLE if known.place.is_demo else verdict, known)
                )
        match.doubts = list(best.values())

    def _is_one(self, row: Sketch, found: list[Sketch]) -> bool:
        places = {sketch.place.pk: sketch.place for sketch in found}
        if len(places) > 1:
            self.rows[row].several, self.rows[row].doubts = list(places.values()), []
            del self.open[row]
        return len(places) == 1

    def _take(self, row: Sketch, known: Sketch) -> None:
        self.rows[row].same, self.rows[row].doubts = known, []
        self.taken.add(known.seat)
        del self.open[row]

    def _by_ids(self, row: Sketch) -> list[Sketch]:
        return [
            *self.by_source_id.get(row.fields.source_id, ()),
            *self.by_our_id.get(self.rows[row].our_id, ()),
            *self.by_iri.get(row.graph_key, ()),
        ]

    def _id_pairs(self) -> Iterator[_Pair]:
        for row in self.open:
            free = dict.fromkeys(filter(self._is_free, self._by_ids(row)))
            pairs = [_Pair(row, known, row.distance_m(known)) for known in free]
            yield from sorted(pairs, key=lambda p: (p.row.name != p.known.name, p.distance_m or 0))

    def _pairs(self, near: dict[Sketch, list[Neighbour]]) -> Iterator[_Pair]:
        for row in self.open:
            for away_m, known in near.get(row, ()):
                if self._is_free(known):
                    yield _Pair(row, known, away_m)

    def _has_free_namesake(self, row: Sketch, within_m: float) -> bool:
        near = self.namesakes.get(row, ())
        return any(away_m <= within_m and self._is_free(known) for away_m, known in near)

    def _is_alone_on_the_spot(self, pair: _Pair) -> bool:
        """Several on one spot share a building, or were all given their town's position."""
        return (
            _within(pair, SPOT_M)
            and self.rows_at[pair.row.position] == 1
            and all(
                away_m > SPOT_M or other.place is pair.known.place
                for away_m, other in self.around[pair.row]
            )
        )

    def _is_whole_sheet_again(self, pair: _Pair) -> bool:
        """A sheet of one row has no other rows to show that it is a newer edition."""
        row, known = pair.row.fields, pair.known.fields
        are_imported = bool(row.import_batch and known.imported_as)
        return are_imported and len(self.rows) == self.batch_sizes[known.import_batch] == 1

    def _shares_description(self, pair: _Pair) -> bool:
        text = pair.row.description
        return (
            len(text) >= TELLING_LENGTH
            and text == pair.known.description
            and text not in self._stock_texts
        )

    @cached_property
    def _stock_texts(self) -> set[str]:
        """The descriptions that several rows or places have, such as “To be written soon.”"""
        stored = {sketch.seat: sketch for sketch in self.known}.values()
        counts = Counter(s.description for s in self.rows) | Counter(s.description for s in stored)
        return {text for text, count in counts.items() if count > 1}

    def _is_free(self, known: Sketch) -> bool:
        return known.seat not in self.taken

    def _is_edition(self, known: Sketch) -> bool:
        return known.fields.import_batch in self.editions


def _index(sketches: Iterable[Sketch], key: Callable[[Sketch], str]) -> dict[str, list[Sketch]]:
    index: dict[str, list[Sketch]] = defaultdict(list)
    for sketch in sketches:
        if (value := key(sketch)) and len(index[value]) < MOST_ALIKE:
            index[value].append(sketch)
    return index


def _full_name(sketch: Sketch) -> str:
    return sketch.name + sketch.twin


def _within(pair: _Pair, limit_m: float) -> bool:
    return pair.distance_m is not None and pair.distance_m <= limit_m
