"""Two writers at the same moment, on real connections."""

from functools import partial

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from django.test import Client

from apps.catalog.models import Musician, Place, Track
from apps.core.exceptions import ExpectedError
from apps.core.outages import is_contention
from apps.core.transactions import lock_rows
from apps.curation.history.recorder import recording
from apps.curation.history.reverts import revert
from apps.curation.merges.musicians import merge_musicians
from apps.curation.merges.places import merge_places
from apps.curation.models import Edit, Reason
from apps.curation.review import approvals, cards
from apps.game import moderation
from apps.game.models import Synonym
from apps.guides.models import Bundle
from apps.recommendations import feedback, listings
from apps.recommendations.models import Feedback, Listing, Rule
from apps.sources.jobs import ask
from apps.sources.models import Fetch
from apps.tagging import survey
from apps.tagging.decisions import verdicts_on
from apps.tagging.models import Judgement
from placemusic.management.commands.serve import create_first_user
from tests.api.clients import client_with_key
from tests.databases import racing
from tests.factories import make_place, make_track, tag_ids

pytestmark = pytest.mark.django_db


@pytest.fixture
def church():
    return make_place(city="Leipzig", tags="Calm")


@pytest.fixture
def air():
    return make_track(tags="Calm")


def again(item):
    return type(item).objects.get(pk=item.pk)


def statuses(*calls):
    return sorted(response.status_code for response in racing(*calls))


def refusals(*calls):
    return sum(isinstance(result, ExpectedError) for result in racing(*calls))


def test_a_place_sent_twice_is_added_once():
    api = client_with_key("--scopes", "write")
    add = partial(api.post, "/api/v1/places/", {"name": "Mill"}, content_type="application/json")
    assert statuses(add, add) == [201, 409]


def test_of_two_edits_with_one_etag_the_second_is_refused(church):
    api, url = client_with_key("--scopes", "write"), f"/api/v1/places/{church.pk}/"
    patch = partial(api.patch, url, content_type="application/json")
    seen = {"If-Match": api.get(url)["ETag"]}
    edits = (partial(patch, {"year": year}, headers=seen) for year in (1200, 1300))
    assert statuses(*edits) == [200, 412]


def test_a_bundle_a_fetch_and_the_first_user_are_made_once(church):
    api = client_with_key()
    bundle = partial(api.post, "/api/v1/bundles/", {"city": "Leipzig"}, "application/json")
    fetch = partial(ask, Fetch.Kind.NEIGHBOURHOOD, church, service="wikidata")
    racing(*[bundle, fetch, create_first_user] * 2)
    assert [model.objects.count() for model in (Bundle, Fetch, User)] == [1, 1, 1]


def test_of_two_opposite_reviews_the_second_collides(admin_user):
    place, (calm,) = make_place(), tag_ids("Calm")
    answers = (partial(cards.answer, again(place), {calm: v}, admin_user) for v in (True, False))
    racing(*answers)
    edit = Edit.objects.get()
    assert edit.changes == {f"tag {calm}": [None, verdicts_on(place)[calm]]}
    assert refusals(*[partial(revert, edit, admin_user)] * 2) == 1
    assert verdicts_on(place) == {}


def test_a_ban_sent_twice_is_one_rule(admin_user, church, air):
    racing(*[partial(approvals.ban, church, air, admin_user, None)] * 2)
    assert Rule.objects.count() == 1


@pytest.mark.parametrize(("model", "merge"), [(Musician, merge_musicians), (Place, merge_places)])
def test_opposite_merges_leave_one(admin_user, model, merge):
    one, other = (model.objects.create(name=name) for name in ("Bach", "J. S. Bach"))
    pairs = [(one, other), (other, one)]
    assert refusals(*(partial(merge, again(a), [again(b)], admin_user) for a, b in pairs)) == 1
    assert model.objects.count() == 1


def test_a_first_ranking_keeps_an_approval_given_meanwhile(admin_user, church, air):
    call_command("rank", "--all")
    Listing.objects.all().delete()
    within = recording(Listing, [church.pk], admin_user, Reason.APPROVAL)
    racing(
        partial(listings.approve, church, admin_user, within=within),
        partial(call_command, "rank", "--all"),
    )
    assert [track_id for track_id, *_ in Listing.objects.get().approved] == [air.pk]


def test_every_opinion_counts_and_a_double_tap_once(church, air):
    say = partial(feedback.record, church, air, suits=True)
    racing(*(partial(say, caller=caller) for caller in "abcc"))
    assert Feedback.objects.get().suits == 3


def test_a_vote_sent_twice_counts_once(church):
    calm = tag_ids("Calm")
    racing(*[partial(survey.record, church, survey.Tagger("ada", "here"), calm, calm)] * 2)
    assert Judgement.objects.count() == 1


def test_opposite_merges_of_two_words_make_no_circle():
    racing(partial(moderation.merge, ["glum"], "blue"), partial(moderation.merge, ["blue"], "glum"))
    assert Synonym.objects.count() == 1


def test_feedback_on_a_place_that_is_being_deleted_is_no_crash(admin_client, church, air):
    visitor = Client(raise_request_exception=False)
    admin_client.raise_request_exception = False  # It would raise the other thread's error.
    deleted, answered = racing(
        partial(admin_client.post, f"/admin/catalog/place/{church.pk}/delete/", {"post": "yes"}),
        partial(visitor.post, f"/places/{church.pk}/feedback/", {"track": air.pk, "suits": "yes"}),
    )
    assert (deleted.status_code, Place.objects.count()) == (302, 0)
    assert answered.status_code in {302, 404, 503}


def test_a_deadlock_fails_one_side_as_contention(church, air):
    def rewrite(first, second):
        try:
            with transaction.atomic():
                lock_rows(first.objects.all())
                first.objects.update(is_demo=True)
                lock_rows(second.objects.all())
        except DatabaseError as error:
            return is_contention(error)

    outcomes = set(racing(partial(rewrite, Place, Track), partial(rewrite, Track, Place)))
    assert outcomes <= ({None, True} if connection.vendor == "postgresql" else {None})
