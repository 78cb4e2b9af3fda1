"""What `curated` makes of mood, ties and balance, and how lists differ from place to place."""

from collections import Counter

import pytest
from django.core.management import call_command

from apps.catalog.models import Musician, Place, Track
from apps.guides.repertoire import Repertoire
from apps.jobs.progress import Progress
from apps.knowledge.models import AddedFact, Weighting
from apps.knowledge.sources import import_file
from apps.recommendations import jobs, listings
from apps.recommendations.models import Fit, Rule
from apps.recommendations.nearby import nearby
from apps.recommendations.options import RankingOptions
from apps.recommendations.results import latest, match, recommend
from apps.tagging import decisions
from apps.tagging.models import Prediction, Tag
from apps.tagging.profiles import kind_of
from tests.factories import judge, make_place, make_track, run_jobs, tag_ids
from tests.pages import OpenPage
from tests.recommendations.test_methods import BACH, FACTS, rank, titles

pytestmark = pytest.mark.django_db


def graded(item, **chances):
    by_tag = {tag_ids(word)[0]: chance for word, chance in chances.items()}
    predicted = [pk for pk, chance in by_tag.items() if chance >= 0.5]
    Prediction.objects.create(**{kind_of(item): item}, probabilities=by_tag, predicted=predicted)
    return item


def matched(words):
    tags = Tag.objects.filter(name__in=words.split())
    return [result.track.title for result in match(tags).results]


def lullabies(count):
    for number in range(count):
        make_track(f"Lullaby {number}", f"Singer {number}", tags="Calm Tender")
    make_track("Drone", tags="Calm Cold")
    make_track("Riff", tags="Heavy")


@pytest.fixture
def leipzig(tmp_path):
    (tmp_path / "facts.ttl").write_text(FACTS)
    import_file(tmp_path / "facts.ttl", Progress())


def test_the_more_strongly_a_track_has_the_mood_the_sooner_it_comes():
    for title, chance in [("Still", 0.95), ("Quiet", 0.75), ("Mild", 0.55), ("Busy", 0.3)]:
        graded(make_track(title), Calm=chance)
    place = make_place(tags="Calm")
    rank()
    assert titles(place) == matched("Calm") == ["Still", "Quiet", "Mild"]


def test_a_places_stronger_word_counts_more():
    graded(make_track("Still"), Calm=0.9, Dark=0.1)
    graded(make_track("Night"), Calm=0.1, Dark=0.9)
    lake = graded(make_place("Lake"), Calm=1, Dark=0.5)
    cave = graded(make_place("Cave"), Calm=0.5, Dark=1)
    rank()
    scores = [{r.track.title: r.score for r in recommend(p).results} for p in (lake, cave)]
    assert scores[0]["Still"] > scores[0]["Night"]
    assert scores[1]["Still"] < scores[1]["Night"]


def test_decisions_and_votes_outrank_predictions():
    graded(make_track("Likely"), Calm=0.8)
    graded(make_track("Ticked", tags="Calm"), Calm=0.1)
    decisions.decide(graded(make_track("Unticked"), Calm=0.99), set(), {*tag_ids("Calm")})
    voted_down = graded(make_track("Voted down"), Calm=0.99)
    for tagger in "abcde":
        judge(voted_down, "Heavy", tagger=tagger)
    rank()
    assert matched("Calm") == ["Ticked", "Likely"]


def test_a_word_that_curators_added_counts_like_any_other():
    lullabies(5)
    Tag.objects.create(name="Alpine")
    make_track("Horn", tags="Alpine Calm")
    rank()
    assert matched("Alpine Calm")[0] == "Horn"


def test_a_tie_to_the_city_lifts_only_music_that_fits(leipzig):
    lullabies(12)
    make_track("Air", BACH, tags="Calm Tender")
    make_track("Toccata", BACH, tags="Strong Dark Thrilling")
    make_track("Techno", tags="Energetic Modern Dark")
    chapel = make_place("Chapel", "Calm Tender", city="Leipzig")
    club = make_place("Club", "Energetic Modern Dark Bouncy", city="Leipzig")
    rank()
    assert titles(chapel)[0] == "Air"
    assert "Toccata" not in titles(chapel, limit=100)
    assert titles(club) == ["Techno", "Toccata"]
    assert recommend(club).results[1].why == [("mood", "Dark")]


