"""Finding music by describing it: in the API, on the songs' page and in the admin."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.special import logit

from apps.catalog.models import Genre, Rights, Track
from apps.core.versioned_cache import renew
from apps.recommendations.models import Rule
from apps.search.descriptions import read_description
from apps.search.results import search_by_sound, tracks_in_order
from apps.search.scoring.sounds import SOUNDS, sound_strengths
from apps.tagging.models import Decision, Tag
from apps.tagging.places.encoder import Encoder
from apps.tagging.taggers.listener_vector import DESCRIPTOR_SCALES, LOGITS, pack
from tests.factories import make_track, predict, tag_ids
from tests.search.evidence import analyse

pytestmark = pytest.mark.django_db


def vector(others=0.001, **chances):
    heard = {name: logit(chances.get(name.partition(":")[2], others)) for name in LOGITS}
    return pack(heard | {name: centre for name, (centre, _) in DESCRIPTOR_SCALES.items()})


@pytest.fixture(autouse=True)
def music():
    for title, composer, words, chances in [
        ("Nocturne", "Chopin", "Calm", {"piano": 0.9}),
        ("Reverie", "Debussy", "Calm", {"piano": 0.4, "vocals": 0.3}),
        ("Toccata", "Ravel", "Agitated", {"piano": 0.95}),
        ("Lullaby", "Tarrega", "Calm", {"guitar": 0.8, "piano": 0.05}),
        ("Kyrie", "Mozart", "Spiritual", {"choral": 0.5, "classical": 0.7}),
    ]:
        predict(analyse(make_track(title, composer), *vector(**chances)), words)


@pytest.fixture
def no_model(settings, tmp_path):
    settings.MODEL_DIR = tmp_path / "models"
    yield
    assert not settings.MODEL_DIR.exists()


def titles(text):
    return [track.title for track in tracks_in_order(search_by_sound(text).track_ids.tolist())]


def match(api, **query):
    answer = api.get("/api/v1/match/", query).json()
    return [track["title"] for track in answer["results"]] or answer["missing"]


def test_every_sound_has_a_label():
    assert sound_strengths(vector(0.5)[None]) == pytest.approx(np.full((1, len(SOUNDS)), 0.5))


def test_plain_words_need_no_model(no_model):
    Tag.objects.get(name="Calm").translations.create(language="de", name="Ruhig")
    assert titles("choir") == ["Kyrie"]
    assert titles("PIANO") == ["Toccata", "Nocturne", "Reverie"]
    assert titles("Calm piano music!") == titles("Klavier, ruhig") == ["Nocturne", "Reverie"]
    assert titles("calm piano without vocals") == ["Nocturne"]
    assert titles("harp") == titles("xqzzt") == titles("music") == []
    assert list(map(str, read_description("hard rock, no hip-hop").qualities)) == [
        "hard rock",
        "no hip-hop",
    ]


def test_a_denial_reaches_past_or(no_model):
    for text in ["piano without vocals or drums", "Klavier ohne Gesang oder Schlagzeug"]:
        assert [*map(str, read_description(text).qualities)] == ["piano", "no vocals", "no drums"]


def test_a_curator_outranks_the_tagger(no_model):
    assert titles("calm vocals") == ["Reverie"]
    Track.objects.filter(title="Reverie").update(voice="instrumental")
    assert (titles("vocals"), titles("instrumental")) == ([], ["Reverie"])
    Decision.objects.create(track=Track.objects.get(title="Nocturne"), rejected=tag_ids("Calm"))
    Decision.objects.create(track=Track.objects.get(title="Toccata"), accepted=tag_ids("Calm"))
    assert titles("calm piano") == ["Toccata", "Reverie"]


@pytest.mark.once
def test_the_model_reads_other_words_and_no_nonsense(text_model, settings):
    assert titles("ruhige Gitarre") == titles("guitare calme") == ["Lullaby"]
    assert titles("合唱") == ["Kyrie"]
    assert read_description("xqzzt Rechnung Tuesday") == ([], ["xqzzt", "rechnung", "tuesday"])
    texts = ["ruhige", "a long and solemn piece for choir"]
    mapped = Encoder(settings.MODEL_DIR, is_mapped=True).encode(texts)
    assert (mapped * text_model.encode(texts)).sum(axis=1).min() > 0.99


@pytest.mark.once
def test_a_description_loads_none_of_the_taggers_libraries():
    script = (
        "import django, sys; django.setup(); import apps.search.descriptions, apps.search.index;"
        "sys.exit(' '.join({'onnx', 'onnxruntime', 'sklearn'} & set(sys.modules)) or None)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_match_gives_reasons_and_keeps_to_rights_bans_and_options(api, no_model):
    first = api.get("/api/v1/match/", {"text": "calm piano"}).json()["results"][0]
    assert first["reasons"] == ["Its sound fits this description: calm, piano."]
    assert first["score"] == pytest.approx(0.9, abs=0.01)
    assert match(api, text="piano", limit=1) == ["Toccata"]
    assert match(api, text="harp") == "No track’s sound fits this description: harp."
    assert match(api, text="xqzzt").startswith("No word of the text was understood.")

    Track.objects.filter(title="Reverie").update(genre=Genre.objects.get(name="Jazz"))
    Track.objects.filter(title="Kyrie").update(rights=Rights.WITHHELD)
    Rule.objects.create(kind="ban", track=Track.objects.get(title="Toccata"))
    renew("ranked tracks")
    assert match(api, text="piano") == ["Nocturne", "Reverie"]
    assert match(api, text="piano", genres="Jazz") == ["Reverie"]
    assert match(api, text="piano", genres="Jazz", lean=True) == ["Reverie", "Nocturne"]
    assert "is cleared for playing" in match(api, text="choir", playable=True)
    assert "is banned" in match(api, text="agitated piano")


@pytest.mark.parametrize("query", [{"text": " "}, {"text": "x" * 301}, {"text": "a", "tags": "a"}])
def test_match_refuses_no_text_a_long_one_and_both(api, query):
    assert api.get("/api/v1/match/", query).status_code == 400


def test_the_songs_page_finds_by_sound_after_names(admin_client, no_model):
    make_track("Piano Man")

    def found(text):
        results = admin_client.get("/tracks/", {"search": text}).context["results"]
        return [(track.title, is_heard) for track, _, is_heard in results]

    assert found("piano")[:2] == [("Piano Man", False), ("Toccata", True)]
    assert found("Chopin piano") == [("Nocturne", True)]
    assert found("xqzzt piano") == []
    assert "We listened for: harp." in admin_client.get("/tracks/?search=harp").text


def test_the_admin_finds_by_sound_only_if_no_name_fits_and_says_so(admin_client, no_model):
    make_track("Piano Man")
    page = admin_client.get("/admin/catalog/track/", {"q": "calm piano"})
    assert [track.title for track in page.context["cl"].result_list] == ["Nocturne", "Reverie"]
    assert "by the sound: calm, piano." in page.text
    page = admin_client.get("/admin/catalog/track/", {"q": "piano"})
    assert [track.title for track in page.context["cl"].result_list] == ["Piano Man"]
