"""Places' and walks' texts, and their introductions, by Accept-Language."""

import pytest

from apps.catalog.models import Place
from apps.curation.models import Edit
from apps.guides.models import Walk
from tests.api.clients import patch, post, refusal
from tests.guides.factories import east, make_introduction, make_walk, place_at

pytestmark = pytest.mark.django_db


def read(client, path, language=""):
    return client.get(f"/api/v1/{path}", headers={"Accept-Language": language}).json()


def test_every_answer_follows_the_language_and_addresses_do_not(api):
    place = place_at(east(0), "Dom", description="Alt", name_en="Cathedral", name_ja="大聖堂")
    walk = make_walk(place, name="Altstadt", name_en="Old Town", name_ja="旧市街")
    for language, name, walk_name in [
        ("", "Dom", "Altstadt"),
        ("*", "Dom", "Altstadt"),
        ("de-AT", "Dom", "Altstadt"),
        ("ja,en;q=0.5", "大聖堂", "旧市街"),
        ("ko", "Cathedral", "Old Town"),
    ]:
        (listed,) = read(api, "places/", language)["results"]
        (near,) = read(api, "nearby/?lat=0&lon=10", language)["results"]
        playlist = read(api, f"walks/{walk.pk}/", language)
        assert {listed["name"], near["name"], playlist["stops"][0]["name"]} == {name}
        assert playlist["name"] == read(api, "walks/", language)["results"][0]["name"] == walk_name
        assert (listed["description"], listed["slug"], near["slug"]) == ("Alt", *[place.slug] * 2)
    assert listed["translations"] == {"name_en": "Cathedral", "name_ja": "大聖堂"}


def test_an_introduction_comes_in_its_own_language_only(api):
    walk = make_walk(place := place_at(east(0)))

    def heard(language):
        answers = [
            read(api, f"places/{place.pk}/", language),
            read(api, "nearby/?lat=0&lon=10", language)["results"][0],
            read(api, f"walks/{walk.pk}/", language)["stops"][0],
        ]
        return [answer["introduction"] for answer in answers]

    assert heard("de") == [None] * 3
    url = "http://testserver" + make_introduction(place, language="de", text="Hallo").audio_path
    assert (
        heard("de") == [{"language": "de", "text": "Hallo", "duration_s": 4, "audio_url": url}] * 3
    )
    assert heard("fr") == [None] * 3


def test_a_write_changes_only_the_translations_that_it_names(writer):
    told = {"name_de": " Die\nBurg ", "description_fr": "Vieux"}
    pk = post(writer, "places/", name="Fort", latitude=0, longitude=0, translations=told).json()[
        "id"
    ]
    patch(writer, f"places/{pk}/", translations={"name_it": "Forte", "description_fr": ""})
    place = Place.objects.get()
    assert place.translations == {"name_de": "Die Burg", "name_it": "Forte"}
    assert {"name_de", "name_it"} <= set(place.edited)
    assert Edit.objects.first().changes.keys() == {"name_it", "description_fr"}

    post(writer, "walks/", name="Tour", stops=[{"place_id": pk}], translations={"name_de": "Weg"})
    patch(writer, f"walks/{Walk.objects.get().pk}/", translations={"name_fr": "Balade"})
    assert Walk.objects.get().translations == {"name_de": "Weg", "name_fr": "Balade"}

    for faulty in [{"name_xx": "a"}, {"city_de": "a"}, {"name_de": "a" * 301}, ["name_de"]]:
        reply = patch(writer, f"places/{pk}/", translations=faulty)
        assert refusal(reply) == (400, "invalid", "translations")


def test_sending_back_a_german_answer_does_not_rename_the_place(writer):
    place = place_at(east(0), "Fort", name_de="Burg")
    writer.defaults["HTTP_ACCEPT_LANGUAGE"] = "de"
    answer = patch(writer, f"places/{place.pk}/", name="Burg", year=1200).json()
    assert (answer["name"], answer["year"], Place.objects.get().name) == ("Burg", 1200, "Fort")
