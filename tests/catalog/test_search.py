"""The one search, as visitors, the walk editor, autocompletes and the API use it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.catalog.search import SearchIndex, entry_of, search_published_places
from apps.core import languages
from tests.api.clients import client_with_key, listed
from tests.factories import make_place
from tests.guides.factories import east, make_walk, place_at


def rows(response):
    """Return the text of each place's or walk's row."""
    found = re.findall(r'<a href="/(?:places|walks)/[^"]+">(.+?)</p>', response.text, re.S)
    return [" ".join(re.sub("<.+?>", " ", row).split()) for row in found]


def test_better_matches_come_first():
    best_first = [
        ["Lal Qila", "The Red Fort"],
        ["Red Fort Complex"],
        ["Agra Red Fort"],
        ["Fort of the Red Hill"],
        ["Old Fort"],  # In Red Bay.
        ["Red Fortress"],
        ["Fortuna Redoubt"],
        ["Fort Fredrick"],
    ]
    entries = [entry_of(n, names, ["Red Bay"] * (n == 4)) for n, names in enumerate(best_first)]
    index = SearchIndex([entry_of(99, ["Blue Fort"]), *reversed(entries)])
    assert index.search("red FORT") == list(range(len(best_first)))


@given(st.lists(st.text(min_size=1, max_size=11), min_size=1, max_size=6), st.text(max_size=30))
def test_any_name_finds_itself_and_no_text_breaks_it(names, text):
    index = SearchIndex(entry_of(n, [name]) for n, name in enumerate(names))
    assert 0 in index.search(names[0])
    assert set(index.search(text)) <= set(range(len(names)))


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("language", "text", "is_found"),
    [
        ("en", "清水", True),
        ("en", "水寺", True),
        ("en", "サン・ミシェル", True),
        ("en", "ｻﾝ", True),
        ("ja", "reines wasser", True),
        ("en", "japan", True),
        ("fr", "japon temple", True),
        ("ja", "日本", True),
        ("de", "tempel", True),
        ("ja", "バロック", True),
        ("de", "barock tempel", True),
        ("de", "gotik", False),
        ("en", "pan", False),
        ("fr", "étonnante", True),
        ("fr", "SURÉLEVÉE", True),
        ("fr", "«demi-lune»", True),
        ("en", "terrasse bois", True),
        ("en", "terrasse pierre", False),
    ],
)
def test_it_finds_every_language_and_the_readers_name_for_a_country(language, text, is_found):
    texts = {"name_ja": "清水寺（サン・ミシェル）", "name_de": "Reines Wasser"}
    texts["description_fr"] = "Étonnante terrasse en bois, surélevée et en demi-lune."
    place = make_place("Kiyomizu-dera", country="JP", kind="temple", style="Baroque", **texts)
    make_place("Draft", country="JP", kind="temple", is_published=False, **texts)
    with languages.override(language):
        assert search_published_places(text) == [place.pk] * is_found


@pytest.mark.django_db
def test_every_search_box_ranks_alike(client, admin_client):
    names = ["Red Fort", "Red Fort Complex", "Fort Fredrick"]
    for name in reversed(names):
        place_at(east(0), name)
    editor = admin_client.get("/admin/guides/walk/places/", {"search": "Red Fort"})
    field = {"app_label": "recommendations", "model_name": "rule", "field_name": "place"}
    offered = admin_client.get("/admin/autocomplete/", {"term": "Red Fort", **field})
    assert [place["name"] for place in editor.json()["results"]] == names
    assert [place["text"] for place in offered.json()["results"]] == names
    assert rows(client.get("/", {"search": "Red Fort"})) == names
    assert listed(client_with_key(), "places/?search=Red+Fort") == names


@pytest.mark.django_db
def test_visitors_find_walks_and_can_tell_namesakes_apart(client):
    for country, latitude in [("NO", 59.9), ("MA", 34), ("MA", 31.5)]:
        place = make_place("Royal Palace", country=country, latitude=latitude, longitude=1)
    make_walk(place, name="Royal Mile", name_de="Königsweg")
    make_walk(place, name="Royal Draft", is_published=False)
    assert rows(client.get("/", {"search": "royal"})) == [
        "Royal Mile 1 stop",
        "Royal Palace Norway",
        "Royal Palace Morocco (34.000, 1.000)",
        "Royal Palace Morocco (31.500, 1.000)",
    ]
    german = client.get("/", {"search": "königsweg"}, headers={"Accept-Language": "de"})
    assert [row.split()[0] for row in rows(german)] == ["Königsweg"]
    assert "No place fits" not in client.get("/", {"search": "mile"}).text
