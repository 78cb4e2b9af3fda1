"""Weight spreading: how related each musician is to a place. See docs/researchers/knowledge.md."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apps.knowledge.graph.atlas import Level
from apps.knowledge.spreading.eras import Eras, Period
from apps.knowledge.spreading.profiles import PLACE, MusicianProfile, PlaceProfile, Term, Tie
from apps.knowledge.spreading.weights import Weights


def spread(start: str, edges: Iterable[tuple[str, str, float]]) -> dict[str, tuple[float, str]]:
    """Return the weight that reaches each node from `start`, and the node that it came by.

        reach(start) = 1,  reach(v) = max over edges (u, v, w) of reach(u) * w

    Nodes are visited in topological order. Being in Austria directly and through Vienna is one
    fact, so the stronger route counts and not their sum. Raises `graphlib.CycleError` on a cycle.
    """
    incoming: dict[str, dict[str, float]] = {}
    for origin, end, weight in edges:
        origins = incoming.setdefault(end, {})
        origins[origin] = max(weight, origins.get(origin, 0))
    reached = {start: (1.0, "")}
    for node in TopologicalSorter(incoming).static_order():
        routes = [
            (reached[origin][0] * weight, origin)
            for origin, weight in incoming.get(node, {}).items()
            if origin in reached
        ]
        if routes:
            reached[node] = max(routes)
    return reached


Floats = NDArray[np.float64]

HUB_SIZE = 50
# A region with more musicians than this is, like a country, too wide to be a tie by itself.
WIDE_REGION = 300
# A career that ends or begins this far from a place's year is half of its time.
HALF_FIT_YEARS = 30
# How much of its time being of its style's era makes up, if the place's own year is known.
ERA_BESIDE_YEAR = 0.1
# Sharing this many years with an era is being wholly of it.
ERA_OVERLAP_YEARS = 15
# A place built this long after its style's era is not of that time.
LATE_YEARS = 50
OUT_OF_ERA = 0.5
# A curator can do little with a bare id, so any named musician of the same city comes first.
UNNAMED = 0.1


class Reached(NamedTuple):
    """An area in a place's network."""

    weight: float
    came_by: str
    level: str
    stands_alone: bool


class Styled(NamedTuple):
    """An era in a place's network, and the style that leads to it."""

    period: Period
    style: str
    term: Term
    time_weight: float


class _Fan(NamedTuple):
    """The edges from one node to musicians."""

    slots: NDArray[np.intp]
    weights: Floats
    musicians: NDArray[np.intp]  # Those whose edge weighs something.


