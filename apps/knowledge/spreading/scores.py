"""Weight spreading: how related each musician is to a place. See docs/researchers/knowledge.md."""

import hashlib
import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from graphlib import TopologicalSorter
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from apps.core.array_tables import Indices
from apps.knowledge.graph.atlas import Level
from apps.knowledge.spreading.eras import Eras, Period
from apps.knowledge.spreading.profiles import PLACE, MusicianProfile, PlaceProfile, Stop, Term, Tie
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
UNDATED = 10**9  # No year comes near it.
REMEMBERED_TOWNS = 4  # Each has a few numbers for every musician. A refresh goes town by town.
REMEMBERED, REMEMBERED_STYLES = 2000, 32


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


class Node(NamedTuple):
    """An area or an era, at which a place's side of its network meets the musicians'."""

    number: int
    weight: float
    stands_alone: bool
    level: str = ""


@lru_cache(50_000)
def number_of(node: str | Period) -> int:
    return int.from_bytes(hashlib.blake2b(repr(node).encode(), digest_size=7).digest())


def tie_weight(weights: Weights, tie: Tie, steps_up: int) -> float:
    return getattr(weights, tie.relation.replace(" ", "_")) * weights.step**steps_up


def genre_weight(musician: MusicianProfile, period: Period) -> float:
    span = musician.span
    is_of_it = not span or min(span[1], period.last_year) >= max(span[0], period.first_year)
    return 1 if is_of_it else OUT_OF_ERA


@dataclass(frozen=True, eq=False)
class Fans:
    """The musicians' side of every place's network: the edges that fan out from each node."""

    # By musician.
    years: NDArray[np.int64]  # The first and the last.
    standing: Floats
    # By edge. A musician's ways of being tied are in a fixed order, so that sums are the same to
    # the last bit.
    nodes: NDArray[np.int64]  # Ascending.
    musicians: Indices
    ways: Indices
    weights: Floats

    @classmethod
    def of(cls, musicians: Sequence[MusicianProfile], eras: Eras, weights: Weights) -> Self:
        edges: dict[tuple[int, int, int], float] = {}
        for index, musician in enumerate(musicians):
            kinds = sorted({tie.kind for tie in musician.ties})
            for tie in musician.ties:
                way = kinds.index(tie.kind)
                for key, _, steps in tie.areas:
                    edge = number_of(key), index, way
                    edges[edge] = max(tie_weight(weights, tie, steps), edges.get(edge, 0))
            for period in {p for term in musician.genres for _, p in eras.of_genre(term.text)}:
                edges[number_of(period), index, len(kinds)] = genre_weight(musician, period)
        years = [m.span[:2] if m.span else (UNDATED, UNDATED) for m in musicians]
        standing = [
            (1 + weights.prominence * m.prominence) * (1 if m.is_named else UNNAMED)
            for m in musicians
        ]
        columns = np.array(list(edges), np.int64).reshape(-1, 3).T
        order = np.argsort(columns[0], kind="stable")
        nodes, owners, ways = columns.take(order, axis=1)
        strengths = np.fromiter(edges.values(), float)[order]
        spans = np.array(years, np.int64).reshape(-1, 2)
        return cls(spans, np.array(standing, float), nodes, owners, ways, strengths)

    @classmethod
    def joined(cls, parts: Sequence[Self], indices: Sequence[Indices]) -> Self:
        """For each part, `indices` has each musician's index in the whole, or -1 to drop him."""
        everyone = np.concatenate(indices)
        by_musician = np.argsort(everyone, kind="stable")[np.count_nonzero(everyone < 0) :]
        owners = np.concatenate([i[part.musicians] for part, i in zip(parts, indices, strict=True)])
        nodes = np.concatenate([part.nodes for part in parts])
        by_edge = np.argsort(nodes, kind="stable")
        by_edge = by_edge[owners[by_edge] >= 0]
        return cls(
            np.concatenate([part.years for part in parts])[by_musician],
            np.concatenate([part.standing for part in parts])[by_musician],
            nodes[by_edge],
            owners[by_edge],
            np.concatenate([part.ways for part in parts])[by_edge],
            np.concatenate([part.weights for part in parts])[by_edge],
        )

    def edges_from(self, node: int) -> slice:
        return slice(*self.nodes.searchsorted([node, node + 1]).tolist())

    def has(self, node: int) -> bool:
        at = bisect_left(self.nodes.data, node)
        return at < len(self.nodes) and self.nodes.item(at) == node


class Meeting(NamedTuple):
    """How the musicians meet one set of nodes, before time is counted. A town's places share it."""

    strengths: Floats
    # Each one's span of years, counted on from the last span if only a wide area ties him.
    spans: Indices
    at_site: Indices
    in_town: Indices  # And not at the site.
    is_near: NDArray[np.bool_]  # In either.
    told: dict[int, list[tuple[str, ...]]]  # What `paths` has found to say of each one's ties.


def _meet(fans: Fans, span_of: Indices, span_count: int, nodes: tuple[Node, ...]) -> Meeting:
    count, spreads = len(fans.standing), [(node, fans.edges_from(node.number)) for node in nodes]
    ways = max((fans.ways[edges].max() + 1 for _, edges in spreads), default=0)
    best = np.zeros(ways * count)
    stands_alone, at_site, in_town = np.zeros((3, count), bool)
    for node, edges in spreads:
        slots, weights = fans.ways[edges] * count + fans.musicians[edges], fans.weights[edges]
        best[slots] = np.maximum(best[slots], node.weight * weights)
        if node.stands_alone:
            stands_alone[tied := fans.musicians[edges][weights > 0]] = True
            at_site[tied] |= node.level == Level.SITE
            in_town[tied] |= node.level == Level.TOWN
    best *= best
    return Meeting(
        np.sqrt(best.reshape(ways, count).sum(axis=0)) * fans.standing,
        span_of + span_count * ~stands_alone,
        np.flatnonzero(at_site),
        np.flatnonzero(in_town & ~at_site),
        at_site | in_town,
        {},
    )


