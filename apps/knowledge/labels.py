"""Cities' names in the reader's language, where the graph has them."""

from collections.abc import Callable
from functools import lru_cache

from apps.catalog import geo
from apps.core import languages
from apps.core.versioned_cache import versioned
from apps.knowledge.graph.entities import Entity, Graph
from apps.knowledge.rdf.names import name_key, split_place
from apps.knowledge.rdf.vocabulary import Kind, Relation
from apps.knowledge.stored_graph import StoredGraph

REMEMBERED = 10_000  # Names.
SAME_CITY_M = 40_000

Position = tuple[float, float]


def city_name(name: str) -> str:
    """Translate a name from the graph, unless namesakes differ: only one Vienna is Wien."""
    if (code := languages.active()) == languages.ENGLISH:
        return name
    labels = {label for label, _ in _kept()(name, code)}
    return labels.pop() if len(labels) == 1 else name


def city_name_at(name: str, position: tuple[float | None, float | None]) -> str:
    """Translate a place's city, of which the graph may know only a namesake."""
    code, (latitude, longitude) = languages.active(), position
    if code == languages.ENGLISH or not name or latitude is None or longitude is None:
        return name
    for label, positions in _kept()(name, code):
        if any(geo.distance_m(latitude, longitude, *its) < SAME_CITY_M for its in positions):
            return label
    return name


@versioned("places")
def _kept() -> Callable[[str, str], list[tuple[str, list[Position]]]]:
    return lru_cache(REMEMBERED)(_namesakes)


def _namesakes(name: str, code: str) -> list[tuple[str, list[Position]]]:
    """Return the label and the positions of each city of this name."""
    graph = StoredGraph()
    cities = [_twins(graph, one) for one in graph.named(name_key(name)) if one.is_a(Kind.CITY)]
    return [
        (_label(twins, code) or name, [at for twin in twins for at in twin.positions])
        for twins in cities
    ]


def _twins(graph: Graph, city: Entity) -> list[Entity]:
    return [graph[key] for key in graph.same_as([city.key])]


def _label(twins: list[Entity], code: str) -> str:
    labels = (label.rpartition("@") for twin in twins for label in twin[Relation.LABEL])
    spoken = (text for text, _, language in labels if language in (code, languages.tag(code)))
    return split_place(next(spoken, ""))[0]