class Scorer:
    """The musicians' side of every place's network, as arrays. It never changes once built."""

    def __init__(self, musicians: Sequence[MusicianProfile], eras: Eras, weights: Weights) -> None:
        self.musicians, self.eras, self.weights = musicians, eras, weights
        # Someone undated is placed where no year comes near.
        years = [(m.span.first_year, m.span.last_year) if m.span else (1e9, 1e9) for m in musicians]
        self._first, self._last = np.array(years, float).reshape(-1, 2).T.copy()
        self._standing = np.array(
            [
                (1 + weights.prominence * m.prominence) * (1 if m.is_named else UNNAMED)
                for m in musicians
            ]
        )
        self._era_fits = {period: self._era_fit(period) for period in eras.periods}

        # A slot is one way in which one musician can be tied: a cell of a (way, musician) table.
        # Within a musician they are in a fixed order, so that sums are the same to the last bit.
        self._ways = 0
        edges: dict[str | Period, dict[int, float]] = defaultdict(dict)
        for index, musician in enumerate(musicians):
            kinds = sorted({tie.kind for tie in musician.ties})
            self._ways = max(self._ways, len(kinds) + bool(musician.genres))
            for tie in musician.ties:
                slot = kinds.index(tie.kind) * len(musicians) + index
                for key, _, steps in tie.areas:
                    edges[key][slot] = max(self.tie_weight(tie, steps), edges[key].get(slot, 0))
            for period in {p for term in musician.genres for _, p in eras.of_genre(term.text)}:
                edges[period][len(kinds) * len(musicians) + index] = self.genre_weight(
                    index, period
                )
        self._fans = {}
        for node, fan in edges.items():
            slots = np.fromiter(fan, np.intp)
            strengths = np.fromiter(fan.values(), float)
            self._fans[node] = _Fan(slots, strengths, slots[strengths > 0] % len(musicians))

    def tie_weight(self, tie: Tie, steps_up: int) -> float:
        return getattr(self.weights, tie.relation.replace(" ", "_")) * self.weights.step**steps_up

    def genre_weight(self, index: int, period: Period) -> float:
        is_of_it = self._era_fits[period][index] or not self.musicians[index].span
        return 1 if is_of_it else OUT_OF_ERA

    def era_fit(self, index: int, period: Period) -> float:
        return float(self._era_fits[period][index])

    def tied_to(self, areas: Iterable[str]) -> NDArray[np.bool_]:
        tied = np.zeros(len(self.musicians), bool)
        for key in areas:
            if fan := self._fans.get(key):
                tied[fan.musicians] = True
        return tied

    def score(self, place: PlaceProfile) -> "Scored":
        areas, styles = self._reach(place), self._styles(place)
        nodes: list[tuple[str | Period, float, bool]] = [
            *((key, area.weight, area.stands_alone) for key, area in areas.items()),
            *((styled.period, self.weights.era, True) for styled in styles),
        ]
        best = np.zeros(self._ways * len(self.musicians))
        deserves = self._contemporaries(place, styles)
        for node, weight, stands_alone in nodes:
            if weight and (fan := self._fans.get(node)):
                best[fan.slots] = np.maximum(best[fan.slots], weight * fan.weights)
                if stands_alone:
                    deserves[fan.musicians] = True

        chosen = np.flatnonzero(deserves)
        ways = best.reshape(self._ways, len(self.musicians)).take(chosen, axis=1)
        strengths = np.sqrt((ways * ways).sum(axis=0)) * self._standing[chosen]
        scores = np.zeros(len(self.musicians))
        scores[chosen] = strengths * (1 + self.weights.time * self._time_fit(place, styles, chosen))
        return Scored(self, place, areas, styles, scores)

    def _reach(self, place: PlaceProfile) -> dict[str, Reached]:
        weights, levels = self.weights, {stop.key: stop.level for stop in place.stops}
        reached = spread(
            PLACE,
            (
                (
                    edge.start,
                    edge.end,
                    (1 if levels.get(edge.start, Level.SITE) == Level.SITE else weights.step)
                    * (weights.near if edge.is_near else 1),
                )
                for edge in place.edges
            ),
        )
        return {
            key: Reached(
                reached[key][0]
                * getattr(weights, level)
                / (1 + weights.hubs * math.log1p(size / HUB_SIZE)),
                reached[key][1],
                level,
                level != Level.COUNTRY and (level != Level.REGION or size <= WIDE_REGION),
            )
            for key, _, level, size in place.stops
            if key in reached
        }

    def _styles(self, place: PlaceProfile) -> list[Styled]:
        found: dict[Period, Styled] = {}
        for term in place.styles:
            for style, period in self.eras.of_style(term.text):
                # A place's own year says more of its time than its style does.
                if place.year is None:
                    time_weight = 1.0
                else:
                    time_weight = ERA_BESIDE_YEAR * (place.year <= period.last_year + LATE_YEARS)
                found.setdefault(period, Styled(period, style, term, time_weight))
        return list(found.values())

    def _contemporaries(self, place: PlaceProfile, styles: list[Styled]) -> NDArray[np.bool_]:
        """Return who fits the place's time fully, which makes even a wide tie count."""
        fits = np.zeros(len(self.musicians), bool)
        if self.weights.time and place.year is not None:
            fits = (self._first <= place.year) & (place.year <= self._last)
        for styled in styles:
            if self.weights.time and styled.time_weight == 1:
                fits |= self._era_fits[styled.period] == 1
        return fits

    def _time_fit(self, place: PlaceProfile, styles: list[Styled], who: NDArray[np.intp]) -> Floats:
        of_era = np.zeros(len(who))
        for styled in styles:
            np.maximum(of_era, styled.time_weight * self._era_fits[styled.period][who], out=of_era)
        if place.year is None:
            return of_era
        near = year_fit(place.year, self._first[who], self._last[who])
        return near + (1 - near) * of_era

    def _era_fit(self, period: Period) -> Floats:
        first, last = period.first_year, period.last_year
        shared = np.minimum(self._last, last) - np.maximum(self._first, first) + 1
        enough = np.minimum(self._last - self._first + 1, min(ERA_OVERLAP_YEARS, last - first + 1))
        return np.clip(shared / enough, 0, 1)


def year_fit(year: int, first: Floats | int, last: Floats | int) -> Floats:
    """Return 1 for a career that includes the year, and 1 / (1 + gap / 30) for any other."""
    gap = np.maximum(first - year, year - last)
    return HALF_FIT_YEARS / (HALF_FIT_YEARS + np.maximum(gap, 0))


@dataclass(frozen=True)
class Scored:
    """One place's network, and the score of each of the scorer's musicians."""

    scorer: Scorer
    place: PlaceProfile
    areas: dict[str, Reached]
    styles: list[Styled]
    scores: Floats

    def meeting_at(self, level: Level) -> NDArray[np.bool_]:
        """Return which musicians are tied to one of the place's areas of this level."""
        areas = self.areas.items()
        return self.scorer.tied_to(key for key, a in areas if a.level == level and a.weight)

    def top(self, limit: int) -> list[int]:
        """Return the indices of the best related musicians. Equals go by name."""
        related = np.flatnonzero(self.scores).tolist()
        related.sort(key=lambda index: (-self.scores[index], self.scorer.musicians[index].name))
        return related[:limit]