def test_a_tie_to_the_place_itself_opens_its_list_whatever_the_mood():
    lullabies(12)
    make_track("Toccata", BACH, tags="Strong")
    places = [make_place(f"House {number}", "Calm Tender") for number in range(5)]
    for place in places:
        AddedFact.objects.create(place=place, musician=Musician.objects.get(name=BACH))
    Place.objects.update(latitude=0, longitude=0)
    rank()
    assert {titles(place)[0] for place in places} == set(openers()) == {"Toccata"}


def test_only_peoples_tags_keep_a_composer_out_of_his_own_house():
    make_track("Lullaby", tags="Calm")
    make_track("Presto", "Wolfgang Amadeus Mozart", tags="Agitated")
    make_track("Riot", tags="Agitated Ancient")
    guessed = graded(make_place("Mozarthaus"), Calm=0.9, Ancient=0.8)
    decided = make_place("Mozart Museum", "Calm Ancient")
    rank()
    assert (titles(guessed), titles(decided)) == (["Presto", "Lullaby"], ["Lullaby"])

    Track.objects.update(rights="cleared")
    call_command("rank", "--all")
    stages = Repertoire([guessed.pk, decided.pk]).stages([guessed.pk, decided.pk], [0, 0], [60, 60])
    presto = Track.objects.get(title="Presto").pk
    assert [presto in stage.barred for stage in stages] == [False, True]


def test_curators_store_a_balance_for_the_site_and_for_a_place(leipzig, admin_client):
    lullabies(3)
    make_track("Toccata", BACH, tags="Strong")
    chapel, crypt = (make_place(name, "Calm", city="Leipzig") for name in ("Chapel", "Crypt"))
    Weighting.objects.create(id=1, values={"balance": 1})
    rank()
    assert titles(chapel) == titles(crypt) == ["Toccata"]

    OpenPage(admin_client, crypt).save(balance="0.5")
    run_jobs(jobs.rank)
    assert titles(chapel) == ["Toccata"]
    assert "Toccata" not in titles(crypt) + titles(chapel, options=RankingOptions(balance=0))


def test_like_places_share_out_the_tracks_that_fit_equally():
    lullabies(20)
    places = [make_place(f"Chapel {number}", "Calm Tender") for number in range(60)]
    rank()
    opened = Counter(titles(place)[0] for place in places)
    assert len(opened) >= 16
    assert max(opened.values()) <= 9
    assert all(title.startswith("Lullaby") for title in opened)


def test_a_list_does_not_depend_on_ids_other_places_or_unrelated_tracks():
    lullabies(20)
    place = make_place("Chapel", "Calm Tender")
    rank()
    before = titles(place)
    place.delete()
    for number in range(5):
        make_place(f"Other {number}", "Calm Tender")
    place = make_place("Chapel", "Calm Tender")
    make_track("Anthem", tags="Strong")
    rank()
    assert titles(place) == before


def test_banning_a_track_only_moves_the_others_up():
    for number in range(12):
        graded(make_track(f"Air {number}"), Calm=0.98 - number / 100)
    place = graded(make_place(), Calm=0.9)
    graded(make_track("Riff"), Calm=0.1)
    rank()
    before = [(r.track.title, r.score) for r in recommend(place, limit=12).results]
    Rule.objects.create(kind="ban", track=Track.objects.get(title="Air 0"))
    after = [(r.track.title, r.score) for r in recommend(place, limit=12).results]
    assert after == [entry for entry in before if entry[0] != "Air 0"]


def openers(limit=5):
    found = nearby(0, 0, radius_m=9000, places=20, limit=limit).results
    assert all(0 < len(place.answer.results) <= limit for place in found)
    return [place.answer.results[0].track.title for place in found]


def chapels(count):
    places = [
        make_place(f"Chapel {n}", "Calm Tender", latitude=0, longitude=n / 1000)
        for n in range(count)
    ]
    rank()
    return places


