import json
from io import StringIO

import pytest
import rdflib
from django.core.management import call_command

from apps.knowledge.models import AddedFact, RejectedFact
from apps.knowledge.related_musicians import related_musicians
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
            f"{JSB} made Baroque music, and this place is Baroque too",
            f"Hall dates from 1720, in the time of {JSB} (1685–1750)",
        ]
    }


def test_a_place_with_no_link_says_what_it_lacks(state):
    state(BACH)
    (related,) = Relatedness.read([]).for_places([make_place("Hut")])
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


@pytest.mark.parametrize("kind", ["turtle", "nt", "xml", "json-ld"])
def test_the_export_holds_the_catalogue_and_its_links(state, kind, monkeypatch):
    monkeypatch.setattr("apps.knowledge.rdf_export.THINGS_PER_GRAPH", 2)
    state(BACH)
    make_track('Air "G"', composer="J.S. Bach")
    make_place(city="Leipzig", year=-38, latitude=0, longitude=12.37128491)
    make_place("Typed by hand", iri="see: 100% [sic]", description="A\vB & C")
    written = output("export_graph", "--format", kind)
    graph = rdflib.Graph().parse(data=written, format=kind)
    assert any(text.endswith("B & C") for text in graph.objects(None, rdflib.SDO.description))
    dbr = rdflib.Namespace("http://dbpedia.org/resource/")
    assert (None, rdflib.OWL.sameAs, dbr.Johann_Sebastian_Bach) in graph
    assert {'Air "G"', "-0038", "12.37128491", str(dbr.Leipzig)} <= set(map(str, graph.objects()))
    assert (None, rdflib.URIRef("http://www.w3.org/2003/01/geo/wgs84_pos#lat"), None) in graph


def sentences(place):
    return [[path.sentence for path in found.paths] for found in related_musicians(place, 10)]


def test_being_born_in_a_city_and_coming_from_it_count_once(state):
    state(
        """:Hall dbo:location :Liverpool .
        :A a dbo:MusicalArtist; dbo:birthPlace :Liverpool; dbo:hometown :Liverpool .
        :B a dbo:Band; dbo:hometown :Liverpool; dbo:genre :Pop_music ."""
    )
    assert sentences("dbr:Hall") == [["B came from Liverpool"], ["A was born in Liverpool"]]


def test_reasons_of_style_are_plain(state):
    state(
        r""":Hall dbo:location :Paris;
            dbo:architecturalStyle :Second_Empire, :International_Style_\(architecture\) .
        :A a dbo:MusicalArtist; dbo:birthPlace :Paris; dbo:birthYear "1920"; dbo:deathYear "1990" .
        :B a dbo:MusicalArtist; dbo:genre :Romantic_music ."""
    )
    assert sentences("dbr:Hall") == [
        [
            "A was born in Paris",
            "This place's International Style flourished in the time of A (1920–1990)",
        ],
        ["B made Romantic music, from the era of this place's Second Empire style"],
    ]


def test_bare_ids_come_last_and_name_no_place(state):
    state(
        """wd:Q1 wdt:P31 wd:Q39614; wdt:P131 wd:Q2 .
        wd:Q3 wdt:P106 wd:Q36834; wdt:P119 wd:Q1 .
        wd:Q4 rdfs:label "A"; wdt:P106 wd:Q36834; wdt:P19 wd:Q2 ."""
    )
    assert sentences("Q1") == [["A was born in the same area"], ["Q3 was buried here"]]


def test_an_actor_who_sings_is_no_musician_but_a_composer_who_teaches_is(state):
    state(
        """:Hall dbo:location :Oslo .
        :A dbo:birthPlace :Oslo; dbo:occupation :Singer, :Film_actor, :Stage_actor .
        :B dbo:birthPlace :Oslo; dbo:occupation :Singer, :Film_actor, :Model; dbo:genre :Jazz .
        :C dbo:birthPlace :Oslo; dbo:occupation :Composer, :Teacher, :Musicologist, :Lyricist .
        :D dbo:birthPlace :Oslo; dbo:occupation :D__1; dbo:genre :Jazz ."""
    )
    assert {found.name for found in related_musicians("dbr:Hall", 10)} == {"B", "C", "D"}


