"""The catalogue and its links as RDF, in DBpedia's vocabulary where that has the words.

An rdflib graph of a whole catalogue would take gigabytes, so it is written as many small ones.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice
from operator import itemgetter
from urllib.parse import quote

from lxml import etree
from pyoxigraph import NamedNode
from rdflib import OWL, RDF, RDFS, SDO, XSD, Graph, Literal, Namespace, URIRef

from apps.catalog.models import Credit, Musician, Place, Role, Track
from apps.catalog.queries import genres_of
from apps.catalog.years import show_in_english
from apps.core.formats.workbooks import NOT_IN_XML
from apps.knowledge.models import AddedFact, Link, Subject
from apps.knowledge.rdf import vocabulary
from apps.knowledge.rdf.iris import iri_of, key_of
from apps.knowledge.rdf.vocabulary import Relation

OURS = Namespace("urn:placemusic:")
PM = Namespace(f"{OURS}term:")
DBO = Namespace(vocabulary.DBO)
WGS = Namespace("http://www.w3.org/2003/01/geo/wgs84_pos#")
PREFIXES = {"dbo": DBO, "pm": PM, "schema": SDO, "wgs": WGS}
FORMATS = ["turtle", "nt", "xml", "json-ld"]
THINGS_PER_GRAPH = 1000

Said = list[tuple[URIRef, URIRef | Literal | str | Decimal | None]]  # Of one thing.


def catalogue_as(format_name: str) -> Iterator[str]:
    """Yield the parts of one document."""
    documents = (graph.serialize(format=format_name) for graph in _graphs())
    if format_name == "xml":
        yield f'<?xml version="1.0" encoding="utf-8"?>\n<rdf:RDF xmlns:rdf="{RDF}">\n'
        for document in documents:
            root = etree.fromstring(NOT_IN_XML.sub(" ", document).encode())
            yield "".join(etree.tostring(thing, encoding="unicode") for thing in root)
        yield "</rdf:RDF>\n"
    elif format_name == "json-ld":
        things = (sorted(json.loads(document), key=itemgetter("@id")) for document in documents)
        yield "["
        for number, thing in enumerate(chain.from_iterable(things)):
            yield (",\n" if number else "") + json.dumps(thing, ensure_ascii=False)
        yield "]\n"
    else:  # Documents in the other formats may simply follow one another.
        yield from documents


def _graphs() -> Iterator[Graph]:
    things = chain(_places(), _musicians(), _tracks())
    while some := list(islice(things, THINGS_PER_GRAPH)):
        graph = Graph("SimpleMemory", bind_namespaces="core")  # This store keeps the order.
        for prefix, namespace in PREFIXES.items():
            graph.bind(prefix, namespace)
        for node, said in some:
            for predicate, value in said:
                if isinstance(value, URIRef | Literal):
                    graph.add((node, predicate, value))
                elif value is not None and value != "":
                    graph.add((node, predicate, Literal(value)))
        yield graph


def _places() -> Iterator[tuple[URIRef, Said]]:
    linked = _links("place")
    for place in Place.objects.iterator():
        said: Said = [
            (RDF.type, DBO.Place),
            (RDFS.label, place.name),
            (SDO.description, place.description),
            (SDO.addressLocality, place.city),
            (SDO.addressCountry, place.country),
            (WGS.lat, _degrees(place.latitude)),
            (WGS.long, _degrees(place.longitude)),
            (PM.style, place.style),
        ]
        if place.year is not None and place.year_precision:
            said.append((PM.built, show_in_english(place.year, place.year_precision)))
        elif place.year is not None:
            year = f"{'-' * (place.year < 0)}{abs(place.year):04}"
            said.append((DBO.yearOfConstruction, Literal(year, datatype=XSD.gYear)))
        yield URIRef(place.uuid.urn), [*said, *_given(place.iri), *linked[place.pk]]


def _musicians() -> Iterator[tuple[URIRef, Said]]:
    linked = _links("musician")
    added = AddedFact.objects.values_list("musician", "relation", "place__uuid", "city")
    for pk, relation, uuid, city in added:
        name = "namesake_of" if relation == Relation.NAMED_AFTER else relation.replace(" ", "_")
        linked[pk].append((PM[name], URIRef(uuid.urn) if uuid else city))
    for pk, name, iri in Musician.objects.values_list("pk", "name", "iri").iterator():
        said: Said = [(RDF.type, DBO.MusicalArtist), (RDFS.label, name)]
        yield OURS[f"musician:{pk}"], [*said, *_given(iri), *linked[pk]]


def _tracks() -> Iterator[tuple[URIRef, Said]]:
    credited: dict[int, Said] = defaultdict(list)
    for pk, role, musician_id in Credit.objects.values_list("track", "role", "musician").iterator():
        predicate = DBO.composer if role == Role.COMPOSER else DBO.artist
        credited[pk].append((predicate, OURS[f"musician:{musician_id}"]))
    for pk, genre in genres_of(Track.objects.all()):
        credited[pk].append((SDO.genre, genre))
    tracks = Track.objects.values_list("pk", "audio_hash", "title", "licence")
    for pk, audio_hash, title, licence in tracks.iterator():
        said: Said = [
            (RDF.type, DBO.MusicalWork),
            (RDFS.label, title),
            (SDO.license, licence),
        ]
        yield OURS[f"track:{audio_hash}"], said + credited.pop(pk, [])


def _links(owner: str) -> dict[int, Said]:
    linked: dict[int, Said] = defaultdict(list)
    links = Link.objects.exclude(**{owner: None}).order_by("subject")
    for pk, subject, keys in links.values_list(owner, "subject", "keys").iterator():
        predicate = DBO.location if subject == Subject.CITY else OWL.sameAs
        linked[pk] += [(predicate, _node(key)) for key in keys]
    return linked


def _given(iri: str) -> Said:
    return [(OWL.sameAs, _node(key))] if ":" in (key := key_of(iri)) else []


def _degrees(value: float | None) -> Decimal | None:
    """In Turtle, rdflib would round a float to seven digits."""
    return None if value is None else Decimal(str(value))


def _node(key: str) -> URIRef:
    """A curator may have typed characters that no IRI holds, or no address at all."""
    iri = iri_of(key)
    try:  # rdflib takes any text for an IRI.
        return URIRef(NamedNode("".join(quote(c) if c in '<>" {}|\\^`' else c for c in iri)).value)
    except ValueError:
        return OURS[f"address:{quote(iri, safe='')}"]
