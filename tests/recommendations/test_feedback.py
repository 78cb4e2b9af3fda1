import pytest
from django.core.management import call_command

from apps.catalog.models import Track
from apps.recommendations import feedback, jobs
from apps.recommendations.models import Feedback, Method, Opinion
from apps.recommendations.results import recommend
from tests.factories import make_place, make_track, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture
def place():
    for title in "ABC":
        make_track(title, tags="Calm Serene")
    make_track("Far", tags="Calm Dark Cold")
    make_track("Unrelated", tags="Heavy")
    place = make_place(tags="Calm Serene")
    call_command("rank", "--all")
    return place


def titles(place, method=Method.CURATED):
    run_jobs(jobs.rank)
    return [result.track.title for result in recommend(place, method).results]


def say(place, title, suits, callers=1, listeners=1):
    track = Track.objects.get(title=title)
    for caller in range(callers):
        for listener in range(listeners):
            feedback.record(place, track, suits=suits, caller=f"c{caller}", listener=f"l{listener}")


def test_one_caller_moves_nothing_however_many_it_speaks_for(place):
    before = titles(place)
    say(place, before[0], False, listeners=30)
    assert titles(place) == before
    assert Feedback.objects.values_list("does_not_suit", "callers", "shift").get() == (30, 1, 0)


def test_independent_callers_shift_curated_alone_until_a_curator_deletes_their_answers(place):
    first, second, third, far = before = titles(place)
    by_tags = titles(place, Method.TAG)
    say(place, first, False, callers=5)
    say(place, third, True, callers=5)
    assert titles(place) == [third, second, first, far]
    assert recommend(place).results[0].remarks == ["Listeners here say that it suits."]
    assert titles(place, Method.TAG) == by_tags
    Feedback.objects.all().delete()
    assert titles(place) == before


def test_no_crowd_lifts_a_track_far_or_brings_in_an_unrelated_one(place):
    before = titles(place)
    say(place, "Far", True, callers=40)
    say(place, "Unrelated", True, callers=10)
    assert titles(place) == before


def test_a_second_answer_replaces_the_first_and_the_listener_is_not_named(place):
    say(place, "A", True)
    say(place, "A", False)
    assert Feedback.objects.values_list("suits", "does_not_suit").get() == (0, 1)
    assert len(Opinion.objects.get().listener) == 64


def test_curators_see_the_answers_and_can_delete_them(place, admin_client):
    say(place, "A", True, callers=2)
    page = admin_client.get(f"/admin/catalog/place/{place.pk}/change/")
    assert "2 × “suits”, 0 × “does not suit”" in page.text
    address = "/admin/recommendations/feedback/"
    assert "Old Church" in admin_client.get(address, {"place": place.pk}).text
    admin_client.post(f"{address}{Feedback.objects.get().pk}/delete/", {"post": "yes"})
    assert not Opinion.objects.exists()
