from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.utils import timezone

from apps.catalog import lookup
from apps.catalog.models import Genre, Place, Rights, Track
from apps.jobs.progress import Progress
from apps.knowledge.sources import import_file
from apps.recommendations import listings
from apps.recommendations.cards import cards_of
from apps.recommendations.models import Method, Rule
from apps.recommendations.options import RankingOptions
from apps.recommendations.results import match, recommend
from apps.recommendations.track_places import places_for
from apps.tagging.models import Tag
from tests.factories import make_place, make_track, predict
from tests.recommendations.test_methods import BACH, FACTS, rank

pytestmark = pytest.mark.django_db


@pytest.fixture
def church(tmp_path):
    """The jazz is below the stored top ten, and the Bach does not fit at all."""
    (tmp_path / "facts.ttl").write_text(FACTS)
    import_file(tmp_path / "facts.ttl", Progress())
    for number in range(14):
        make_track(f"Hymn {number}", f"Choir {number}", tags="Calm Spiritual", genre="Folk")
    for number in range(3):
        track = make_track(
            f"Blue {number}", tags="Calm Dark", genre="Jazz", duration_s=400 + number
        )
        predict(track, "Calm")
    predict(make_track("Toccata", BACH, tags="Heavy"), "Heavy")
    make_track("Swing", tags="Calm Agitated", genre="Jazz")
    place = make_place(city="Leipzig", tags="Calm Spiritual")
    call_command("rank", "--all")
    return place


def titles(place, method=Method.CURATED, limit=10, **options):
    answer = recommend(place, method, limit=limit, options=RankingOptions(**options))
    return [result.track.title for result in answer.results]


def track(title):
    return Track.objects.get(title=title)


@pytest.mark.parametrize("method", [one for one in Method if one != Method.KNOWLEDGE])
def test_a_jazz_request_finds_jazz_below_the_stored_list(church, method):
    assert not any("Blue" in title for title in titles(church))
    found = set(titles(church, method, genres=lookup.genres("Jazz")))
    assert found - {"Swing"} == {"Blue 0", "Blue 1", "Blue 2"}


def test_a_lean_mixes_genres_and_lifts_neither_a_clash_nor_anything_above_a_pin(church):
    Rule.objects.create(kind="pin", place=church, track=track("Hymn 3"))
    found = titles(church, genres=lookup.genres("Jazz"), lean=True)
    assert [title.split()[0] for title in found[:5]] == ["Hymn", "Blue", "Blue", "Hymn", "Blue"]
    assert found[0] == "Hymn 3"
    assert len(found) == 10
    assert "Swing" not in found


def test_the_balance_runs_from_feeling_alone_to_facts_alone(church):
    assert "Toccata" not in titles(church, limit=100, balance=0)
    assert "Toccata" not in titles(church, limit=100)
    assert titles(church, limit=100, balance=0.6).index("Toccata") > 13
    assert titles(church, balance=0.95)[0] == "Toccata"
    assert titles(church, balance=1) == ["Toccata"]


def test_a_duration_range_includes_its_ends(church):
    assert set(titles(church, min_duration_s=401, max_duration_s=402)) == {"Blue 1", "Blue 2"}


def test_tracks_that_are_left_out_are_replaced(church):
    first = titles(church)
    second = titles(church, exclude={track(title).pk for title in first} | {10**17})
    assert len(second) == 7
    assert not {*first} & {*second}


@pytest.mark.parametrize("lifted", [{"rights": Rights.WITHHELD}, {"rights_until": "2001-01-01"}])
def test_lifted_rights_show_in_the_next_answer(church, lifted):
    first = titles(church, playable=True)[0]
    titles(church, Method.COMBINED, playable=True)  # The library now holds it as cleared.
    Track.objects.filter(title=first).update(**lifted)
    assert recommend(church).results[0].track.public_audio_path is None
    assert len(playable := titles(church, playable=True)) == 10
    assert first not in playable


