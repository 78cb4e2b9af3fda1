import re

import pytest

from apps.visitors.views.home import PAGE_SIZE, WALKS_SHOWN
from tests.factories import make_place
from tests.visitors.conftest import make_walk

pytestmark = pytest.mark.django_db

WORLD = {"west": -241, "east": 1108, "south": -90, "north": 90}


def listed(response):
    return re.findall(r'<a href="/(?:places|walks)/[^"]+">([^<]+)</a>', response.text)


def test_an_empty_site_says_what_to_do(client):
    home = client.get("/")
    assert "add some in the admin" in home.text
    assert "Near me" not in home.text
    assert "Choose a place on the map" in client.get("/walks/").text


def test_drafts_show_in_no_list_and_on_no_map(client):
    shown = make_place("Shown", latitude=1, longitude=1)
    draft = make_place("Draft", latitude=1, longitude=1, is_published=False)
    make_walk("Open walk", [shown, draft])
    make_walk("Draft walk", [shown], is_published=False)
    make_walk("Walk of drafts", [draft])

    assert listed(home := client.get("/")) == ["Open walk", "Shown"]
    assert "1 stop<" in home.text
    assert listed(client.get("/walks/")) == ["Open walk"]
    assert listed(client.get("/", {"search": "draft"})) == []
    assert listed(client.post("/map/near/", {"latitude": 1, "longitude": 1})) == ["Shown"]
    (marker,) = client.post("/map/markers/", WORLD).json()["results"]
    assert (marker["count"], marker["url"]) == (1, shown.get_absolute_url())


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("ESTERHAZY", ["Esterházy Palace"]),
        ("palace köln", []),
        ("koln cathedral", ["Dom"]),
        ("%", []),
    ],
)
def test_the_search_takes_names_cities_and_kinds_in_any_case_and_accents(client, text, found):
    make_place("Esterházy Palace", city="Eisenstadt")
    make_place("Dom", city="Köln", kind="cathedral")
    response = client.get("/", {"search": text})
    assert listed(response) == found
    assert ("browse every place" in response.text) == (not found)


def test_the_home_page_takes_a_fixed_number_of_queries(client, django_assert_num_queries):
    places = [make_place(f"Hut {n:02}", latitude=n, longitude=n) for n in range(PAGE_SIZE + 1)]
    for number in range(WALKS_SHOWN + 1):
        make_walk(f"Walk {number}", places[:3])

    with django_assert_num_queries(6):
        home = client.get("/")
    assert len(listed(home)) == WALKS_SHOWN + PAGE_SIZE
    assert "See every walk" in home.text
    client.get("/?search=first")  # It reads the names, which are then kept.
    with django_assert_num_queries(3):
        assert listed(client.get("/?search=hut&page=2")) == [f"Hut {PAGE_SIZE}"]
    with django_assert_num_queries(3):
        markers = client.post("/map/markers/", WORLD).json()["results"]
    assert sum(marker["count"] for marker in markers) == len(places) > len(markers)
    with django_assert_num_queries(3):
        client.get("/walks/")


def test_near_me_lists_by_distance_across_the_date_line_and_keeps_nothing(client):
    make_place("East", latitude=0, longitude=179.99)
    make_place("West", latitude=0, longitude=-179.998)
    make_place("Far", latitude=1, longitude=180)
    response = client.post("/map/near/", {"latitude": 0, "longitude": 179.999})
    assert listed(response) == ["West", "East"]
    assert "330 m" in response.text
    assert not response.cookies


def test_with_nothing_near_the_nearest_are_offered(client):
    make_place("Far", latitude=1, longitude=0)
    response = client.post("/map/near/", {"latitude": 0, "longitude": 0})
    assert "No place is within 5 km" in response.text
    assert listed(response) == ["Far"]


@pytest.mark.parametrize("path", ["/map/near/", "/map/markers/"])
def test_a_position_is_taken_only_in_a_body_and_only_if_it_is_one(client, path):
    assert client.get(path, {"latitude": 0, "longitude": 0, **WORLD}).status_code == 405
    for bad in ["", "nan", "1e400", "1e300", "north"]:
        fields = {**WORLD, "latitude": bad, "longitude": 0, "south": bad}
        assert client.post(path, fields).status_code == 400
