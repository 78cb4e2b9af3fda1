import json
import re

import pytest

from apps.knowledge.models import Fact, Source
from apps.knowledge.related_musicians import related_musicians
from apps.sources import neighbourhoods, sparql
from apps.sources.client import Client, Service
from tests.factories import make_place
from tests.sources.conftest import fetch
from tests.sources.stand_in import DBR, WD, Reply, json_reply, sample_graph

pytestmark = pytest.mark.django_db


def facts():
    return set(Fact.objects.values_list("subject", "relation", "object", "value"))


def related(iri, limit=10):
    return [found.name for found in related_musicians(iri, limit)]


def test_it_holds_the_towns_musicians_with_their_sitelinks_and_mul_labels(palace):
    fetch(palace)
    assert Source.objects.get().name == "Wikidata, around Old Palace (Q10)"
    assert set(related(palace.iri)) == {"Wolfgang Amadeus Mozart", "Anna Sänger", "The Fiakers"}
    assert {("wd:Q254", "sitelinks", None, "250"), ("wd:Q1741", "label", None, "Wien@de")} < facts()


def test_fetching_again_replaces_the_source_even_after_a_renaming(services, palace):
    fetch(palace)
    palace.name = "New Palace"
    palace.save()
    services.graphs["/wikidata/sparql"].update(f"DELETE WHERE {{ <{WD}Q21> ?p ?o }}")
    fetch(palace)
    assert Source.objects.count() == 1
    assert "The Fiakers" not in related(palace.iri)


def test_a_place_that_has_lost_all_but_its_name_keeps_its_earlier_facts(services, palace):
    fetch(palace)
    before = facts()
    services.graphs["/wikidata/sparql"].update(f"DELETE WHERE {{ <{WD}Q10> ?p ?o }}")
    services.state('wd:Q10 rdfs:label "Old Palace"@en .')
    assert "holds no usable fact" in fetch(palace).failure
    assert facts() == before


@pytest.mark.parametrize("precision", [7, 8])
def test_a_bce_date_keeps_its_year_and_a_vague_date_is_left_out(services, palace, precision):
    services.state(f"""
        wd:Q20 wdt:P570 "-0043-03-15T00:00:00Z"^^xsd:dateTime .
        wd:Q254 wdt:P569 "1701-01-01T00:00:00Z"^^xsd:dateTime ;
            p:P569 [ a wikibase:BestRank ; psv:P569 [ wikibase:timePrecision {precision} ;
                wikibase:timeValue "1701-01-01T00:00:00Z"^^xsd:dateTime ] ] ;
            wdt:P570 "1791-12-05T00:00:00Z"^^xsd:dateTime ;
            p:P570 [ a wikibase:BestRank ; psv:P570 [ wikibase:timePrecision 11 ;
                wikibase:timeValue "1791-12-05T00:00:00Z"^^xsd:dateTime ] ] .
    """)
    fetch(palace)
    assert {fact for fact in facts() if fact[1] in ("born", "died")} == {
        ("wd:Q20", "died", None, "-44"),
        ("wd:Q254", "died", None, "1791"),
    }


def test_a_village_without_musicians_gets_those_of_its_region(services):
    services.state("""
        wd:Q1 rdfs:label "Keep"@en ; wdt:P31 wd:Q23413 ; wdt:P131 wd:Q2 .
        wd:Q2 rdfs:label "Oberdorf"@en ; wdt:P31 wd:Q532 ; wdt:P131 wd:Q3 .
        wd:Q3 rdfs:label "Tyrol"@en ; wdt:P31 wd:Q261543 .
        wd:Q4 rdfs:label "Unterdorf"@en ; wdt:P31 wd:Q532 ; wdt:P131 wd:Q3 .
        wd:Q20 rdfs:label "A Yodeller"@en ; wdt:P106 wd:Q177220 ; wdt:P19 wd:Q4 .
    """)
    fetch(make_place("Keep", iri=f"{WD}Q1"))
    assert related(f"{WD}Q1") == ["A Yodeller"]


