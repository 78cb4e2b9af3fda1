import pytest

from apps.jobs.progress import Progress
from apps.knowledge.graph.atlas import Atlas
from apps.knowledge.links import link_catalogue
from apps.knowledge.matchers.musicians import Credited, match_musician
from apps.knowledge.matchers.places import match_town, town_of
from apps.knowledge.models import Link
from apps.knowledge.stored_graph import StoredGraph
from tests.factories import make_place, make_track
from tests.knowledge.conftest import BACH

GRAPH = rf"""{BACH}
:Johann_Christian_Bach a dbo:MusicalArtist; dbo:birthPlace :Leipzig .
:Antonín_Dvořák a dbo:MusicalArtist; dbo:deathYear "1904" .
:Solace_\(band\) a dbo:Band; dbo:genre :Doom_metal, :Hard_rock; dbo:hometown :Paris\,_Texas .
:Björk dbo:genre :Electronica; dbo:birthPlace :Paris, :Venice, :Vienna .
:John_Jackson a dbo:MusicalArtist; dbo:deathYear "1688" .
:Camille_Saint-Saëns a dbo:MusicalArtist; dbo:deathPlace :Algiers .
:Johann_Strauss_I a dbo:MusicalArtist . :Johann_Strauss_II a dbo:MusicalArtist .
:Franz_Schubert a dbo:Person; dbo:deathPlace :Vienna; dbo:deathYear "1828" .
:Anna_Meyer a dbo:Person; dbo:birthPlace :Vienna; dbo:birthYear "1980" .
:Heinrich_Heine a dbo:Poet; dbo:deathPlace :Paris .
:Berlin a dbo:Band; dbo:hometown :Portland\,_Oregon, :Portland\,_Maine .
:Paris\,_Texas a dbo:City; dbo:country :United_States .
:St\._Thomas_Church_\(Orange\,_Virginia\) a dbo:Building; dbo:location :Orange\,_Virginia .
:Secession_Building\,_Vienna a dbo:Building; dbo:location :Vienna .
"""


def outcome(match):
    return " ".join(key[4:] for key in match.keys) or ("review" if match.candidates else "absent")


def test_musicians(state):
    state(GRAPH)
    expected = {
        Credited("J.S. Bach"): "Johann_Sebastian_Bach",
        Credited("JS Bach"): "Johann_Sebastian_Bach",
        Credited("Bach, Johann Sebastian (1685-1750)"): "Johann_Sebastian_Bach",
        Credited("Johann Sebastian Bach", ("Electronic",), True): "Johann_Sebastian_Bach",
        Credited("Dvorak"): "Antonín_Dvořák",
        Credited("Dvorak", ("Hip Hop",)): "absent",
        Credited("Bach", composes=True): "review",
        Credited("J. Bach", composes=True): "review",
        Credited("C.P.E. Bach"): "absent",
        Credited("Solace"): "review",
        Credited("Solace", ("Electronic",)): "review",
        Credited("Solace", ("Rock",)): "Solace_(band)",
        Credited("Bjork", ("Electronic",)): "Björk",
        Credited("John Jackson", ("Pop",)): "review",
        Credited("Saint-Saens"): "Camille_Saint-Saëns",
        Credited("Strauss, Johann II"): "Johann_Strauss_II",
        Credited("Johann Strauss"): "review",
        Credited("Franz Schubert", composes=True): "Franz_Schubert",
        Credited("Anna Meyer", composes=True): "review",
        Credited("Heinrich Heine"): "absent",
        Credited("Vienna"): "absent",
        Credited("!!!"): "absent",
    }
    graph = StoredGraph()
    assert {who: outcome(match_musician(graph, who)) for who in expected} == expected


def test_cities(state):
    state(GRAPH)
    expected = {
        ("Paris", "FR", None, None): "Paris",
        ("Paris", "US", None, None): "Paris,_Texas",
        ("Paris, Texas", "", None, None): "Paris,_Texas",
        ("Paris", "", 48.86, 2.35): "Paris",
        ("Paris", "", None, None): "review",
        ("Venice", "US", None, None): "review",
        ("Wien", "AT", None, None): "Vienna",
        ("Portland", "US", None, None): "review",
        ("Portland", "US", 43.66, -70.26): "Portland,_Maine",
        ("Berlin", "DE", None, None): "absent",
        ("", "", 48.872, 2.3316): "Paris",
        ("", "", 0, 0): "absent",
    }
    atlas = Atlas(StoredGraph())
    assert {row: outcome(match_town(atlas, town_of(*row))) for row in expected} == expected


def test_wikidata_tells_namesakes_apart_by_their_countries_alone(state):
    state(
        """wd:Q90 rdfs:label "Paris"@en; wdt:P17 wd:Q142 . wd:Q142 rdfs:label "France"@en .
        wd:Q830149 rdfs:label "Paris"@en; wdt:P17 wd:Q30 . wd:Q30 rdfs:label "United States"@en ."""
    )
    atlas = Atlas(StoredGraph())
    found = [match_town(atlas, town_of("Paris", code, None, None)) for code in ("FR", "US", "")]
    assert [match.keys for match in found] == [("wd:Q90",), ("wd:Q830149",), ()]
    assert set(found[2].candidates) == {"wd:Q90", "wd:Q830149"}


def test_a_candidate_is_listed_once(state):
    state(":The_Beatles a dbo:Band; dbo:hometown :Liverpool .")
    assert match_musician(StoredGraph(), Credited("Beatles")).candidates == ("dbr:The_Beatles",)


@pytest.mark.parametrize(
    ("name", "fields", "keys"),
    [
        ("St. Thomas Church", {"city": "Leipzig"}, []),
        ("St. Thomas Church", {"country": "US"}, []),
        ("Saint Thomas Church", {"city": "Orange"}, ["dbr:St._Thomas_Church_(Orange,_Virginia)"]),
        ("Secession Building", {"city": "Wien"}, ["dbr:Secession_Building,_Vienna"]),
        (
            "Krauthappel",
            {"iri": "https://dbpedia.org/page/Secession_Building,_Vienna"},
            ["dbr:Secession_Building,_Vienna"],
        ),
    ],
)
def test_a_place_is_linked_only_where_its_namesake_stands(state, name, fields, keys):
    state(GRAPH)
    place = make_place(name, **fields)
    link_catalogue(Progress())
    assert place.links.get(subject="place").keys == keys


def test_one_musician_in_two_vocabularies_is_not_ambiguous(state):
    state(BACH + 'wd:Q1339 rdfs:label "Johann Sebastian Bach"@en; wdt:P106 wd:Q36834 .')
    make_track(composer="J. S. Bach")
    link_catalogue(Progress())
    assert Link.objects.get().keys == ["dbr:Johann_Sebastian_Bach", "wd:Q1339"]


def test_linking_writes_only_what_is_asked_for_and_stale(
    state, changes, django_assert_max_num_queries
):
    state(GRAPH)
    changes.clear()
    one, _ = make_place(city="Leipzig"), make_place(city="Vienna")
    make_track(composer="Dvorak")
    link_catalogue(Progress(), [one.pk])
    assert set(Link.objects.values_list("place", flat=True)) == {one.pk}

    link_catalogue(Progress())
    with django_assert_max_num_queries(11) as queries:
        link_catalogue(Progress())
    assert all(query["sql"].startswith("SELECT") for query in queries.captured_queries)
    assert not changes
