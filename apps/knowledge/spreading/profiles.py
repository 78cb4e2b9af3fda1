"""All that spreading needs to know of a place or a musician. Profiles are stored as JSON."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from apps.knowledge.graph.musicians import Span
from apps.knowledge.rdf.vocabulary import Relation

PLACE = "place"  # The node at which every place's network starts.
_ORIGINS = {Relation.BORN_IN, Relation.FORMED_IN, Relation.CAME_FROM}


class Statement(NamedTuple):
    """A fact with its source. It has no subject if it is not the graph's, and so not rejectable."""

    source: str
    subject: str = ""
    relation: str = ""
    target: str = ""


class Term(NamedTuple):
    """A style or a genre in the words of its source, to be looked up in the table of eras."""

    text: str
    statement: Statement


class Tie(NamedTuple):
    """A musician's tie to somewhere. `areas` has (key, name, steps up), that area first."""

    relation: str
    areas: list[tuple[str, str, int]]
    is_site: bool
    statement: Statement
    note: str = ""  # A curator's, for visitors.

    @property
    def kind(self) -> str:
        """Being born in a city and coming from it are one tie, told twice."""
        return "origin" if self.relation in _ORIGINS else self.relation


class Work(NamedTuple):
    """A work that was first heard at a place."""

    composers: list[str]  # Their keys.
    names: list[str]
    numbers: list[str]


class Edge(NamedTuple):
    start: str
    end: str
    is_near: bool
    statement: Statement


class Stop(NamedTuple):
    """An area that a place is in. `size` is the number of people that the graph ties to it."""

    key: str
    name: str
    level: str
    size: int


class MusicianProfile(NamedTuple):
    name: str
    ties: list[Tie]
    genres: list[Term]
    span: Span | None = None
    span_source: str = ""
    prominence: float = 0
    is_named: bool = True

    @classmethod
    def from_json(cls, data: Any) -> Self:
        name, ties, genres, span, *rest = data
        ties = [Tie(how, areas, is_site, Statement(*said)) for how, areas, is_site, said in ties]
        return cls(name, ties, _terms(genres), span and Span(*span), *rest)


class PlaceProfile(NamedTuple):
    name: str
    stops: list[Stop]
    edges: list[Edge]
    styles: list[Term]
    year: int | None = None
    year_source: str = ""
    gap: str = ""  # Why it has no city in the graph, if it has none.
    works: Sequence[Work] = ()
    year_precision: str = ""  # As the catalogue has it.
    vague_year: str = ""  # In English words, such as "12th century", unless it is exact.

    @classmethod
    def from_json(cls, data: Any) -> Self:
        name, stops, edges, styles, *rest = data
        edges = [Edge(start, end, is_near, Statement(*said)) for start, end, is_near, said in edges]
        profile = cls(name, [Stop(*stop) for stop in stops], edges, _terms(styles), *rest)
        return profile._replace(works=[Work(*work) for work in profile.works])


def _terms(data: list[Any]) -> list[Term]:
    return [Term(text, Statement(*said)) for text, said in data]