def test_of_too_many_musicians_the_best_known_are_kept(palace, monkeypatch):
    monkeypatch.setattr(neighbourhoods, "MAX_MUSICIANS", 1)
    assert fetch(palace).notes == ["Of 3 musicians, the 1 best known are kept."]
    assert related(palace.iri) == ["Wolfgang Amadeus Mozart"]


def test_a_merged_item_is_fetched_under_its_new_id(services, vienna):
    services.state("wd:Q11 owl:sameAs wd:Q10 .")
    fetch(make_place("Old Palace", iri="https://www.wikidata.org/wiki/Q11"))
    assert "The Fiakers" in related(f"{WD}Q11")


def test_wikidata_finds_a_place_that_has_a_dbpedia_iri(services, vienna):
    services.state("<https://en.wikipedia.org/wiki/Palais_d%27%C3%A9t%C3%A9> schema:about wd:Q10 .")
    place = make_place("Old Palace", iri=f"{DBR}Palais_d'été")
    fetch(place)
    assert "The Fiakers" in related(place.iri)


def test_dbpedia_finds_a_wikidata_place_through_a_redirect(services, palace):
    services.state(
        """
        dbr:Palace owl:sameAs wd:Q10 ; dbo:wikiPageRedirects dbr:Old_Palace .
        dbr:Old_Palace a dbo:Building ; dbo:location dbr:Vienna .
        dbr:Franz_Schubert dbo:birthPlace dbr:Vienna ;
            dct:subject <http://dbpedia.org/resource/Category:Romantic_composers> .
        dbr:Stefan_Zweig a dbo:Writer ; dbo:birthPlace dbr:Vienna .
        """,
        "dbpedia",
    )
    assert fetch(palace, "DBpedia").counts["musicians"] == 1
    assert related(palace.iri) == ["Franz Schubert"]


@pytest.mark.parametrize(
    ("iri", "failure"),
    [
        ("", "has no Wikidata or DBpedia IRI"),
        (f"{WD}Q1> ?p ?o }} #", "has no Wikidata or DBpedia IRI"),
        (f"{DBR}A> ?p ?o }} # \\u003E", "DBpedia has nothing on"),
        (f"{WD}Q999", "DBpedia has nothing on"),
    ],
)
def test_an_unusable_iri_is_reported_and_never_becomes_query_syntax(iri, failure):
    assert failure in fetch(make_place(iri=iri), "DBpedia").failure


FAULTS = {
    "cut mid-stream": lambda body: Reply(body[:-9] + b"java.util.concurrent.TimeoutException"),
    "shorter than promised": lambda body: Reply(body, headers={"Content-Length": len(body) + 9}),
    "partial": lambda body: Reply(body, 206),
    "capped": lambda body: Reply(body, headers={"X-SPARQL-MaxRows": "10000"}),
    "anytime": lambda body: Reply(body, headers={"X-SPARQL-Anytime": "timeout=30000"}),
    "timed out": lambda body: Reply(body, headers={"X-SQL-State": "S1TAT"}),
    "cut in silence": lambda body: json_reply({"results": {"bindings": []}}),
    "failed": lambda body: Reply(status=500),
    "not a result": lambda body: json_reply({"message": "Down for maintenance"}),
}


@pytest.mark.parametrize("marker", ["?fame", "entity/Q254>"])
def test_a_cut_capped_or_failed_reply_never_replaces_good_facts(services, palace, marker):
    fetch(palace)
    before = Source.objects.get(), facts()
    for name, fault in FAULTS.items():
        services.tamper = lambda request, reply, fault=fault: (
            fault(reply.body) if marker in request.parameters["query"] else reply
        )
        assert fetch(palace).failure.endswith("The graph is as it was."), name
        assert (Source.objects.get(), facts()) == before, name


