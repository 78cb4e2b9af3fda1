"""The catalogue and its links as RDF, in DBpedia's vocabulary where that has the words."""

from urllib.parse import quote

from rdflib import OWL, RDF, RDFS, SDO, XSD, Graph, Literal, Namespace, URIRef
from rdflib.namespace import WGS

from apps.catalog.models import Musician, Place, Role, Track
from apps.knowledge.models import AddedFact, Link, Subject
from apps.knowledge.rdf import vocabulary
from apps.knowledge.rdf.iris import iri_of, key_of

DBO = Namespace(vocabulary.DBO)
OURS = Namespace("urn:placemusic:")
TERMS = Namespace("urn:placemusic:term:")


def catalogue_graph() -> Graph:
    graph = Graph()
    graph.bind("dbo", DBO)
    graph.bind("pm", TERMS)

    def describe(node: URIRef, kind: URIRef, iri: str, values: dict[URIRef, object]) -> None:
        graph.add((node, RDF.type, kind))
        if ":" in (key := key_of(iri)):
            graph.add((node, OWL.sameAs, _node(key)))
        for predicate, value in values.items():
            if value not in (None, ""):
                graph.add((node, predicate, Literal(value)))

    places = {}
    for place in Place.objects.iterator():
        node = places[place.pk] = URIRef(place.uuid.urn)
        values: dict[URIRef, object] = {
            RDFS.label: place.name,
            SDO.description: place.description,
            SDO.addressLocality: place.city,
            SDO.addressCountry: place.country,
            WGS.lat: place.latitude,
            WGS.long: place.longitude,
            TERMS.style: place.style,
        }
        describe(node, DBO.Place, place.iri, values)
        if place.year is not None:
            year = f"{'-' * (place.year < 0)}{abs(place.year):04}"
            graph.add((node, DBO.yearOfConstruction, Literal(year, datatype=XSD.gYear)))
    for musician in Musician.objects.iterator():
        node = OURS[f"musician:{musician.pk}"]
        describe(node, DBO.MusicalArtist, musician.iri, {RDFS.label: musician.name})
    for track in Track.objects.with_credits().iterator(2000):
        node = OURS[f"track:{track.audio_hash}"]
        values = {
            RDFS.label: track.title,
            SDO.genre: track.genre and track.genre.name,
            SDO.license: track.licence,
        }
        describe(node, DBO.MusicalWork, "", values)
        for credit in track.credits.all():
            role = DBO.composer if credit.role == Role.COMPOSER else DBO.artist
            graph.add((node, role, OURS[f"musician:{credit.musician_id}"]))

    for link in Link.objects.defer("profile").iterator():
        owner = places.get(link.place_id or 0) or OURS[f"musician:{link.musician_id}"]
        for key in link.keys:
            graph.add(
                (owner, DBO.location if link.subject == Subject.CITY else OWL.sameAs, _node(key))
            )
    for fact in AddedFact.objects.all():
        relation = TERMS[fact.relation.replace(" ", "_")]
        graph.add((OURS[f"musician:{fact.musician_id}"], relation, places[fact.place_id]))
    return graph


def _node(key: str) -> URIRef:
    """A curator may have typed characters that no IRI holds."""
    return URIRef("".join(quote(c) if c in '<>" {}|\\^`' else c for c in iri_of(key)))
