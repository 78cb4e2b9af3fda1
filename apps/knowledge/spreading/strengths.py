"""A place's ties, as the sparse arrays that ranking weighs against its mood."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from apps.core.array_tables import Indices
from apps.knowledge.graph.atlas import Level
from apps.knowledge.spreading.scores import Floats, Scored, Scorer, era_fit, number_of, year_fit

# At each level, the score whose strength is 1 - 1/e.
OWN_SCORE, CITY_SCORE, DISTANT_SCORE = 6, 3, 0.3


class Tied(NamedTuple):
    """Distinct musicians or tracks, and the strength of each one's tie, from 0 to 1."""

    indices: Indices
    strengths: Floats

    def also(self, strengths: Mapping[int, float]) -> "Tied":
        """Add other evidence. Two strengths a and b make 1 - (1 - a)(1 - b)."""
        if not strengths:
            return self
        merged = dict(zip(self.indices.tolist(), self.strengths.tolist(), strict=True))
        for index, strength in strengths.items():
            merged[index] = 1 - (1 - strength) * (1 - merged.get(index, 0))
        return Tied(np.fromiter(merged, np.intp), np.fromiter(merged.values(), float))


UNTIED = Tied(np.empty(0, np.intp), np.empty(0))


class Ties(NamedTuple):
    """Each level has its own scale. The first three hold musicians, and the others tracks."""

    own: Tied = UNTIED  # To the place itself.
    city: Tied = UNTIED
    # To its region, its country or a former state, or by its style's era. Most musicians may have
    # one, so it is worked out only for those who are asked about.
    distant: Callable[[Indices], Floats] = np.zeros_like
    own_tracks: Tied = UNTIED
    city_tracks: Tied = UNTIED


def graph_ties(scored: Scored) -> Ties:
    """Put each related musician at the closest level where they meet the place.

    strength = 1 - exp(-score / that level's constant)
    """
    scores_of, meeting = scored.scores_of, scored.meeting

    def tied(who: Indices, usual_score: float) -> Tied:
        return Tied(who, _strength(scores_of(who), usual_score)) if who.size else UNTIED

    return Ties(
        tied(meeting.at_site, OWN_SCORE),
        tied(meeting.in_town, CITY_SCORE),
        lambda who: _strength(scores_of(who) * ~meeting.is_near.take(who), DISTANT_SCORE),
    )


def _strength(scores: Floats, usual_score: float) -> Floats:
    return -np.expm1(scores / -usual_score)


NETWORK = np.dtype([("node", "<i8"), ("weight", "<f4"), ("is_town", "?"), ("time_weight", "<f4")])


def network_of(scored: Scored) -> bytes:
    """Return what `CityTies` needs of a place, beside its year."""
    time_weights = {number_of(styled.period): styled.time_weight for styled in scored.styles}
    rows = [
        (node.number, node.weight, node.level == Level.TOWN, time_weights.get(node.number, 0))
        for node in scored.nodes
    ]
    return np.array(rows, NETWORK).tobytes()


class CityTies:
    """`graph_ties` the other way round: of one musician to the cities of very many places."""

    def __init__(self, networks: Sequence[bytes], years: Sequence[int | None]) -> None:
        rows = np.frombuffer(b"".join(networks), NETWORK)
        order = np.argsort(rows["node"])
        sizes = np.fromiter(map(len, networks), np.intp) // NETWORK.itemsize
        self._rows, self._nodes = rows[order], rows["node"][order]
        self._places = np.arange(len(networks)).repeat(sizes)[order]
        self._years = np.array(years, float)

    def of(self, scorer: Scorer, musician: int) -> Floats:
        """Return each place's strength."""
        fans, count = scorer.fans, len(self._years)
        edges = np.flatnonzero(fans.musicians == musician).tolist()
        best, is_local = np.zeros((fans.ways[edges].max(initial=0) + 1, count)), np.zeros(count)
        for edge in edges:
            places, rows = self._at(fans.nodes[edge])
            way = best[fans.ways[edge]]
            way[places] = np.maximum(way[places], rows["weight"] * fans.weights[edge])
            is_local[places[rows["is_town"]]] = 1
        if not is_local.any():
            return is_local
        first, last = fans.years[musician].tolist()
        of_era = np.zeros(count)
        for period in scorer.eras.periods:
            if fit := era_fit(period, first, last):
                places, rows = self._at(number_of(period))
                of_era[places] = np.maximum(of_era[places], rows["time_weight"] * fit)
        near = np.nan_to_num(year_fit(self._years, first, last))
        scores = np.sqrt((best * best).sum(axis=0)) * fans.standing[musician] * is_local
        scores *= 1 + scorer.weights.time * (near + (1 - near) * of_era)
        return _strength(scores, CITY_SCORE)

    def _at(self, node: int) -> tuple[Indices, np.ndarray]:
        found = slice(*self._nodes.searchsorted([node, node + 1]))
        return self._places[found], self._rows[found]
