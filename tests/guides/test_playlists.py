import json
from datetime import timedelta

import pytest
from django.utils import timezone

from apps.catalog.models import Genre, Place, Rights, Track
from apps.guides import exports
from apps.guides.documents import document_of
from apps.guides.playlists import playlist_for
from apps.recommendations.jobs import mark_all, rank
from apps.recommendations.listings import approve
from apps.recommendations.models import Rule
from apps.recommendations.options import RankingOptions
from tests.factories import make_track, run_jobs
from tests.guides.factories import east, make_tracks, make_walk, place_at


def ids(*parts):
    return [cue.track.pk for part in parts for cue in part.tracks]


def refresh():
    mark_all()
    run_jobs(rank)


def export(walk, suffix):
    document = document_of(walk, playlist_for(walk), lambda track: track.audio_path)
    return exports.FORMATS[suffix].write(document).decode()


def test_each_way_and_visit_is_filled_with_its_places_music(town):
    playlist = playlist_for(town.walk)
    fair, memorial = playlist.stops

    assert (memorial.way.distance_m, memorial.way.duration_s) == pytest.approx((180, 180), abs=0.1)
    assert [cue.start_s for cue in playlist.tracks] == pytest.approx(range(0, 420, 30), abs=0.1)
    assert set(ids(fair.visit)) < {track.pk for track in town.bouncy}
    assert set(ids(memorial.way, memorial.visit)) < {track.pk for track in town.sad}
    assert "solemn" in memorial.visit.tracks[0].reasons[0]
    assert playlist.missing is None


def test_a_memorial_is_silent_sooner_than_bouncy_and_the_playlist_says_so(town):
    Track.objects.filter(pk__in=[track.pk for track in town.sad[2:]]).delete()
    Track.objects.filter(pk__in=[track.pk for track in town.bouncy]).update(duration_s=200)
    make_tracks(5, "Bouncy Dark")

    playlist = playlist_for(town.walk)

    arriving_s = playlist.stops[1].way.start_s
    sounding = [cue for cue in playlist.tracks if cue.start_s + cue.play_s > arriving_s]
    assert {cue.track.pk for cue in sounding} == {track.pk for track in town.sad[:2]}
    assert "4 of 7 minutes are silent" in playlist.missing


def test_a_pin_opens_its_visit_even_if_it_clashes(town):
    Rule.objects.create(kind="pin", place=town.memorial, track=town.bouncy[0])
    assert ids(playlist_for(town.walk).stops[1].visit)[0] == town.bouncy[0].pk


def test_an_approved_place_keeps_to_its_list(town, admin_user):
    Rule.objects.create(kind="ban", genre=Genre.objects.get(name="Classical"))
    approved = make_tracks(3, "Sad")
    approve(town.memorial, admin_user)
    Rule.objects.all().delete()
    refresh()

    stop = playlist_for(town.walk).stops[1]

    assert sorted(ids(stop.way, stop.visit)) == [track.pk for track in approved]


def test_bans_and_rights_count_at_once_with_no_job(town):
    refresh()
    banned, withheld, expired, *_ = ids(playlist_for(town.walk).stops[0].visit)
    Rule.objects.bulk_create([Rule(kind="ban", track_id=banned)])
    Track.objects.filter(pk=withheld).update(rights=Rights.WITHHELD)
    Track.objects.filter(pk=expired).update(rights_until=timezone.localdate() - timedelta(days=1))

    playlist = playlist_for(town.walk)

    assert {banned, withheld, expired}.isdisjoint(ids(playlist))
    assert playlist.missing is None


def test_a_track_does_not_run_on_to_a_place_that_bans_it(town):
    long = make_track("Long", tags="Bright", duration_s=250)
    Rule.objects.create(kind="pin", place=town.fair, track=long)
    assert playlist_for(town.walk).tracks[0].play_s == 250
    Rule.objects.create(kind="ban", place=town.memorial, track=long)
    assert playlist_for(town.walk).tracks[0].play_s == 120