@pytest.mark.parametrize(("places", "limit"), [(5, 5), (8, 1), (20, 3)])
def test_nearby_places_open_differently_while_equal_tracks_are_left(places, limit):
    lullabies(places)
    chapels(places)
    assert sorted(openers(limit)) == sorted(f"Lullaby {n}" for n in range(places))


def test_nearby_repeats_an_opener_sooner_than_play_a_worse_track():
    lullabies(2)
    chapels(4)
    assert set(openers()) == {"Lullaby 0", "Lullaby 1"}


@pytest.mark.parametrize("limit", [1, 5])
def test_a_tie_to_their_city_opens_one_of_the_neighbours_and_a_tie_to_a_place_opens_it(limit):
    lullabies(3)
    make_track("Salzburger Lied", tags="Calm Tender")
    make_track("Adagio", "Wolfgang Amadeus Mozart", tags="Calm")
    for n, name in enumerate(["Dom", "Kapelle", "Garten", "Mozarthaus", "Mozartplatz"]):
        make_place(name, "Calm Tender", city="Salzburg", latitude=0, longitude=n / 1000)
    rank()
    nearest, second, third, *his = openers(limit)
    assert (nearest, his) == ("Salzburger Lied", ["Adagio"] * 2)
    assert len({second, third} & {f"Lullaby {n}" for n in range(3)}) == 2


def test_nearby_keeps_approved_lists_and_pins_and_moves_the_others(admin_user):
    lullabies(3)
    free, pinned, approved = chapels(3)
    opener = Track.objects.get(title=titles(free)[0])
    pin = Rule.objects.create(kind="pin", place=approved, track=opener)
    listings.approve(approved, admin_user)
    pin.delete()
    Rule.objects.create(kind="pin", place=pinned, track=opener)
    rank()
    first, *others = openers()
    assert others == [opener.title] * 2
    assert first != opener.title


def test_the_best_of_a_one_sided_library_is_still_a_poor_fit(admin_client):
    for number in range(8):
        chances = {"Calm": 0.02 + number / 50, "Serene": 0.05, "Dark": 0.7, "Heavy": 0.95}
        graded(make_track(f"Riff {number}"), **chances)
    crypt, forge = make_place("Crypt", "Calm Serene Dark"), make_place("Forge", "Heavy Dark")
    cloister = make_place("Cloister", "Calm Serene Dark")
    beach, bare = make_place("Beach", "Warm"), make_place("Bare")
    make_place("Quiet", "Warm", music_policy="silence")
    rank()
    levels = [recommend(place).fit_level for place in (crypt, forge, beach, bare)]
    assert levels == [Fit.POOR, Fit.GOOD, Fit.POOR, None]
    assert recommend(crypt, limit=50).fit == recommend(crypt, limit=1).fit

    gaps = admin_client.get("/admin/").context["gaps"]
    assert gaps == [(["Calm", "Serene"], crypt, 1), (["Warm"], beach, 0)]
    listed = admin_client.get("/admin/catalog/place/", {"attention": "served_badly"})
    assert set(listed.context["cl"].result_list) == {crypt, cloister, beach}
    page = admin_client.get(f"/admin/catalog/place/{crypt.pk}/change/").text
    assert "Poor fit" in page
    assert "music that is Calm, Serene." in page


def test_no_other_music_is_asked_for_where_tags_are_lacking_or_do_not_count(admin_client):
    make_track("Not analysed")
    lake, archive = make_place("Lake", "Calm"), make_place("Archive", "Calm", balance=1)
    rank()
    assert (recommend(lake).fit, admin_client.get("/admin/").context["gaps"]) == (None, [])

    make_track("Lullaby", tags="Calm")
    rank()
    assert (recommend(archive).fit, admin_client.get("/admin/").context["gaps"]) == (None, [])
    assert recommend(archive).missing.endswith("Its stored balance counts ties alone.")


def test_an_approved_list_has_its_own_fit(admin_user):
    make_track("Drone", tags="Calm")
    place = make_place(tags="Calm Tender Warm")
    call_command("rank", "--all")
    listings.approve(place, admin_user)
    before = recommend(place).fit
    for number in range(3):
        make_track(f"Lullaby {number}", tags="Calm Tender Warm")
    rank()
    assert recommend(place).fit == before < 0.45 < 0.9 < latest(place).fit
