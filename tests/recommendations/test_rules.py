import pytest
from django.core.management import call_command

from apps.catalog import lookup
from apps.catalog.models import Credit, Genre, Musician, Sound, Track
from apps.core.exceptions import ExpectedError
from apps.recommendations import jobs, listings
from apps.recommendations.models import Listing, Method, Rule
from apps.recommendations.options import RankingOptions
from apps.recommendations.results import latest, recommend
from apps.tagging import decisions
from apps.tagging.models import Tag
from tests.factories import make_place, make_track, predict, run_jobs, tag_ids

pytestmark = pytest.mark.django_db

TARGETS = {
    "track": lambda: Track.objects.get(title="Lament"),
    "musician": lambda: Musician.objects.get(name="Purcell"),
    "genre": lambda: Genre.objects.get(name="Opera"),
    "tag": lambda: Tag.objects.get(name="Cold"),
}


@pytest.fixture
def memorial():
    for title, composer, tags, genre in [
        ("Lament", "Purcell", "Sad Dark Cold", "Opera"),
        ("Elegy", "Fauré", "Sad", "Classical"),
        ("Jig", "Carolan", "Bouncy Warm", "Folk"),
        ("Air", "Carolan", "Warm", "Folk"),
    ]:
        predict(make_track(title, composer, tags=tags, genre=genre), tags)
    place = make_place("Memorial", tags="Sad Dark Cold")
    call_command("rank", "--all")
    return place


def titles(place, method=Method.CURATED, **options):
    return [result.track.title for result in recommend(place, method, **options).results]


def pin(title, **fields):
    return Rule.objects.create(kind="pin", track=Track.objects.get(title=title), **fields)


@pytest.mark.parametrize("target", TARGETS)
def test_a_ban_holds_at_once_under_every_method_and_after_a_refresh(memorial, target):
    Rule.objects.create(kind="ban", **{target: TARGETS[target]()})
    for _ in range(2):
        assert titles(memorial) == ["Elegy"]
        assert not any("Lament" in titles(memorial, method) for method in Method)
        run_jobs(jobs.rank)


def test_a_ban_reaches_a_track_that_changed_since_the_last_refresh(memorial):
    Rule.objects.create(kind="ban", musician=TARGETS["musician"]())
    run_jobs(jobs.rank)
    Credit.objects.create(track=Track.objects.get(title="Elegy"), musician=TARGETS["musician"]())
    assert titles(memorial) == []


def test_a_ban_at_one_place_leaves_the_others_and_can_be_lifted(memorial):
    crypt = make_place("Crypt", tags="Dark")
    rule = Rule.objects.create(kind="ban", place=crypt, track=TARGETS["track"]())
    run_jobs(jobs.rank)
    assert "Lament" in titles(memorial)
    assert recommend(crypt).missing == "Every track that suits this place is banned."
    rule.delete()
    assert titles(crypt) == ["Lament"]


def test_pins_come_first_in_order_and_only_by_default(memorial):
    pin("Elegy", position=0)
    pin("Air", place=memorial, position=2)
    pin("Jig", place=memorial, position=1)
    assert titles(memorial) == ["Jig", "Air", "Elegy", "Lament"]
    assert recommend(memorial).results[0].reasons == ["Chosen by a curator."]
    assert titles(memorial, Method.TAG) == ["Lament", "Elegy"]


def test_a_ban_outranks_a_pin(memorial):
    pin("Lament")
    Rule.objects.create(kind="ban", genre=TARGETS["genre"]())
    assert titles(memorial) == ["Elegy"]


def test_a_pinned_genre_brings_no_clashing_track_forward(memorial):
    Rule.objects.create(kind="pin", genre=Genre.objects.get(name="Folk"))
    assert titles(memorial) == ["Air", "Lament", "Elegy"]


def test_variety_counts_pinned_tracks_but_never_moves_them(memorial):
    for number in range(3):
        make_track(f"Song {number}", "Purcell")
        pin(f"Song {number}")
    call_command("rank", "--all")
    assert titles(memorial) == ["Song 0", "Song 1", "Song 2", "Elegy", "Lament"]


def retag(place):
    decisions.decide(place, {*tag_ids("Warm")}, {*tag_ids("Dark Cold")})
    run_jobs(jobs.rank)


def test_an_approved_list_is_served_until_its_change_is_accepted(memorial, admin_user):
    listings.approve(memorial, admin_user)
    retag(memorial)
    assert titles(memorial) == ["Lament", "Elegy"]
    folk = RankingOptions(lookup.genres("Folk"))
    assert titles(memorial, options=folk) == []
    assert [result.track.title for result in latest(memorial, options=folk).results] == ["Air"]
    assert Listing.objects.get().needs_review
    listings.approve(memorial, admin_user)
    assert recommend(memorial) == latest(memorial)
    assert not Listing.objects.get().needs_review
    assert Listing.objects.get().tracks.count() == 3


def test_a_ban_reaches_an_approved_list_at_once(memorial, admin_user):
    listings.approve(memorial, admin_user)
    Rule.objects.create(kind="ban", tag=TARGETS["tag"]())
    assert titles(memorial) == ["Elegy"]


def test_a_track_found_to_be_silent_leaves_approved_and_stored_lists_at_once(memorial, admin_user):
    listings.approve(memorial, admin_user)
    Track.objects.filter(title="Lament").update(sound=Sound.SILENCE)
    assert titles(memorial) == titles(memorial, Method.TAG) == ["Elegy"]


def test_a_list_that_changed_unseen_is_not_approved(memorial, admin_user):
    seen = Listing.objects.get().latest_ids
    retag(memorial)
    with pytest.raises(ExpectedError, match="changed while you looked"):
        listings.approve(memorial, admin_user, seen)
    assert Listing.objects.get().previous_ids == seen


def test_withdrawing_approval_follows_the_ranking_again(memorial, admin_user):
    listings.approve(memorial, admin_user)
    retag(memorial)
    listings.withdraw_approval(memorial)
    assert len(titles(memorial)) == 3