def test_a_long_visit_reaches_below_the_stored_ranking(db):
    place, _ = place_at(east(0)), place_at(east(9), "Another", "Dark")
    make_tracks(40, "Calm")
    refresh()
    playlist = playlist_for(make_walk(place, visit_s=35 * 30))
    assert (len(set(ids(playlist))), playlist.missing) == (35, None)


def test_a_track_like_both_places_bridges_two_moods_unless_a_curator_objects(db, admin_user):
    park, crypt = (
        place_at(east(0), "Park", "Bright Open"),
        place_at(east(120), "Crypt", "Dark Cold"),
    )
    make_tracks(4, "Bright Open")
    make_tracks(25, "Dark Cold")
    (bridge,) = make_tracks(1, "Bright Open Dark Cold")
    Rule.objects.create(kind="ban", place=park, track=bridge)
    walk = make_walk(park, crypt, visit_s=60)

    first, *others = playlist_for(walk).stops[1].way.tracks
    assert first.track.pk == bridge.pk
    assert all(cue.track.title.startswith("Dark Cold") for cue in others)

    ban = Rule.objects.create(kind="ban", place=crypt, track=bridge)
    assert bridge.pk not in ids(playlist_for(walk))
    ban.delete()
    approve(crypt, admin_user)
    assert bridge.pk not in ids(playlist_for(walk))


def test_a_listeners_wishes_apply(town):
    options = RankingOptions(genres=[Genre.objects.get(name="Classical")], exclude={town.sad[0].pk})
    assert set(ids(playlist_for(town.walk, options))) < {track.pk for track in town.sad[1:]}


@pytest.mark.parametrize("change", [{"is_published": False}, {"latitude": None, "longitude": None}])
def test_a_draft_or_a_place_with_no_position_is_left_out(town, change):
    Place.objects.filter(pk=town.memorial.pk).update(**change)
    assert [stop.place for stop in playlist_for(town.walk).stops] == [town.fair]
    assert not any("Memorial" in export(town.walk, suffix) for suffix in exports.FORMATS)
    Place.objects.update(**change)
    assert "no published place" in playlist_for(town.walk).missing


def test_the_rest_of_a_route_has_the_last_places_music(town):
    walk = make_walk(town.memorial, route=[east(120), east(270)])
    playlist = playlist_for(walk)
    assert [len(part.tracks) for part in playlist.parts] == [2, 4, 3]


def test_names_stay_text_in_m3u_and_every_track_has_its_attribution(town):
    trick = "A\r\nhttp://example.org/x.mp3\u2028#EXTINF:1,\x1e\x85B"
    Track.objects.update(title=trick, attribution=f"By {trick}")
    Place.objects.update(name=trick)
    town.walk.name = trick

    lines = export(town.walk, "m3u").splitlines()

    addresses = [line for line in lines if not line.startswith("#")]
    assert addresses == [cue.track.audio_path for cue in playlist_for(town.walk).tracks]
    for start in ("#EXTINF:30,", "# By A http://example.org/x.mp3 #EXTINF:1, B"):
        assert sum(line.startswith(start) for line in lines) == len(addresses)


def test_geojson_splits_a_walk_across_180_and_a_map_gets_it_whole(db):
    walk = make_walk(place_at((0, 179.999)), place_at((0.002, -179.999)))
    route, *stops = json.loads(export(walk, "geojson"))["features"]
    assert route["geometry"] == {
        "type": "MultiLineString",
        "coordinates": [[[179.999, 0], [180, 0.001]], [[-180, 0.001], [-179.999, 0.002]]],
    }
    assert [stop["geometry"]["coordinates"] for stop in stops] == [[179.999, 0], [-179.999, 0.002]]
    assert playlist_for(walk).line[1] == pytest.approx((0.002, 180.001))