def test_a_page_about_a_band_is_no_musician(state):
    pages = ["Wailers", "List_of_Wailers_members", "Wailers_discography", "Wailers__1"]
    bands = "".join(f":{page} a dbo:Band; dbo:hometown :Kingston . " for page in pages)
    state(f"{bands} :Hall dbo:location :Kingston .")
    assert sentences("dbr:Hall") == [["Wailers came from Kingston"]]


def test_nobody_is_famous_for_being_named_in_their_own_abstract(state):
    state(
        """:Hall dbo:location :Oslo .
        :Ann_Berg dbo:birthPlace :Oslo; rdfs:comment "Ann Berg was a composer." .
        :Eva_Dahl dbo:birthPlace :Oslo; rdfs:comment "She was a composer." ."""
    )
    one, other = related_musicians("dbr:Hall", 10)
    assert one.score == other.score


def test_a_city_is_in_the_country_that_holds_it_today(state):
    state(
        """:Crypt dbo:country :France; dbo:openingYear "1809" .
        :Bonn a dbo:City; dbo:country :France, :Germany .
        :A a dbo:MusicalArtist; dbo:birthPlace :Bonn; dbo:birthYear "1770" ."""
    )
    assert sentences("dbr:Crypt") == []


@pytest.mark.parametrize(
    ("district", "city", "reason"),
    [
        (r"Minato\,_Tokyo", "Tokyo", "A came from Tokyo"),
        ("Auckland_City", "Auckland", "A came from Auckland"),
        ("Downtown_Toronto", "Toronto", "A came from Toronto"),
        ("6th_arrondissement_of_Paris", "Paris", "A came from Paris"),
        ("Buenos_Aires", "Buenos_aires", "A came from Buenos Aires"),
        ("Panama_City", "Panama", None),
        ("New_York_City", "York", None),
    ],
)
def test_a_name_may_say_which_city_a_district_is_in(state, district, city, reason):
    state(f":Hall a dbo:Building; dbo:location :{district} . :A a dbo:Band; dbo:hometown :{city} .")
    assert sentences("dbr:Hall") == ([[reason]] if reason else [])


def test_a_district_that_the_gazetteer_takes_for_its_city_lies_within_it(state):
    state(
        ":Hall a dbo:Building; dbo:location :Vienna . :A a dbo:Band; dbo:hometown :Wieden ."
        ":Wieden dbo:isPartOf :Vienna; dbo:country :Austria ."
    )
    assert sentences("dbr:Hall") == [["A came from Wieden (Vienna)"]]


def test_what_has_a_places_name_in_its_town_is_the_place_whatever_its_type(state):
    state(
        """:London a dbo:City . :York a dbo:City .
        wd:Q1 rdfs:label "The Abbey"; wdt:P131 :London . wd:Q2 rdfs:label "Abbey"; wdt:P131 :York .
        :Ann_Berg a dbo:MusicalArtist; wdt:P119 wd:Q1; dbo:birthPlace :London;
            dbo:deathPlace :London .
        :Eva_Dahl a dbo:MusicalArtist; wdt:P119 wd:Q2 ."""
    )
    ids = [make_track(name, name).musicians.get().pk for name in ("Ann Berg", "Eva Dahl")]
    relate(place := make_place("Abbey", city="London"))
    (related,) = Relatedness.read(ids).for_places([place])
    assert related.ties.own.indices.tolist() == [0]
    assert related.grounds(0) == [("buried in", ""), ("born in", "London")]


def test_a_zone_of_occupation_joins_no_cities(state):
    state(
        """:Hall dbo:location :Kiel . :A a dbo:Band; dbo:hometown :Hamburg .
        :Kiel a dbo:City; dbo:isPartOf :British_Zone_of_Occupation .
        :Hamburg a dbo:City; dbo:isPartOf :British_Zone_of_Occupation ."""
    )
    assert sentences("dbr:Hall") == []
