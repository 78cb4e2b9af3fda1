import json
from io import StringIO

import rdflib
from django.core.management import call_command

from apps.knowledge.acquiring import related_musicians
from apps.knowledge.models import AddedFact, RejectedFact
from apps.knowledge.relatedness import Relatedness
from tests.factories import make_place, make_track
from tests.knowledge.conftest import BACH, relate

JSB = "Johann Sebastian Bach"


def output(*arguments):
    call_command(*arguments, stdout=(out := StringIO()))
    return out.getvalue()


def test_a_place_that_the_graph_lacks_enters_by_its_city_year_and_style(state):
    state(BACH + ":Johann_Sebastian_Bach dct:subject :Category:German_Baroque_composers .")
    make_track(composer=JSB)
    assert relate(make_place("Hall", city="Leipzig", year=1720, style="Baroque")) == {
        JSB: [
            f"{JSB} died in Leipzig",
            f"{JSB} made Baroque music, which shares an era with the Baroque style of Hall",
            f"Hall dates from 1720, in the time of {JSB} (1685–1750)",
        ]
    }


def test_a_place_with_no_link_says_what_it_lacks(state):
    state(BACH)
    (related,) = Relatedness([]).for_places([make_place("Hut")])
    assert "it has no city; it has no year" in related.missing
    assert related.scores.dtype == float


def test_hubs_count_for_little_and_cycles_end(state):
    crowd = "".join(f":Band_{n} a dbo:Band; dbo:hometown :United_States ." for n in range(400))
    state(
        f"""{crowd}
        :Hall a dbo:Building; dbo:location :New_York_City, :United_States .
        :Brooklyn a dbo:City; dbo:isPartOf :New_York_City .
        :New_York_City a dbo:City; dbo:isPartOf :Brooklyn, :Loop_A; dbo:country :United_States .
        :Loop_A dbo:isPartOf :Loop_B . :Loop_B dbo:isPartOf :Loop_A .
        :Locals a dbo:Band; dbo:hometown :Brooklyn .
        :Some_Poet a dbo:Poet; dbo:birthPlace :New_York_City ."""
    )
    (found,) = related_musicians("http://dbpedia.org/resource/Hall", 10)
    assert [path.sentence for path in found.paths] == ["Locals came from Brooklyn (New York City)"]


def test_among_equals_sitelinks_decide_and_a_poet_is_no_musician(state):
    state(
        """@prefix wikibase: <http://wikiba.se/ontology#> . wd:Q1 wdt:P131 wd:Q2 .
        wd:Q3 rdfs:label "A"; wdt:P106 wd:Q36834; wdt:P19 wd:Q2; wikibase:sitelinks 3 .
        wd:Q4 rdfs:label "B"; wdt:P106 wd:Q36834; wdt:P19 wd:Q2; wikibase:sitelinks 90 .
        wd:Q5 rdfs:label "C"; wdt:P106 wd:Q49757; wdt:P19 wd:Q2; wikibase:sitelinks 200 ."""
    )
    results = json.loads(output("related_musicians", "Q1", "--json"))["results"]
    assert [r["iri"] for r in results] == [f"http://www.wikidata.org/entity/Q{n}" for n in (4, 3)]


def test_neither_import_order_nor_repeats_change_a_score(state):
    parts = [BACH, ":Hall dbo:location :Leipzig, :Saxony .", ":Leipzig dbo:isPartOf :Saxony ."]
    results = []
    for order in (parts, parts[::-1] * 2):
        for number, part in enumerate(order):
            state(part, str(number))
        results.append([(f.key, f.score) for f in related_musicians("dbr:Hall", 5)])
    assert results[0] == results[1] != []


def test_curators_facts_survive_a_reimport(state, changes):
    state(BACH)
    bach, place = make_track(composer=JSB).musicians.get(), make_place("Hall", city="Leipzig")
    AddedFact.objects.create(musician=bach, place=place, relation="premiered in")
    RejectedFact.objects.create(
        subject="http://dbpedia.org/resource/Johann_Sebastian_Bach",
        relation="died in",
        object="http://dbpedia.org/resource/Leipzig",
    )
    state(BACH)
    assert relate(place) == {JSB: [f"{JSB} had a work premiered at Hall"]}
    assert len(changes) == 4


def test_the_export_holds_the_catalogue_and_its_links(state):
    state(BACH)
    make_track('Air "G"', composer="J.S. Bach")
    make_place(city="Leipzig", year=-38, latitude=0, longitude=0)
    graph = rdflib.Graph().parse(data=output("export_graph"))
    dbr = rdflib.Namespace("http://dbpedia.org/resource/")
    assert (None, rdflib.OWL.sameAs, dbr.Johann_Sebastian_Bach) in graph
    assert {'Air "G"', "-0038", str(dbr.Leipzig)} <= set(map(str, graph.objects()))
