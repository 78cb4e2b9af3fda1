"""Pins, bans and approvals are in the history, and can be reverted."""

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from apps.catalog.models import Musician
from apps.curation.models import Edit
from apps.recommendations.models import Listing, Rule
from apps.recommendations.results import recommend
from tests.curation.review.pages import act, revert
from tests.curation.review.test_merges import merge
from tests.factories import make_place, make_track
from tests.pages import OpenPage

pytestmark = pytest.mark.django_db

RULES = "/admin/recommendations/rule/"


def played(place):
    call_command("rank", "--all")
    return sorted(result.track.title for result in recommend(place).results)


def test_a_rules_whole_life_is_recorded_and_unwinds(curator):
    place, air = make_place(tags="Calm"), make_track("Air", tags="Calm")
    make_track("Hymn", tags="Calm")
    adding = OpenPage(curator, f"{RULES}add/")
    adding.save(kind="ban", place=place.pk, track=air.pk, reason="Too loud")
    rule, added = Rule.objects.get(), Rule.objects.values().get()
    OpenPage(curator, rule).save(reason="Too long")
    OpenPage(curator, RULES).save(**{"form-0-position": 3})
    act(curator, "delete_selected", [rule], post="yes")
    deletion, reordering, change, addition = Edit.objects.filter(kind="rule", author_name="curator")
    assert reordering.lines == [["Position", "1", "3"]]
    assert ["Track", "Air", ""] in deletion.lines
    assert played(place) == ["Air", "Hymn"]

    for taken_back in (deletion, reordering, change):
        assert "Reverted 1 edit" in revert(curator, taken_back).text
    assert (Rule.objects.values().get(), played(place)) == (added, ["Hymn"])
    revert(curator, addition)
    assert (Rule.objects.count(), played(place)) == (0, ["Air", "Hymn"])
    revert(curator)
    assert Rule.objects.values().get() == added


def test_a_deleted_ban_comes_back_after_a_merge_and_without_its_author(curator):
    bach, jsb = (Musician.objects.create(name=name) for name in ("Bach", "JSB"))
    author = User.objects.create(username="gone")
    rule = Rule.objects.create(kind="ban", musician=jsb, reason="Too often", author=author)
    act(curator, "delete_selected", [rule], post="yes")
    deletion = Edit.objects.get()
    merge(curator, bach, jsb), author.delete()
    revert(curator, deletion)
    assert Rule.objects.values_list("musician", "author").get() == (bach.pk, None)


def test_a_rule_whose_track_was_deleted_does_not_come_back(curator):
    rule = Rule.objects.create(kind="ban", track=(track := make_track()), reason="Too loud")
    act(curator, "delete_selected", [rule], post="yes")
    track.delete()
    assert "It names a track that was deleted" in revert(curator).text


def test_approving_and_withdrawing_are_recorded_and_reverted(curator, client_of):
    place, air = make_place(tags="Calm"), make_track("Air", tags="Calm")
    played(place)
    approval_url = f"/admin/catalog/place/{place.pk}/approval/"
    curator.post(approval_url, {"approve": air.pk})
    make_track("Hymn", tags="Calm")
    assert played(place) == ["Air"]
    curator.post(approval_url, {"withdraw": air.pk})
    assert played(place) == ["Air", "Hymn"]
    withdrawal, approval = Edit.objects.filter(kind="listing")
    assert ["Approved", "", "Air"] in approval.lines
    assert (
        "Withdrew the approval"
        in curator.get(f"/admin/catalog/place/{place.pk}/history/", follow=True).text
    )
    assert revert(client_of("reviewer"), withdrawal).status_code == 403

    revert(curator, withdrawal)
    listing = Listing.objects.get()
    assert (listing.approved_by.username, listing.needs_review) == ("curator", True)
    assert (played(place), list(listing.tracks.all())) == (["Air"], [air])
    revert(curator, approval)
    assert (played(place), Listing.objects.get().needs_review) == (["Air", "Hymn"], False)
