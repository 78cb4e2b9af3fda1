from datetime import timedelta

import pytest
from django.utils import timezone

from apps.catalog.models import Place, Rights, Track
from apps.core.versioned_cache import renew
from apps.guides.models import Walk
from apps.recommendations.models import Rule
from apps.tagging.decisions import decide
from tests.factories import make_track, tag_ids
from tests.visitors.conftest import make_walk

pytestmark = pytest.mark.django_db


def test_a_walk_leaves_out_drafts_and_uncleared_tracks(client, town):
    Place.objects.filter(pk=town.fair.pk).update(is_published=False)
    Track.objects.filter(title="Hymn").update(rights=Rights.WITHHELD)
    text = client.get(town.walk.get_absolute_url()).text
    assert "2 stops" in text
    assert "“Psalm” by Composer of Psalm (CC0)" in text
    for hidden in ["Fairground", "48.205", "Hymn"]:
        assert hidden not in text


def test_visitors_share_a_playlist_until_anything_changes(client, town, monkeypatch):
    def page():
        return client.get(town.walk.get_absolute_url())

    Track.objects.filter(title="Dirge").update(rights_until=(today := timezone.localdate()))
    assert page().context["playlist"] is page().context["playlist"]
    ban = Rule(kind="ban", track=town.tracks["Polka"], reason="No")
    changes = {
        "Hymn": lambda: Track.objects.filter(title="Hymn").update(rights=Rights.WITHHELD),
        "Polka": ban.save,
        "Dirge": lambda: monkeypatch.setattr(timezone, "localdate", lambda: today + timedelta(1)),
        "Psalm": lambda: Place.objects.filter(pk=town.chapel.pk).update(music_policy="silence"),
        "Old Keep": town.walk.stops.filter(place=town.keep).delete,
    }
    for gone, change in changes.items():
        assert f">{gone}<" in page().text
        change()
        assert f">{gone}<" not in page().text


def test_a_track_that_gains_a_banned_tag_leaves_a_shared_playlist_at_once(client, town):
    url, banned = town.walk.get_absolute_url(), tag_ids("Strong")
    Rule.objects.create(kind="ban", tag_id=banned[0], reason="Too loud")
    assert ">Galop<" in client.get(url).text
    decide(town.tracks["Galop"], set(banned), set())
    assert ">Galop<" not in client.get(url).text


def test_a_draft_walk_is_only_previewed(client, admin_client, town):
    url = town.walk.get_absolute_url()
    assert client.get("/walks/up-the-hill/").url == url
    Walk.objects.update(is_published=False)
    assert client.get(url).status_code == client.get(url + "signs/").status_code == 404
    assert "This walk is a draft" in admin_client.get(url).text


def test_a_walk_without_stops_or_music_says_so(client, town):
    assert "no stops yet" in client.get(make_walk("Nowhere", []).get_absolute_url()).text
    Track.objects.update(rights=Rights.WITHHELD)
    text = client.get(town.walk.get_absolute_url()).text
    assert "no music that we may play" in text
    assert "Start the walk" not in text


def test_only_a_bridge_costs_a_longer_walk_queries(client, town, django_assert_max_num_queries):
    make_track("Chant", tags="Calm")
    longer = make_walk("Round and round", town.places * 4)
    client.get(longer.get_absolute_url())
    renew("lists")
    with django_assert_max_num_queries(99) as short:
        client.get(town.walk.get_absolute_url())
    more_bridges, queries_each = 9, 3  # Every way in this town joins two unlike moods.
    with django_assert_max_num_queries(len(short) + more_bridges * queries_each):
        assert "12 stops" in client.get(longer.get_absolute_url()).text
