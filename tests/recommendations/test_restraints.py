"""Which music is fit for a place of worship or remembrance, and whose word counts."""

import pytest
from django.core.management import call_command

from apps.catalog.models import Genre, Place, Rights, Track
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.core.exceptions import ExpectedError
from apps.recommendations import listings
from apps.recommendations.genres import Manner, manner_of
from apps.recommendations.models import Method, Rule
from apps.recommendations.nearby import nearby
from apps.recommendations.options import RankingOptions
from apps.recommendations.results import latest, recommend
from apps.tagging.models import Prediction, Tag
from tests.factories import decide, make_place, make_track, tag_ids

pytestmark = pytest.mark.django_db


def rank():
    call_command("rank", "--all")


def titles(answer):
    return {result.track.title for result in answer.results}


def offered(place):
    """Return all that is fit for it, whatever its mood."""
    rank()
    return titles(latest(place, Method.GENRE, limit=100))


def heard_as(title, genre="", suggested="", **probabilities):
    track = make_track(
        title, genre=genre, suggested_genre=Genre.objects.filter(name=suggested).first()
    )
    by_id = {tag_ids(word)[0]: probability for word, probability in probabilities.items()}
    predicted = [pk for pk, probability in by_id.items() if probability >= 0.5]
    Prediction.objects.create(track=track, probabilities=by_id, predicted=predicted)
    return track


@pytest.mark.parametrize(
    ("manner", "names"),
    [
        (Manner.POPULAR, "Rock|Hip-Hop|K-pop|Christian rock|Drum & Bass|R&B|Eurodance|Hardcore"),
        (Manner.SACRED, "Sacred|Gregorian chant|Musique sacrée|Muzyka sakralna"),
        (Manner.OPEN, "Classical|Klassik|Musique classique|Folk|Ambient"),
        (None, "|Other|Barock|Rhapsody|Film score|Underscore|Therapy"),
    ],
)
def test_a_genre_is_known_by_the_words_of_its_name(manner, names):
    assert {name for name in names.split("|") if manner_of(name) is not manner} == set()


def test_worship_gets_quiet_or_sacred_music_and_remembrance_none_that_is_sung():
    Genre.objects.bulk_create([Genre(name="Sacred"), Genre(name="Other")])
    heard_as("Adagio", "Classical", "Electronic", Calm=0.9, Bouncy=0.1)
    heard_as("Unlabelled", Sad=0.7)
    make_track("Motet", tags="Spiritual", suggested_voice="voice")
    make_track("Gloria", tags="Energetic", genre="Sacred")
    heard_as("Ballad", "Rock", "Folk", Calm=0.9)
    heard_as("Chill", "Other", "Electronic", Calm=0.9)
    heard_as("Minuet", "Classical", Calm=0.6, Bouncy=0.45)
    heard_as("Toccata", "Classical", Spiritual=0.8, Thrilling=0.8)
    make_track("Unheard", genre="Classical")
    quiet = {"Adagio", "Unlabelled"}
    assert offered(make_place(sensitivity="worship")) == quiet | {"Motet", "Gloria"}
    assert offered(make_place(suggested_sensitivity="remembrance")) == quiet
    assert len(offered(make_place(sensitivity="none", suggested_sensitivity="worship"))) == 9


def test_a_curators_tags_outrank_the_taggers_doubt_and_outlive_a_renaming():
    decide(heard_as("Minuet", Calm=0.6, Bouncy=0.45), rejected="Bouncy")
    heard_as("Reel", Calm=0.6, Bouncy=0.9)
    Tag.objects.filter(name="Bouncy").update(name="Skoczny")
    assert offered(make_place(sensitivity="worship")) == {"Minuet"}


def test_an_empty_list_says_which_restraint_emptied_it():
    make_track(tags="Dark Energetic")
    church = make_place("Church", "Dark", sensitivity="worship")
    hall = make_place("Hall", "Dark", music_policy="instrumental")
    rank()
    assert "no quiet or sacred track" in recommend(church).missing
    assert "instrumental music only" in recommend(hall).missing


def test_remembrance_plays_its_quiet_proposal_only_if_a_curator_makes_it_automatic():
    make_track("Elegy", tags="Sad")
    make_track("Riff", tags="Sad", genre="Rock")
    grave = make_place("Grave", "Sad", sensitivity="remembrance")
    rank()
    assert (titles(recommend(grave)), titles(latest(grave))) == (set(), {"Elegy"})
    Place.objects.update(music_policy="automatic")
    assert titles(recommend(grave)) == {"Elegy"}