def _reach(
    weights: Weights, stops: tuple[Stop, ...], edges: tuple[tuple[str, str, bool], ...]
) -> dict[str, Reached]:
    levels = {stop.key: stop.level for stop in stops}
    reached = spread(
        PLACE,
        (
            (
                start,
                end,
                (1 if levels.get(start, Level.SITE) == Level.SITE else weights.step)
                * (weights.near if is_near else 1),
            )
            for start, end, is_near in edges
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
        for key, _, level, size in stops
        if key in reached
    }


class Scorer:
    """Scores these musicians for any place. Threads may share it."""

    def __init__(
        self, musicians: Sequence[MusicianProfile], fans: Fans, eras: Eras, weights: Weights
    ) -> None:
        self.musicians, self.fans, self.eras, self.weights = musicians, fans, eras, weights
        # Many musicians have the same years, so time is worked out once for each span of them.
        as_one = fans.years[:, 0] * 2**32 + fans.years[:, 1]
        _, first_with, span_of = np.unique(as_one, return_index=True, return_inverse=True)
        self._first, self._last = fans.years[first_with].T.astype(float, order="C")
        era_fits = {p: era_fit(p, self._first, self._last) for p in eras.periods}
        self._has = lru_cache(REMEMBERED)(fans.has)
        self._reach = lru_cache(REMEMBERED)(partial(_reach, weights))
        self._meet = lru_cache(REMEMBERED_TOWNS)(partial(_meet, fans, span_of, len(first_with)))
        self._of_eras = lru_cache(REMEMBERED_STYLES)(partial(_of_eras, era_fits, len(first_with)))

    @classmethod
    def of(cls, musicians: Sequence[MusicianProfile], eras: Eras, weights: Weights) -> Self:
        return cls(musicians, Fans.of(musicians, eras, weights), eras, weights)

    def score(self, place: PlaceProfile) -> "Scored":
        areas = self._reach(tuple(place.stops), tuple(edge[:3] for edge in place.edges))
        styles = self._styles(place)
        nodes = [
            *(Node(number_of(key), a.weight, a.stands_alone, a.level) for key, a in areas.items()),
            *(Node(number_of(styled.period), self.weights.era, True) for styled in styles),
        ]
        meeting = self._meet(tuple(n for n in nodes if n.weight and self._has(n.number)))
        eras = tuple((styled.period, styled.time_weight) for styled in styles)
        return Scored(self, place, areas, styles, nodes, meeting, self._bonuses(place.year, eras))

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

    def _bonuses(self, year: int | None, eras: tuple[tuple[Period, float], ...]) -> Floats:
        """Return what time multiplies a score by, for each span, and again for wide ties alone.

        Those count only for a span that fits the place's time fully.
        """
        fits, fits_fully = self._of_eras(eras)
        if year is not None:
            near = year_fit(year, self._first, self._last)
            fits, fits_fully = near + (1 - near) * fits, fits_fully | (near == 1)
        bonus = 1 + self.weights.time * fits
        return np.concatenate([bonus, bonus * (fits_fully if self.weights.time else 0)])


def _of_eras(
    era_fits: Mapping[Period, Floats], span_count: int, eras: tuple[tuple[Period, float], ...]
) -> tuple[Floats, NDArray[np.bool_]]:
    """Return how far each span is of one of these weighted eras, and whether it is wholly so."""
    fits = np.zeros(span_count)
    for period, time_weight in eras:
        np.maximum(fits, time_weight * era_fits[period], out=fits)
    return fits, fits == 1


def era_fit(period: Period, first: Floats | int, last: Floats | int) -> Floats:
    """Return how far a career is of an era, from 0 to 1."""
    start, end = period.first_year, period.last_year
    shared = np.minimum(last, end) - np.maximum(first, start) + 1
    enough = np.minimum(last - first + 1, min(ERA_OVERLAP_YEARS, end - start + 1))
    return np.clip(shared / enough, 0, 1)


def year_fit(year: Floats | int, first: Floats | int, last: Floats | int) -> Floats:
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
    nodes: list[Node]
    meeting: Meeting
    bonuses: Floats  # For time, by `Meeting.spans`.

    @cached_property
    def scores(self) -> Floats:
        return self.bonuses.take(self.meeting.spans) * self.meeting.strengths

    def scores_of(self, who: Indices) -> Floats:
        """Return `scores[who]`, and work out no others: a list asks about very few."""
        return self.bonuses.take(self.meeting.spans.take(who)) * self.meeting.strengths.take(who)

    def score_of(self, index: int) -> float:
        meeting = self.meeting
        return self.bonuses.item(meeting.spans.item(index)) * meeting.strengths.item(index)

    def top(self, limit: int) -> list[int]:
        """Return the indices of the best related musicians. Equals go by name."""
        related = np.flatnonzero(self.scores).tolist()
        related.sort(key=lambda index: (-self.scores[index], self.scorer.musicians[index].name))
        return related[:limit]
