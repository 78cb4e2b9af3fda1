from datetime import timedelta

import pytest
from django.utils import timezone

from apps.catalog.models import Rights, Track
from apps.catalog.templatetags.tracks import clock
from apps.search.views import PAGE_SIZE
from tests.factories import make_track, write_tune
from tests.search.evidence import analyse, describe

pytestmark = pytest.mark.django_db


def test_every_empty_page_says_what_to_do_next(client):
    assert "import some music" in client.get("/tracks/").text
    track = make_track()
    assert "browse every song" in client.get("/tracks/", {"search": "harp"}).text
    assert "Play the game" in client.get(f"/tracks/{track.pk}/").text
    assert "Compare by audio too" in client.get(f"/tracks/{track.pk}/?measure=paper").text
    assert client.get(f"/tracks/{10**30}/").status_code == 404


def test_pages_keep_the_search_and_take_a_fixed_number_of_queries(
    client, django_assert_max_num_queries
):
    for number in range(PAGE_SIZE + 1):
        track = describe(make_track(f"Song {number:02}", f"M{number}", genre="Jazz"), genre="swing")
    client.get(f"/tracks/{track.pk}/")

    with django_assert_max_num_queries(13):
        first = client.get("/tracks/?search=swing").text
    assert 'href="?search=swing&amp;page=2"' in first
    assert "<mark>swing</mark>" in first
    assert track.title not in first
    for query in ["search=swing&page=2", "page=2", "page=999"]:
        assert track.title in client.get(f"/tracks/?{query}").text
    assert "Song 00" in client.get("/tracks/?page=x").text
    with django_assert_max_num_queries(16):
        assert client.get(f"/tracks/{track.pk}/").text.count("By words") == 10


def test_a_song_shows_its_length_and_what_each_similarity_rests_on(client):
    ours = analyse(describe(make_track(duration_s=187), genre="pop", artist="abba"), 1, 0)
    analyse(describe(make_track("Other"), genre="pop", artist="queen"), 1, 0)
    blended = client.get(f"/tracks/{ours.pk}/").text
    for text in ["3:07", ">84%<", "By words and audio", "Genre <strong>100%", "Artist <strong>0%"]:
        assert text in blended
    by_words = client.get(f"/tracks/{ours.pk}/?measure=paper").text
    assert ">18%<" in by_words
    assert "Audio <strong>" not in by_words


@pytest.mark.parametrize(("duration_s", "text"), [(0, "0:00"), (59.6, "1:00"), (3787, "1:03:07")])
def test_lengths_read_as_on_a_player(duration_s, text):
    assert clock(duration_s) == text


@pytest.mark.parametrize(
    "change", [{"rights": Rights.WITHHELD}, {"rights_until": timezone.localdate() - timedelta(2)}]
)
def test_only_a_cleared_song_plays_and_downloads(client, settings, change):
    write_tune(settings.MEDIA_ROOT / "tune.wav")
    track = make_track('Árie "1"\r\nX: y', "Dvořák", playable_audio="tune.wav")
    page, download = f"/tracks/{track.pk}/", f"/audio/{track.pk}/download/"
    assert "<audio" in client.get(page).text
    assert download in client.get(page).text
    assert client.get(download)["Content-Disposition"] == (
        "attachment; filename*=utf-8''Dvo%C5%99%C3%A1k%20-%20%C3%81rie%20%221%22%20X%3A%20y.wav"
    )

    Track.objects.update(**change)
    assert "/audio/" not in client.get(page).text
    assert client.get(download).status_code == 404


def test_peoples_text_stays_text(client):
    markup = '"><b>bold</b>'
    track = describe(make_track(markup, markup), genre=markup)
    describe(make_track(f"{markup} 2", attribution=markup), genre=markup)
    for reply in [client.get("/tracks/", {"search": markup}), client.get(f"/tracks/{track.pk}/")]:
        assert "&lt;b&gt;bold&lt;/b&gt; 2" in reply.text
        assert "<b>" not in reply.text
