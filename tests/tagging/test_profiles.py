import numpy as np
import pytest
from django.core.exceptions import ValidationError

from apps.tagging import decisions
from apps.tagging.agreement import Evidence
from apps.tagging.models import Tag
from apps.tagging.profiles import load_profiles, profile_of
from tests.factories import decide, judge, make_place, make_track, predict, tag_ids

pytestmark = pytest.mark.django_db


def profile(item):
    return {entry.tag.name: entry.basis.label for entry in profile_of(item)}


def test_the_papers_vocabulary_is_installed():
    assert Tag.objects.filter(group="emotion").count() == 14
    assert Tag.objects.filter(group="physical").count() == 10
    assert Tag.objects.get(name="Sad").opposites.get().name == "Bouncy"


@pytest.mark.parametrize(
    ("chose", "taggers", "agreed"),
    [(1, 1, False), (1, 2, False), (2, 2, True), (2, 6, True), (2, 7, False), (3, 10, True)],
)
def test_two_taggers_and_thirty_percent_agree_a_tag(chose, taggers, agreed):
    track = make_track()
    for number in range(taggers):
        judge(track, "Calm" if number < chose else "")
    assert ("Calm" in profile(track)) == agreed


@pytest.mark.parametrize("source", ["predicted", "model-labelled"])
@pytest.mark.parametrize(
    ("votes", "kept", "by_taggers"),
    [
        (["Sad", "Dark"], "Calm Warm", ""),
        (["", "", "", ""], "Calm Warm", ""),
        (["Sad", "Sad"], "Calm Warm", "Sad"),
        (["Sad", "Sad", "Dark"], "Calm Warm", ""),
        (["Calm", "Calm"], "Warm", "Calm"),
        (["Calm"] * 5, "", "Calm"),
        ([""] * 5, "", ""),
        (["Sad", "Dark", "Open", "Cold", "Bright"], "Calm Warm", ""),  # They agree on nothing.
        (["Sad", "Dark", "Open", "Cold", "Bright", "Heavy", "Tender", "Warm"], "Warm", ""),
    ],
)
def test_votes_shift_a_machines_tags_by_their_weight(source, votes, kept, by_taggers):
    place = make_place()
    if source == "predicted":
        predict(place, "Calm Warm")
    else:
        decide(place, "Calm Warm", source="demo")
    for words in votes:
        judge(place, words)
    expected = dict.fromkeys(kept.split(), source) | dict.fromkeys(by_taggers.split(), "taggers")
    assert profile(place) == expected


def test_under_any_votes_curators_decide_and_a_tick_never_costs_its_own_tag():
    random, shape = np.random.default_rng(0), (3000, 4)
    offered = random.integers(12, size=(shape[0], 1)).repeat(shape[1], axis=1)
    chosen = random.binomial(offered, 0.2)
    curator, demo = random.choice([-1, 0, 1], (2, *shape), p=[0.1, 0.8, 0.1])
    predicted = random.random(shape) < 0.4
    before = Evidence(offered, chosen, curator, demo, predicted)
    assert (before.best == (curator > 0))[curator != 0].all()
    is_voted = (offered >= 2) & (curator == 0)
    assert (before.human == before.agreed)[is_voted].all()
    assert (before.by_paper == before.agreed)[is_voted].all()

    ticked = chosen + np.array([1, 0, 0, 0])
    after = Evidence(offered + 1, ticked, curator, demo, predicted)
    assert (after.best >= before.best)[:, 0].all()


def test_of_a_word_never_offered_nothing_is_known():
    track = make_track()
    predict(track, "Warm Sad")
    for _ in range(2):
        judge(track, "Calm", offered="Calm Sad")
    for _ in range(9):
        judge(track, "", offered="Sad")
    assert profile(track) == {"Calm": "taggers", "Warm": "predicted"}


def test_a_curator_outranks_the_crowd_and_one_tagger_outranks_nothing():
    place = make_place()
    predict(place, "Open Cold")
    judge(place, "Calm Sad", offered="Calm Sad Dark Open")
    judge(place, "Calm Sad", offered="Calm Sad Dark")
    decide(place, "Dark", rejected="Sad Cold")
    assert profile(place) == {"Calm": "taggers", "Dark": "curator", "Open": "predicted"}


def test_anonymous_taggers_at_one_address_count_as_one():
    track = make_track()
    judge(track, "Calm", address_hash="home")
    judge(track, "Calm", address_hash="home")
    assert profile(track) == {}
    judge(track, "Calm", address_hash="office")
    assert profile(track) == {"Calm": "taggers"}


def test_learners_get_shares_and_decisions_but_no_machine_labels():
    track = make_track()
    judge(track, "Calm", offered="Calm Sad")
    decide(track, "Dark")
    decide(track, "Warm", source="demo")
    predict(track, "Open")
    loaded = load_profiles("track", [track.pk])
    shares, weights = (array[0] for array in loaded.evidence.training_labels())
    known = {t.name: (s, w) for t, s, w in zip(loaded.tags, shares, weights, strict=True) if w}
    assert known == {"Calm": (1, 1), "Sad": (0, 1), "Dark": (1, 10)}
    assert profile(track)["Warm"] == "model-labelled"


def test_a_retired_tag_leaves_profiles_and_comes_back():
    place = make_place(tags="Calm Sad")
    Tag.objects.filter(name="Sad").update(is_retired=True)
    assert [*profile(place)] == ["Calm"]
    Tag.objects.update(is_retired=False)
    assert [*profile(place)] == ["Calm", "Sad"]


def test_a_later_decision_changes_only_its_own_tags():
    place = make_place(tags="Calm Sad")
    decisions.decide(place, {*tag_ids("Dark")}, {*tag_ids("Sad")})
    assert [*profile(place)] == ["Calm", "Dark"]


def test_a_renamed_word_is_still_the_word_that_learners_know():
    Tag.objects.filter(name="Colorful").update(name="Colourful")
    assert Tag.objects.get(name="Colourful").word == "Colorful"
    with pytest.raises(ValidationError, match="as “Colourful”"):
        Tag(name="Colorful").full_clean()
