"""The musicians of the whole graph who are most related to a place."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from apps.catalog import countries
from apps.knowledge.graph.atlas import Atlas, Level
from apps.knowledge.graph.musicians import is_musician
from apps.knowledge.rdf.iris import namespace_of
from apps.knowledge.rdf.names import name_key
from apps.knowledge.rdf.vocabulary import TIES, Kind, Relation
from apps.knowledge.spreading.eras import Eras, genre_key
from apps.knowledge.spreading.paths import Path, paths_to
from apps.knowledge.spreading.profile_reader import profile_musician
from apps.knowledge.spreading.profiles import MusicianProfile, PlaceProfile
from apps.knowledge.spreading.scores import Scorer
from apps.knowledge.spreading.weights import Weights

# How far down from an area its musicians are looked for: a city, its boroughs, their quarters.
STEPS_DOWN = 2


class Found(NamedTuple):
    key: str
    name: str
    score: float
    paths: list[Path]


def find_musicians(
    atlas: Atlas,
    place: PlaceProfile,
    eras: Eras,
    weights: Weights,
    limit: int,
    *,
    without: Callable[[str], bool] = lambda key: False,
) -> list[Found]:
    """Look in the place's city, and then in ever wider circles until there are enough."""
    graph = atlas.graph
    profiles: dict[str, MusicianProfile] = {}
    found: list[Found] = []
    for circle in _circles(atlas, place, eras):
        for key in sorted(circle - profiles.keys()):
            if not without(key) and is_musician(graph, graph[key]):
                profiles[key] = profile_musician(atlas, [key])
        keys = sorted(profiles)
        scored = Scorer.of([profiles[key] for key in keys], eras, weights).score(place)
        found = []
        spaces: dict[str, str] = {}
        for index in scored.top(len(keys)):
            key, name = keys[index], profiles[keys[index]].name
            # One name in two vocabularies is one musician.
            if spaces.setdefault(name_key(name), namespace_of(key)) == namespace_of(key):
                found.append(Found(key, name, float(scored.scores[index]), paths_to(scored, index)))
            if len(found) == limit:
                return found
    return found


def _circles(atlas: Atlas, place: PlaceProfile, eras: Eras) -> Iterator[set[str]]:
    def areas(*levels: Level) -> set[str]:
        return {stop.key for stop in place.stops if stop.level in levels}

    yield _tied_to(atlas, areas(Level.SITE, Level.TOWN))
    yield _tied_to(atlas, areas(Level.REGION)) | _of_its_eras(atlas, place, eras)
    names = [countries.names()[key.removeprefix("country:")] for key in areas(Level.COUNTRY)]
    names += [stop.name for stop in place.stops if stop.level == Level.COUNTRY]
    yield _tied_to(atlas, {e.key for name in names for e in atlas.graph.named(name_key(name))})


def _tied_to(atlas: Atlas, areas: set[str]) -> set[str]:
    graph, frontier = atlas.graph, areas
    within = (Relation.LOCATED_IN, Relation.COUNTRY)
    for _ in range(STEPS_DOWN):
        frontier = {inner for key in frontier for inner in graph.subjects(within, key)} - areas
        areas = areas | frontier
    return {musician for key in areas for musician in graph.subjects(TIES, key)}


def _of_its_eras(atlas: Atlas, place: PlaceProfile, eras: Eras) -> set[str]:
    graph = atlas.graph
    periods = {period for term in place.styles for _, period in eras.of_style(term.text)}
    found: set[str] = set()
    for genre in {genre for period in periods for genre in period.genres}:
        found.update(graph.subjects([Relation.DESCRIBED], genre_key(genre)))
        for entity in [*graph.named(name_key(genre)), *graph.named(genre_key(genre))]:
            if not entity.is_a(Kind.MUSICIAN):
                found.update(graph.subjects([Relation.GENRE, Relation.MOVEMENT], entity.key))
    return found
