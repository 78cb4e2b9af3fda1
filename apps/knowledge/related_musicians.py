"""Related musicians from the whole graph, whether or not the catalogue has them."""

from apps.core.exceptions import ExpectedError
from apps.knowledge.graph.atlas import Atlas
from apps.knowledge.graph.musicians import is_musician
from apps.knowledge.models import Weighting
from apps.knowledge.rdf.iris import key_of
from apps.knowledge.relatedness import Relatedness
from apps.knowledge.roster import current_eras
from apps.knowledge.spreading.graph_search import Found, find_musicians
from apps.knowledge.spreading.profile_reader import profile_place
from apps.knowledge.spreading.profiles import PlaceProfile
from apps.knowledge.stored_graph import StoredGraph


def related_musicians(iri: str, limit: int) -> list[Found]:
    """Return the musicians most related to any place in the graph."""
    graph, key = StoredGraph(), key_of(iri.strip().strip("<>"))
    if graph.is_empty:
        raise ExpectedError("No knowledge graph has been imported. Run import_graph first.")
    keys = graph.same_as([key])
    if not any(graph[twin].is_known for twin in keys):
        raise ExpectedError(
            f"The graph has nothing on {iri}. Give a place's whole IRI, such as "
            "http://dbpedia.org/resource/Palais_Garnier."
        )
    if is_musician(graph, graph[key]):
        raise ExpectedError(f"{iri} is a musician, not a place.")
    atlas = Atlas(graph)
    place = profile_place(atlas, atlas.area(key).name, keys)
    return find_musicians(atlas, place, current_eras(), Weighting.current(), limit)


def musicians_to_acquire(
    atlas: Atlas, place: PlaceProfile, held: Relatedness, limit: int
) -> list[Found]:
    """Return the musicians most related to a place, other than those whose tracks are held."""
    eras, weights = current_eras(), Weighting.current()
    return find_musicians(atlas, place, eras, weights, limit, without=held.roster.has_key)
