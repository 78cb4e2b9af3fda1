"""What a few taggers' votes do to a place's lists."""

from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import transaction

from apps.jobs.models import Job
from apps.recommendations import jobs, listings
from apps.recommendations.models import Listing, Method, Ranking, StaleMark
from apps.recommendations.results import latest, recommend
from tests.factories import judge, make_place, make_track, predict, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture
def garden():
    for number in range(12):
        make_track(f"Air {number}", f"Musician {number}", tags="Calm Tender")
    make_track("Riff", "Band", tags="Heavy")
    make_place("Club", tags="Heavy")
    predict(place := make_place("Garden"), "Calm Tender")
    call_command("rank", "--all")
    return place


def titles(answer):
    return [result.track.title for result in answer.results]


def test_two_taggers_who_disagree_leave_the_list_but_tag_keeps_the_papers_rule(garden):
    before = titles(recommend(garden))
    assert len(before) == len(titles(latest(garden, Method.TAG, limit=10))) == 10
    judge(garden, "Sad")
    judge(garden, "Dark")
    call_command("rank", "--all")
    assert titles(recommend(garden)) == before
    assert titles(latest(garden, Method.TAG, limit=10)) == []


def test_an_upgrade_ranks_voted_places_again_and_leaves_approved_lists(garden):
    judge(garden, "Sad")
    judge(garden, "Dark")
    # As the earlier rule left it: one track, which a curator approved.
    Ranking.objects.filter(place=garden).update(entries=garden.ranking.entries[:1])
    with transaction.atomic():
        listings.follow(list(Ranking.objects.filter(place=garden)), ())
    listings.approve(garden, None)
    approved = titles(recommend(garden))
    StaleMark.objects.all().delete()
    Job.objects.all().delete()

    import_module("apps.recommendations.migrations.0009_weighed_votes").ask_for_ranking(apps, None)
    run_jobs(jobs.rank)
    assert len(Listing.objects.get(place=garden).latest_ids) == 10
    assert (titles(recommend(garden)), len(approved)) == (approved, 1)
