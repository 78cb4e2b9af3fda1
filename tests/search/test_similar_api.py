import pytest

from apps.catalog.models import Rights
from tests.factories import make_track
from tests.search.evidence import analyse, describe

pytestmark = pytest.mark.django_db


def test_similar_tracks_come_with_the_papers_worked_figures(api):
    ours = describe(make_track(), genre="pop", instrument="piano, bass", artist="abba")
    other = make_track("Other", performer="Queen", rights=Rights.WITHHELD)
    describe(other, genre="pop", instrument="piano, drums, guitar", artist="queen, bowie")
    assert api.get(f"/api/v1/tracks/{ours.pk}/similar/").json() == {
        "measure": "blended",
        "missing": None,
        "results": [
            {
                "track_id": other.pk,
                "title": "Other",
                "musicians": ["Queen"],
                "similarity": 0.201459,
                "basis": "words",
                "categories": {
                    "genre": 1,
                    "instrument": 0.277778,
                    "artist": 0,
                    "title": None,
                    "miscellaneous": None,
                },
                "words": 0.201459,
                "audio": None,
                "words_share": 1,
                "genre": None,
                "voice": None,
                "duration_s": 30,
                "gain_db": None,
                "audio_url": None,
                "attribution": "“Other” by Queen",
            }
        ],
    }


def test_the_measure_and_the_limit_are_chosen(api):
    ours, *_ = [analyse(make_track(f"Song {number}"), 1, number) for number in range(4)]
    path = f"/api/v1/tracks/{ours.pk}/similar/"
    results = api.get(path, {"limit": 2}).json()["results"]
    assert [(r["title"], r["basis"]) for r in results] == [("Song 1", "audio"), ("Song 2", "audio")]
    by_words = api.get(path, {"measure": "paper"}).json()
    assert (by_words["results"], "not described" in by_words["missing"]) == ([], True)


def test_bad_requests_are_refused(api, client):
    path = f"/api/v1/tracks/{make_track().pk}/similar/"
    for option, value in [("measure", "best"), ("limit", 0), ("limit", 101)]:
        reply = api.get(path, {option: value})
        assert (reply.status_code, list(reply.json())) == (400, ["code", "detail", option])
    assert api.get("/api/v1/tracks/999999/similar/").status_code == 404
    assert client.get(path).status_code == 401


def test_a_search_is_filtered_and_paged(api):
    describe(make_track("Air", genre="Classical"), instrument="piano")
    describe(make_track("Blue", genre="Jazz"), instrument="piano")
    make_track("Piano Rag", genre="Jazz")
    make_track("Swing", genre="Jazz")

    def found(**options):
        reply = api.get("/api/v1/tracks/", {"search": "PIANO", **options}).json()
        return reply["count"], [track["title"] for track in reply["results"]]

    assert found() == (3, ["Piano Rag", "Air", "Blue"])
    assert found(genre="jazz") == (2, ["Piano Rag", "Blue"])
    assert found(page_size=2, page=2) == (3, ["Blue"])
    assert found(search="harp") == (0, [])
