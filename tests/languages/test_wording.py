"""Reasons, stored words and measures in each language, on pages, in the API and in bundles."""

import io
import json
import re
from zipfile import ZipFile

import pytest
from django.core.management import call_command

from apps.catalog import local_names
from apps.catalog.models import Track
from apps.core import languages, vocabulary
from apps.core.models import SiteIdentity
from apps.core.storage import media
from apps.guides.jobs import update_bundles
from apps.guides.models import Bundle
from apps.knowledge.labels import city_name, city_name_at
from apps.knowledge.models import Era
from apps.recommendations.sentences import Narrator
from apps.tagging.models import Tag
from apps.tagging.words import tag_names
from tests.api.clients import client_with_key, patch
from tests.factories import make_place, make_track, run_jobs

GRAPH = """
@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
VIENNA = """wd:Q1741 wdt:P31 wd:Q515 ; wdt:P625 "Point(16.37 48.21)" ;
    rdfs:label "Vienna"@en, "Wien"@de, "Wiedeń"@pl, "ウィーン"@ja ."""
IN_VIRGINIA = """wd:Q1002926 wdt:P31 wd:Q515 ; wdt:P625 "Point(-77.26 38.9)" ;
    rdfs:label "Vienna"@en, "Vienna"@de ."""


def import_graph(path, text):
    path.write_text(GRAPH + text)
    call_command("import_graph", path)


def told(code, *why):
    with languages.override(code):
        return " ".join(Narrator().tell(why, {1: "Fanny Hensel"}))


@pytest.fixture
def chapel(db):
    media.put("audio/a.mp3", io.BytesIO(b"sound"))
    audio = dict.fromkeys(["audio", "playable_audio"], "audio/a.mp3")
    make_track("Air", "Bach", tags="Calm", licence="Public domain", **audio)
    where = {"city": "Wien", "country": "AT", "latitude": 48.2, "longitude": 16.37}
    place = make_place("Kapelle", "Calm", kind="Kirche", style="Gotik", year=-20, **where)
    call_command("rank", "--all")
    return place


def test_a_reason_is_a_whole_sentence_whatever_the_musicians_gender(db, tmp_path):
    import_graph(tmp_path / "vienna.ttl", VIENNA)
    why = ("born in", 1, "Vienna"), ("mood", "Calm", "Warm")
    assert {code: told(code, why[0]) for code in ("de", "pl", "ja", "fr")} == {
        "de": "Fanny Hensel wurde in Wien geboren.",
        "pl": "Fanny Hensel – miejsce urodzenia: Wiedeń.",
        "ja": "Fanny Henselはウィーンで生まれました。",
        "fr": "Vienna a vu naître Fanny Hensel.",  # The graph has no French name.
    }
    assert {code: told(code, why[1]) for code in ("de", "pl", "ja", "fr")} == {
        "de": "Die Musik wirkt ruhig und warm, wie der Ort selbst.",
        "pl": "Muzyka jest spokojna i ciepła, jak samo miejsce.",
        "ja": "この場所と同じ、穏やかさとぬくもりを感じる音楽です。",
        "fr": "Une musique calme et chaleureuse, comme le lieu lui-même.",
    }
    for era in Era.objects.all():
        assert re.findall("[A-Za-z]+", told("ja", ("era", 1, era.name))) == ["Fanny", "Hensel"]
    assert "20 v. Chr." in told("de", ("year", 1, "20 BCE"))
    assert "Klavier, Ruhig, ohne Gesang" in told("de", ("sound", "piano, calm, no vocals"))


def test_a_city_is_not_given_its_namesakes_name(db, tmp_path):
    import_graph(tmp_path / "vienna.ttl", VIENNA)
    with languages.override("de"):
        assert (city_name("Vienna"), city_name_at("Vienna", (38.9, -77.3))) == ("Wien", "Vienna")
        import_graph(tmp_path / "virginia.ttl", IN_VIRGINIA)
        assert (city_name("Vienna"), city_name_at("Vienna", (48.2, 16.4))) == ("Vienna", "Wien")


def test_a_curators_word_for_a_tag_outranks_ours(db):
    calm, warm = (Tag.objects.get(name=name) for name in ("Calm", "Warm"))
    own = Tag.objects.create(name="Alpine")
    assert "Alpine" in told("de", ("mood", "Alpine"))
    own.translations.create(language="de", name="Alpin")
    calm.translations.create(language="nl", name="Rustig")
    warm.translations.create(language="fr", name="Douillet")
    names = tag_names("nl, fr-CH;q=0.8, de;q=0.5")
    assert [names[tag.pk] for tag in (calm, warm, own)] == ["Rustig", "Douillet", "Alpin"]
    assert (tag_names("zh-CN")[calm.pk], tag_names("en, de")[calm.pk]) == ("平静", "Calm")
    assert "„Alpin“" in told("de", ("mood", "Alpine"))


def test_kinds_are_read_in_any_language_and_others_are_left_alone():
    with languages.override("fr"):
        words = [vocabulary.term(text) for text in ("Burg", "CASTLE", "Église", "Heuriger", "")]
    assert words == ["château", "château", "Église", "Heuriger", ""]
    assert [vocabulary.term(text) for text in ("Kirche", "Church", "place")] == [
        *("church", "Church", "place")
    ]


def test_countries_and_distances_are_written_as_their_readers_do():
    written = {}
    for code in ("en", "de", "zh"):
        with languages.override(code):
            distances = map(languages.show_distance, [999, 1040, 1500, 1_234_567])
            written[code] = [local_names.country("KR"), *distances]
    assert written == {
        "en": ["South Korea", "999 m", "1 km", "1.5 km", "1,235 km"],
        "de": ["Südkorea", "999 m", "1 km", "1,5 km", "1.235 km"],
        "zh": ["韩国", "999米", "1公里", "1.5公里", "1235公里"],
    }


def test_a_places_page_words_what_is_stored(chapel, client, tmp_path):
    import_graph(tmp_path / "vienna.ttl", VIENNA)
    page = client.get(chapel.get_absolute_url(), HTTP_ACCEPT_LANGUAGE="pl").text
    for text in ["kościół", "gotyk", "20 p.n.e.", "Wiedeń, Austria", "(Domena publiczna)"]:
        assert text in page
    assert "„Air”" in page


def test_the_api_words_its_answers_and_keeps_them_apart(chapel):
    api = client_with_key("--scopes", "write")
    answers = {}
    for code in ["", "de", "ja", "", "de"]:
        reply = api.get("/api/v1/nearby/?lat=48.2&lon=16.37", HTTP_ACCEPT_LANGUAGE=code)
        (track,) = reply.json()["results"][0]["recommendations"]
        answer = reply["ETag"], reply["Content-Language"], track["reasons"], track["attribution"]
        assert answers.setdefault(code, answer) == answer
    assert len({etag for etag, *_ in answers.values()}) == 3
    assert [answers[code][1:] for code in ("", "de")] == [
        (
            "en-gb",
            ["The music feels calm, like the place itself."],
            "“Air” by Bach (Public domain)",
        ),
        ("de", ["Die Musik wirkt ruhig, wie der Ort selbst."], "„Air“ von Bach (Gemeinfrei)"),
    ]
    assert api.get("/api/v1/match/?tags=spokojny").json()["results"]

    api.defaults["HTTP_ACCEPT_LANGUAGE"] = "fr"
    place = api.get(f"/api/v1/places/{chapel.pk}/").json()
    shown = [place[name] for name in ("tags", "kind", "kind_name", "country", "country_name")]
    assert shown == [["Calme"], "Kirche", "église", "AT", "Autriche"]
    path = f"tracks/{Track.objects.get().pk}/"
    api.defaults["HTTP_IF_MATCH"] = api.get(f"/api/v1/{path}")["ETag"]
    assert "Domaine public" in patch(api, path, year=1730).json()["attribution"]
    assert Track.objects.values_list("licence", "attribution").get() == ("Public domain", "")


def test_a_bundle_holds_the_sites_languages_and_its_audio_once(chapel):
    identity = SiteIdentity.objects.create(pk=1, languages=["de"])
    bundle = Bundle.objects.create(city="Wien")

    def built():
        update_bundles.enqueue()
        run_jobs(update_bundles)
        bundle.refresh_from_db()
        return ZipFile(io.BytesIO(b"".join(media.chunks(bundle.file.name))))

    with built() as archive:
        english, german = (
            json.loads(archive.read(name))["places"][0]["recommendations"][0]
            for name in ("manifest.json", "languages/de.json")
        )
    assert english["reasons"] == ["The music feels calm, like the place itself."]
    assert german["reasons"] == ["Die Musik wirkt ruhig, wie der Ort selbst."]
    assert german["audio_url"] == english["audio_url"]
    identity.languages = ["ja"]
    identity.save()
    assert [name for name in built().namelist() if "languages" in name] == ["languages/ja.json"]


def test_song_search_knows_the_words_that_it_shows(db):
    from apps.search.descriptions import read_description

    with languages.override("ja"):
        reading = read_description("ピアノ 穏やか", with_model=False)
    assert list(map(str, reading.qualities)) == ["piano", "calm"]
