import pytest
from pyoxigraph import RdfFormat, parse

from apps.jobs.progress import Progress
from apps.knowledge.signals import graph_changed
from apps.knowledge.sources import replace_source

PREFIXES = """
@prefix : <http://dbpedia.org/resource/> . @prefix dbo: <http://dbpedia.org/ontology/> .
@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
BACH = """:Johann_Sebastian_Bach a dbo:MusicalArtist; dbo:birthPlace :Eisenach;
    dbo:deathPlace :Leipzig; dbo:birthYear "1685"; dbo:deathYear "1750" ."""


@pytest.fixture
def state(db):
    """Return a function that makes some Turtle a source."""

    def state(turtle, name="test"):
        return replace_source(name, parse(PREFIXES + turtle, RdfFormat.TURTLE), Progress())

    return state


@pytest.fixture
def changes():
    sent = []

    def receive(**details):
        sent.append(details)

    graph_changed.connect(receive)
    yield sent
    graph_changed.disconnect(receive)


def relate(place):
    """Return the related musicians' reasons by name, the best first."""
    from apps.catalog.models import Musician
    from apps.knowledge.links import link_catalogue
    from apps.knowledge.relatedness import Relatedness

    link_catalogue(Progress())
    musicians = list(Musician.objects.all())
    (related,) = Relatedness.read([musician.pk for musician in musicians]).for_places([place])
    return {musicians[i].name: related.reasons(i) for i in related.scored.top(len(musicians))}


def told(place):
    """Return what visitors read of each track on the place's list, by its title."""
    from apps.recommendations.results import recommend

    return {result.track.title: result.reasons for result in recommend(place).results}
