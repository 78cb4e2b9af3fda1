"""The catalogue and its links as RDF, in DBpedia's vocabulary where that has the words."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from apps.catalog.models import Credit, Musician, Place, Role, Track
from apps.knowledge.models import AddedFact, Link, Subject
from apps.knowledge.rdf import vocabulary
from apps.knowledge.rdf.iris import iri_of, key_of

OURS = "urn:placemusic:"
PREFIXES = {
    "dbo": vocabulary.DBO,
    "owl": "http://www.w3.org/2002/07/owl#",
    "pm": f"{OURS}term:",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": vocabulary.RDFS,
    "schema": "https://schema.org/",
    "wgs": "http://www.w3.org/2003/01/geo/wgs84_pos#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
FORMATS = {
    "turtle": RdfFormat.TURTLE,
    "nt": RdfFormat.N_TRIPLES,
    "xml": RdfFormat.RDF_XML,
    "json-ld": RdfFormat.JSON_LD,
}

Value = NamedNode | Literal | str | float | None
Said = list[tuple[str, Value]]  # What is said of one thing: predicates, such as "rdfs:label".


def catalogue_as(format_name: str) -> str:
    written = serialize(_triples(), format=FORMATS[format_name], prefixes=PREFIXES)
    return (written or b"").decode()


def _triples() -> Iterator[Triple]:
    for things in (_places(), _musicians(), _tracks()):
        for node, said in things:
            for predicate, value in dict.fromkeys(said):
                if isinstance(value, NamedNode | Literal):
                    yield Triple(node, _term(predicate), value)
                elif value is not None and value != "":
                    yield Triple(node, _term(predicate), Literal(value))


def _places() -> Iterator[tuple[NamedNode, Said]]:
    linked = _links("place")
    for place in Place.objects.iterator():
        said: Said = [
            ("rdf:type", _term("dbo:Place")),
            ("rdfs:label", place.name),
            ("schema:description", place.description),
            ("schema:addressLocality", place.city),
            ("schema:addressCountry", place.country),
            ("wgs:lat", place.latitude),
            ("wgs:long", place.longitude),
            ("pm:style", place.style),
        ]
        if place.year is not None:
            year = f"{'-' * (place.year < 0)}{abs(place.year):04}"
            said.append(("dbo:yearOfConstruction", Literal(year, datatype=_term("xsd:gYear"))))
        yield NamedNode(place.uuid.urn), [*said, *_given(place.iri), *linked[place.pk]]


def _musicians() -> Iterator[tuple[NamedNode, Said]]:
    linked = _links("musician")
    for pk, relation, uuid in AddedFact.objects.values_list("musician", "relation", "place__uuid"):
        linked[pk].append((f"pm:{relation.replace(' ', '_')}", NamedNode(uuid.urn)))
    for pk, name, iri in Musician.objects.values_list("pk", "name", "iri").iterator():
        said: Said = [("rdf:type", _term("dbo:MusicalArtist")), ("rdfs:label", name)]
        yield _musician(pk), [*said, *_given(iri), *linked[pk]]


def _tracks() -> Iterator[tuple[NamedNode, Said]]:
    credited: dict[int, Said] = defaultdict(list)
    musician = cache(_musician)
    for pk, role, musician_id in Credit.objects.values_list("track", "role", "musician").iterator():
        predicate = "dbo:composer" if role == Role.COMPOSER else "dbo:artist"
        credited[pk].append((predicate, musician(musician_id)))
    tracks = Track.objects.values_list("pk", "audio_hash", "title", "genre__name", "licence")
    for pk, audio_hash, title, genre, licence in tracks.iterator():
        said: Said = [
            ("rdf:type", _term("dbo:MusicalWork")),
            ("rdfs:label", title),
            ("schema:genre", genre),
            ("schema:license", licence),
        ]
        yield NamedNode(f"{OURS}track:{audio_hash}"), said + credited.pop(pk, [])


def _links(owner: str) -> dict[int, Said]:
    linked: dict[int, Said] = defaultdict(list)
    links = Link.objects.exclude(**{owner: None}).order_by("subject")
    for pk, subject, keys in links.values_list(owner, "subject", "keys").iterator():
        predicate = "dbo:location" if subject == Subject.CITY else "owl:sameAs"
        linked[pk] += [(predicate, _node(key)) for key in keys]
    return linked


def _given(iri: str) -> Said:
    return [("owl:sameAs", _node(key))] if ":" in (key := key_of(iri)) else []


def _musician(pk: int) -> NamedNode:
    return NamedNode(f"{OURS}musician:{pk}")


@cache
def _term(name: str) -> NamedNode:
    prefix, _, word = name.partition(":")
    return NamedNode(PREFIXES[prefix] + word)


def _node(key: str) -> NamedNode:
    """A curator may have typed characters that no IRI holds, or no address at all."""
    iri = iri_of(key)
    try:
        return NamedNode("".join(quote(c) if c in '<>" {}|\\^`' else c for c in iri))
    except ValueError:
        return NamedNode(f"{OURS}address:{quote(iri, safe='')}")
