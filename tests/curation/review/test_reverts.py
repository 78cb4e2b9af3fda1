"""Who may take an edit back, and that merges and other people's edits leave that possible."""

import pytest

from apps.catalog.models import Musician
from apps.curation.merges import tags as tag_merging
from apps.curation.models import Edit
from apps.tagging.models import Decision, Tag
from tests.curation.review.pages import act, edit, revert, words
from tests.curation.review.test_merges import merge, tags
from tests.curation.review.test_queue import post, predicted, undo
from tests.factories import decide, make_place, make_track, tag_ids

pytestmark = pytest.mark.django_db


def test_a_reviewer_reverts_their_own_answers_and_nobody_elses(curator, client_of):
    reviewer, place = client_of("reviewer"), make_place()
    edit(curator, place, tags=tag_ids("Calm"))
    post(curator, answered := predicted(make_track("A"), "Sad"), no="Sad")
    for theirs in Edit.objects.all():
        assert revert(reviewer, theirs).status_code == 403
        assert "not your own answer" in act(reviewer, "revert_selected", [theirs]).text
    assert (words(place), words(answered)) == ("Calm", "")

    post(reviewer, own := predicted(make_track("B"), "Dark"), no="Dark")
    revert(reviewer)
    assert words(own) == "Dark"


@pytest.mark.parametrize("by_0_2_0", [False, True])
def test_edits_of_a_tag_are_reverted_after_it_was_merged(curator, monkeypatch, by_0_2_0):
    if by_0_2_0:
        monkeypatch.setattr(tag_merging, "_rewrite_history", lambda *ids: None)
    ticked, unticked = make_place("A"), make_place("B", "Calm Serene")
    edit(curator, ticked, tags=tag_ids("Serene Sad"), city="Bonn")
    edit(curator, unticked, tags=tag_ids("Serene"))
    edits = list(Edit.objects.all())
    merge(curator, *tags("Calm Serene"))
    merge(curator, *tags("Tender Calm"))
    assert "Reverted 2 edits" in act(curator, "revert_selected", edits).text
    ticked.refresh_from_db()
    assert (words(ticked), ticked.city, words(unticked)) == ("", "", "Tender")


def test_reverting_one_word_of_a_merged_tag_keeps_the_yes_to_the_other(curator):
    decide(place := make_place(), "Calm", rejected="Serene")
    edit(curator, place, tags=tag_ids("Calm Serene Sad"))
    ticking = Edit.objects.get()
    merge(curator, *tags("Calm Serene"))
    revert(curator, ticking)
    assert words(place) == "Calm"


def test_two_answers_about_merged_words_unwind_in_order(curator):
    track = predicted(make_track(), "Calm Serene")
    post(curator, track, no="Calm")
    post(curator, track, yes="Serene")
    second, first = Edit.objects.all()
    merge(curator, *tags("Calm Serene"))
    assert "Revert the later edit first" in revert(curator, first).text
    revert(curator, second)
    assert Decision.objects.get().rejected == tag_ids("Calm")
    revert(curator, first)
    assert not Decision.objects.exists()


def test_credits_are_reverted_after_their_musicians_were_merged(curator):
    track = make_track(composer="JSB")
    jsb = Musician.objects.get()
    bach, handel, haendel = (Musician.objects.create(name=n) for n in ("Bach", "Handel", "Hendel"))
    edit(curator, track, **{"credits-0-musician": haendel.pk})
    crediting = Edit.objects.get()
    merge(curator, bach, jsb), merge(curator, handel, haendel)
    revert(curator, crediting)
    assert track.musician_names == ["Bach"]


def test_opposites_are_reverted_after_one_was_merged(curator):
    dark = Tag.objects.get(name="Dark")
    dark.opposites.set(tag_ids("Serene"))
    edit(curator, dark, opposites=tag_ids("Bouncy"))
    opposing = Edit.objects.get()
    merge(curator, *tags("Calm Serene"))
    revert(curator, opposing)
    assert [tag.name for tag in dark.opposites.all()] == ["Calm"]


def test_a_refusal_blames_only_what_happened(curator):
    bach, other = Musician.objects.create(name="Bach"), Musician.objects.create(name="JSB")
    edit(curator, bach, name="J. S. Bach")
    edit(curator, bach, description="Cantor")
    describing, renaming = Edit.objects.all()
    edit(curator, other, description="Organist")
    merge(curator, bach, other)
    Musician.objects.update(name="Unrecorded")
    for taken_back, cause in [(describing, "A merge has changed"), (renaming, "left (Name)")]:
        page = revert(curator, taken_back).text
        assert cause in page
        assert "later edit" not in page


def test_an_answer_that_cannot_be_taken_back_does_not_block_those_before_it(curator, client_of):
    reviewer = client_of("reviewer")
    first, second = predicted(make_place("A"), "Calm"), predicted(make_place("B"), "Sad")
    post(reviewer, first, no="Calm"), post(reviewer, second, no="Sad")
    edit(curator, second, tags=tag_ids("Sad"))
    assert "curator has changed it again since" in undo(reviewer, second).text
    undo(reviewer, first)
    assert (words(first), words(second)) == ("Calm", "Sad")