def test_a_track_pinned_by_name_outranks_a_sensitivity_but_not_a_policy_or_a_ban():
    song = make_track("Song", tags="Energetic", genre="Pop", voice="voice")
    church = make_place(tags="Calm", sensitivity="worship")
    Rule.objects.create(kind="pin", place=church, track=song)
    rank()
    assert titles(recommend(church)) == {"Song"}
    Place.objects.update(music_policy="instrumental")
    assert not recommend(church).results
    Place.objects.update(music_policy="")
    Rule.objects.create(kind="ban", genre=song.genre)
    assert not recommend(church).results


def test_an_approval_outranks_a_suggested_sensitivity_but_not_a_curators(admin_user):
    make_track("Riff", tags="Dark", genre="Rock")
    make_track("Fugue", tags="Dark Energetic", genre="Classical")
    crypt = make_place(tags="Dark")
    rank()
    listings.approve(crypt, admin_user)
    Place.objects.update(suggested_sensitivity="worship")
    assert titles(recommend(crypt)) == {"Riff", "Fugue"}
    Place.objects.update(sensitivity="worship")
    assert titles(recommend(crypt)) == {"Fugue"}


@pytest.mark.parametrize("values", [{"suggested_sensitivity": ""}, {"music_policy": "silence"}])
def test_the_list_of_a_silent_or_unchecked_place_cannot_be_approved(admin_user, values):
    make_track(tags="Calm")
    make_place(tags="Calm")
    rank()
    Place.objects.update(**values)
    with pytest.raises(ExpectedError, match=r"being checked|kept in silence"):
        listings.approve(Place.objects.get(), admin_user)


def test_instrumental_goes_by_a_curators_word_then_the_taggers_and_never_by_default():
    make_track("Unknown", tags="Calm")
    make_track("Found", tags="Calm", suggested_voice="instrumental")
    make_track("Corrected", tags="Calm", suggested_voice="voice", voice="instrumental")
    place, wish = make_place(tags="Calm"), RankingOptions(instrumental=True)
    rank()
    assert titles(recommend(place, options=wish)) == {"Found", "Corrected"}
    Track.objects.filter(title="Found").update(voice="voice")
    assert titles(recommend(place, options=wish)) == {"Corrected"}
    assert Track.objects.instrumental().get().title == "Corrected"


def test_a_clashing_track_is_not_given_when_nothing_else_is_cleared():
    make_track("Lament", tags="Sad Dark", rights=Rights.WITHHELD)
    make_track("Disco", tags="Bouncy Dark")
    make_track("Lullaby", tags="Warm", rights=Rights.WITHHELD)  # So Disco is not simply the worst.
    place = make_place(tags="Sad Dark")
    rank()
    assert titles(recommend(place)) - {"Lullaby"} == {"Lament"}
    answer = recommend(place, options=RankingOptions(playable=True))
    assert (answer.results, "cleared" in answer.missing) == ([], True)


def test_the_filters_agree_with_what_is_in_force_at_each_place():
    levels = ["", *Sensitivity.values]
    places = Place.objects.bulk_create(
        Place(sensitivity=decided, suggested_sensitivity=suggested, music_policy=policy)
        for decided in levels
        for suggested in levels
        for policy in ["", *MusicPolicy.values]
    )
    for level in Sensitivity:
        wanted = {place for place in places if place.sensitivity_in_force == level}
        assert set(Place.objects.with_sensitivity(level)) == wanted
    for policy in MusicPolicy:
        wanted = {place for place in places if place.policy_in_force == policy}
        assert set(Place.objects.with_policy(policy)) == wanted
    assert set(Place.objects.unchecked()) == {place for place in places if not place.is_checked}


def test_policies_cost_nearby_no_query(django_assert_num_queries):
    for number in range(5):
        make_track(f"Air {number}", tags="Calm", voice="instrumental")
    for field, choices in [("music_policy", MusicPolicy), ("sensitivity", Sensitivity)]:
        for value in choices.values:
            make_place(value, "Calm", latitude=1, longitude=1, **{field: value})
    rank()
    with django_assert_num_queries(5):
        found = nearby(1, 1, radius_m=10, places=7, limit=10)
    assert sum(bool(place.answer.results) for place in found.results) == 4