def test_under_a_cap_smaller_questions_get_the_whole_answer(services, palace):
    for number in range(100, 130):
        services.state(f'wd:Q{number} wdt:P106 wd:Q36834 ; wdt:P19 wd:Q1741 ; rdfs:label "A"@en .')
    fetch(palace)
    whole = facts()

    def cap(request, reply):
        result = json.loads(reply.body)
        if len(rows := result["results"]["bindings"]) < 12:
            return reply
        del rows[12:]
        return Reply(json.dumps(result).encode(), headers={"X-SPARQL-MaxRows": "12"})

    services.tamper = cap
    assert fetch(palace).counts["musicians"] == 33
    assert facts() == whole
    assert not any("OFFSET" in request.parameters["query"] for request in services.requests)


@pytest.mark.parametrize("fault", ["cut mid-stream", "timed out", "cut in silence", "failed"])
def test_a_query_that_times_out_is_narrowed(services, palace, fault):
    fetch(palace)
    whole = facts()

    def slow(request, reply):
        lists = re.findall(r"VALUES \?(?:s|tie) {(.*?)}", request.parameters["query"])
        is_large = any(len(iris.split()) > 2 for iris in lists)
        return FAULTS[fault](reply.body) if is_large else reply

    services.tamper = slow
    assert fetch(palace).status == "succeeded"
    assert facts() == whole


def test_a_short_description_stands_in_for_an_abstract(services):
    services.state(
        """
        dbr:Palace a dbo:Building ; dbo:location dbr:Vienna ;
            dbo:description "Former home of the composer Fux"@en .
        dbr:Fux a dbo:MusicalArtist ; dbo:deathPlace dbr:Vienna ;
            dbo:description "Austrian Baroque composer (1660-1741)"@en .
        """,
        "dbpedia",
    )
    fetch(make_place("Palace", iri=f"{DBR}Palace"), "DBpedia")
    described = Fact.objects.filter(relation="described").values_list("subject", "object")
    assert set(described) == {("dbr:Fux", "baroque"), ("dbr:Fux", "classical")}


def test_a_result_that_fills_our_own_limit_is_not_taken_for_whole(palace, monkeypatch):
    fetch(palace)
    whole = facts()
    monkeypatch.setattr(sparql, "MAX_ROWS", 8)
    assert fetch(palace).status == "succeeded"
    assert facts() == whole


@pytest.mark.parametrize(
    ("service", "variable", "first"),
    [("wikidata", "item", f"{WD}Q4544975"), ("dbpedia", "person", f"{DBR}Annot_(artist)")],
)
def test_recorded_results_are_read(services, recorded, service, variable, first):
    body = recorded(f"{service}_select_as_json_via_post_url_encoded")[0]["response"]["body"]
    services.tamper = lambda request, reply: Reply(body.encode())
    rows = Client({}).select(Service(service, services.url), "")
    assert next(iri for iri, _ in sparql.iris_in(rows, variable)) == first


def test_the_hofburg_in_the_wikidata_sample_has_mozart(services, sample_data):
    services.graphs["/wikidata/sparql"] = sample_graph(sample_data / "wikidata")
    fetch(make_place("Hofburg", iri=f"{WD}Q46242"))
    assert "Wolfgang Amadeus Mozart" in related(f"{WD}Q46242")


def test_places_in_the_dbpedia_sample_get_musicians_of_their_city(services, sample_data):
    services.graphs["/dbpedia/sparql"] = sample_graph(sample_data / "dbpedia")
    for title, city in [
        ("Ryman_Auditorium", "Nashville"),
        ("Secession_Building,_Vienna", "Vienna"),
    ]:
        fetch(make_place(title, iri=DBR + title), "DBpedia")
        top = related_musicians(DBR + title, 5)
        assert [city in " ".join(p.sentence for p in found.paths) for found in top] == [True] * 5
