"""Related musicians from the whole graph, whether or not the catalogue has them."""

from apps.jobs.errors import ExpectedError
from apps.knowledge.graph.atlas import Atlas
from apps.knowledge.graph.musicians import is_musician
from apps.knowledge.models import Link, Weighting
from apps.knowledge.rdf.iris import key_of
from apps.knowledge.relatedness import current_eras
from apps.knowledge.spreading.profiles import PlaceProfile
from apps.knowledge.spreading.profiling import profile_place
from apps.knowledge.spreading.searching import Found, find_musicians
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


def musicians_to_acquire(atlas: Atlas, place: PlaceProfile, limit: int) -> list[Found]:
    """Return the musicians most related to a place who have no track in the catalogue."""
    held = Link.objects.filter(musician__credits__isnull=False, profile__isnull=False)
    without = {key for keys in held.order_by().values_list("keys", flat=True) for key in keys}
    return find_musicians(atlas, place, current_eras(), Weighting.current(), limit, without=without)