def test_an_approved_list_is_narrowed_and_never_refilled(church):
    listings.approve(church, User.objects.create())
    approved = titles(church)
    assert titles(church, exclude={track(approved[0]).pk}) == approved[1:]
    assert titles(church, exclude={track(title).pk for title in approved}) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"min_duration_s": 1000}, "of that length"),
        ({"playable": True}, "cleared"),
    ],
)
def test_an_empty_answer_names_the_wish_that_emptied_it(church, options, cause):
    Track.objects.update(rights=Rights.WITHHELD)
    rank()
    assert cause in recommend(church, options=RankingOptions(**options)).missing


def test_leaving_everything_out_is_named_as_the_cause(church):
    options = RankingOptions(exclude=set(Track.objects.values_list("pk", flat=True)))
    assert "left out" in recommend(church, options=options).missing


def test_a_list_of_tags_gets_music_under_the_bans_but_not_the_pins(church):
    Rule.objects.create(kind="ban", track=track("Blue 0"))
    Rule.objects.create(kind="pin", track=track("Toccata"))
    first, second, *others = match(Tag.objects.filter(name__in=["Calm", "Dark"]), limit=99).results
    assert {first.track.title, second.track.title} == {"Blue 1", "Blue 2"}
    assert (first.score, first.why) == (1, [("mood", "Dark", "Calm")])
    assert [result.track.title.split()[0] for result in others] == ["Hymn"] * 14


def test_the_places_that_suit_a_track(church):
    for name, tags, fields in [
        ("Draft", "Heavy", {"is_published": False}),
        ("Banned", "Heavy", {}),
        ("Forge", "Heavy", {}),
        ("Beach", "Warm", {}),
    ]:
        make_place(name, tags, **fields)
    make_place("Foundry", "Heavy Cold", city="Leipzig")
    call_command("rank", "--all")
    Rule.objects.create(kind="ban", place=Place.objects.get(name="Banned"), track=track("Toccata"))
    found = {one.place.name: one.reasons[1:] for one in places_for(track("Toccata")).results}
    assert found == {
        "Foundry": [f"{BACH} died in Leipzig."],
        "Forge": ["The music feels weighty, like the place itself."],
    }
    assert [one.reasons for one in places_for(track("Blue 0")).results] == [
        ["The music feels calm, like the place itself."]
    ]
    assert "No published place" in places_for(track("Swing")).missing


def test_a_card_says_what_its_track_says():
    tomorrow = timezone.localdate() + timedelta(days=1)
    tracks = [
        make_track("A", "Composer", "Band", rights_until=tomorrow, loudness_lufs=-9.04),
        make_track(
            "B", "Same", "Same", rights=Rights.BY_LICENCE, licence="CC0", is_synthesised=True
        ),
        make_track("C", rights=Rights.BY_LICENCE, attribution="Ours", loudness_lufs=-50),
    ]
    cards = cards_of([one.pk for one in tracks])
    for name in ["musician_names", "full_attribution", "public_audio_path", "gain_db"]:
        assert [getattr(cards[one.pk], name) for one in tracks] == [
            getattr(t, name) for t in tracks
        ]
    assert [one.gain_db for one in tracks] == [-9, None, 6]


def test_each_of_a_tracks_genres_is_asked_for_banned_and_judged():
    folk, rock = Genre.objects.filter(name__in=["Folk", "Rock"])
    both, plain = (make_track(title, tags="Calm", genre="Jazz") for title in ("Both", "Plain"))
    park = make_place("Park", tags="Calm")
    chapel = make_place("Chapel", tags="Calm", sensitivity="worship")
    call_command("rank", "--all")

    def played(place, method=Method.CURATED, **options):
        call_command("rank")
        answer = recommend(place, method, options=RankingOptions(**options))
        return {result.track.pk for result in answer.results}

    both.other_genres.create(genre=folk)
    assert played(park, genres=[folk]) == played(park, Method.GENRE, genres=[folk]) == {both.pk}
    assert played(chapel) == {both.pk, plain.pk}
    both.other_genres.create(genre=rock)
    Rule.objects.create(kind=Rule.Kind.BAN, place=park, genre=folk)
    assert played(chapel) == played(park) == {plain.pk}
