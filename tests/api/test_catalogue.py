import pytest

from apps.catalog.models import Musician, Picture, Track
from apps.tagging.decisions import decide
from apps.tagging.models import Tag
from apps.tagging.models.vocabulary import Translation
from tests.api.clients import listed, patch, refusal
from tests.factories import make_place, make_track, tag_ids

pytestmark = pytest.mark.django_db


def test_a_place_has_its_page_tags_and_credited_pictures(api, church):
    picture = Picture.objects.create(place=church, image="a.png", credit="CC0")
    place = api.get(f"/api/v1/places/{church.pk}/").json()
    assert place["url"] == f"http://testserver/places/{place['slug']}/"
    assert place["tags"] == ["Calm", "Spiritual"]
    assert place["pictures"] == [
        {"url": f"http://testserver/pictures/{picture.pk}/", "caption": "", "credit": "CC0"}
    ]
    assert api.get("/api/v1/places/").json()["results"] == [place]


def test_drafts_never_show_to_any_key(writer, church):
    draft = make_place("Hidden", "Calm", city="Ys", latitude=0, longitude=0, is_published=False)
    for query in ["search=hidden", "city=ys", "bbox=-1,-1,1,1", "tags=calm&search=ys"]:
        assert writer.get(f"/api/v1/places/?{query}").json()["count"] == 0
    for path in ["", "recommendations/"]:
        assert writer.get(f"/api/v1/places/{draft.pk}/{path}").status_code == 404
    assert "Hidden" not in writer.get("/api/v1/nearby/?lat=0&lon=0").text


def test_places_are_found_whatever_the_case_accents_and_punctuation(api):
    make_place("St. Mary’s", city="Łódź", kind="kościół", country="PL")
    make_place("St. Mary’s", city="Łódź", kind="kościół", country="PL", is_published=False)
    make_place("Tower", city="Rome", kind="tower", country="IT")
    queries = ["search=st marys lodz", "search=ŁÓDŹ", "city=Lodz", "kind=KOŚCIÓŁ", "country=pl"]
    for query in queries:
        assert listed(api, f"places/?{query}") == ["St. Mary’s"]


def test_search_and_tags_follow_an_edit_at_once(writer):
    place = make_place("Mill", "Calm")
    assert listed(writer, "places/?search=mill&tags=calm") == ["Mill"]
    patch(writer, f"places/{place.pk}/", name="Forge")
    assert listed(writer, "places/?search=forge&tags=calm") == ["Forge"]
    decide(place, set(tag_ids("Dark")), set())
    assert listed(writer, "places/?tags=calm&tags=dark") == ["Forge"]
    assert listed(writer, "places/?tags=calm,sad") == []


def test_a_box_may_cross_180_degrees_or_come_from_a_zoomed_out_map(api):
    for name, longitude in [("Fiji", 178), ("Ghana", 0), ("Samoa", -172)]:
        make_place(name, latitude=0, longitude=longitude)
    make_place("Nowhere")
    for box, names in {
        "-10,-5,10,5": ["Ghana"],
        "170,-5,-170,5": ["Fiji", "Samoa"],
        "170,-5,190,5": ["Fiji", "Samoa"],
        "-241,-120,1108,120": ["Fiji", "Ghana", "Samoa"],
        "-180,1,180,90": [],
    }.items():
        assert listed(api, f"places/?bbox={box}") == names
    assert "swapped" in api.get("/api/v1/places/?bbox=35,139,36,140").json()["bbox"][0]


def test_geojson_puts_the_longitude_first(api):
    place = make_place("Abbey", latitude=0, longitude=12.5)
    make_place("Nowhere")
    reply = api.get("/api/v1/places/", headers={"Accept": "application/geo+json"})
    assert reply["Content-Type"] == "application/geo+json"
    assert reply.json()["type"] == "FeatureCollection"
    abbey, nowhere = reply.json()["features"]
    assert abbey["geometry"] == {"type": "Point", "coordinates": [12.5, 0]}
    assert (abbey["properties"]["name"], nowhere["geometry"]) == ("Abbey", None)
    assert api.get(f"/api/v1/places/{place.pk}/?format=geojson").json() == abbey


@pytest.mark.parametrize("query", ["", "&search=place"])
def test_following_next_gives_every_place_once_in_order(api, query):
    for number in (3, 1, 4, 5, 2):
        make_place(f"Place {number}")
    names, address = [], f"/api/v1/places/?page_size=2{query}"
    while address:
        page = api.get(address).json()
        names, address = names + [place["name"] for place in page["results"]], page["next"]
    assert names == [f"Place {number}" for number in range(1, 6)]
    assert len(listed(api, "places/?page_size=1000")) == 5


def test_tracks_are_searched_and_filtered(api, church):
    make_track("Beat", genre="Hip Hop")
    for query, titles in {
        "search=bach": ["Air"],
        "genre=hip-hop": ["Beat"],
        "genre=polka": [],
        "genre=folk&playable=true": ["Jig"],
        "tags=calm": ["Air", "Blue"],
        "tags=calm,dark": ["Blue"],
        "search=folk&tags=dark": ["Secret"],
        f"musician={Musician.objects.get(name='Trio').pk}": ["Blue"],
    }.items():
        assert listed(api, f"tracks/?{query}", "title") == titles
    air = api.get(f"/api/v1/tracks/{Track.objects.get(title='Air').pk}/").json()
    assert (air["gain_db"], air["credits"][0]["role"]) == (-2.4, "composer")


def test_a_listener_can_pick_from_musicians_and_genres(api, church):
    assert listed(api, "musicians/") == ["Bach", "Trio"]
    (pk,) = listed(api, "musicians/?search=BÄCH", "id")
    assert api.get(f"/api/v1/musicians/{pk}/").json()["name"] == "Bach"
    genres = api.get("/api/v1/genres/").json()["results"]
    counts = {genre["name"]: genre["track_count"] for genre in genres if genre["track_count"]}
    assert counts == {"Classical": 1, "Folk": 2, "Jazz": 1}


def test_tags_are_given_and_taken_in_the_callers_language(api, church):
    Translation.objects.create(tag=Tag.objects.get(name="Calm"), language="de", name="Ruhig")
    Tag.objects.filter(name="Strong").update(is_retired=True)
    assert listed(api, "places/?tags=ruhig", "tags") == [["Calm", "Spiritual"]]

    api.defaults["HTTP_ACCEPT_LANGUAGE"] = "de-AT, en;q=0.5"
    assert listed(api, "places/?tags=calm", "tags") == [["Ruhig", "Spirituell"]]
    assert listed(api, "match/?tags=Ruhig,Dark", "title")[0] == "Blue"
    tags = {tag["original_name"]: tag for tag in api.get("/api/v1/tags/").json()["results"]}
    assert (tags["Calm"]["name"], tags["Agitated"]["opposites"]) == ("Ruhig", ["Gelassen", "Ruhig"])
    assert "Strong" not in tags
    misspelt = api.get("/api/v1/match/?tags=ruhik")
    assert (refusal(misspelt), "“Ruhig”?" in misspelt.text) == ((400, "invalid", "tags"), True)


@pytest.mark.parametrize("path", ["places/", "tracks/", "musicians/"])
def test_a_list_takes_a_fixed_number_of_queries(api, django_assert_max_num_queries, path):
    for number in range(15):
        make_track(f"T{number}", f"M{number}", tags="Calm", genre="Jazz")
        make_place(f"P{number}", tags="Calm")
    with django_assert_max_num_queries(11):
        assert api.get(f"/api/v1/{path}").json()["count"] == 15
