import re

import pytest

from apps.curation.merges.tags import merge_tags
from apps.evaluation.kinds.tags.questions import prompts_of
from apps.tagging.models import Judgement, Prediction, Tag
from apps.tagging.profiles import load_profiles, profile_of
from apps.tagging.signals import labels_changed
from tests.evaluation.people import Person, exported, open_study, refusal, table
from tests.factories import judge, make_track, predict, tag_ids

PREDICTED = ["Calm", "Sad", "Warm"]


@pytest.fixture
def track(db):
    track = make_track("=Air")
    predict(track, " ".join(PREDICTED))
    return track


def numbers(study, *names):
    return [n for n, tag in enumerate(study.frozen["tags"]) if tag["name"] in names]


def words(track):
    return [entry.tag.name for entry in profile_of(track)]


def test_three_predicted_and_three_random_tags_come_ticked_and_look_the_same(track):
    study = open_study("tags")
    ada = Person(study)
    prompts = prompts_of(ada.step)
    assert sorted(prompts["predicted"]) == numbers(study, *PREDICTED)

    boxes = re.findall(
        r'<input type="checkbox" name="ticked" value="(\d+)"( checked)?>', ada.look()
    )
    assert [int(number) for number, _ in boxes] == list(range(24))
    ticked = [int(number) for number, checked in boxes if checked]
    assert (len(ticked), ticked) == (6, sorted(prompts["predicted"] + prompts["random"]))
    assert "some by a recommender system, and some at random" in ada.page.text


def test_acceptance_is_reported_for_each_kind_and_the_answer_becomes_a_judgement(track):
    study = open_study("tags")
    ada = Person(study)
    predicted, random = prompts_of(ada.step).values()
    added = next(n for n in range(24) if n not in predicted + random)
    ada.answer(ticked=[*predicted[:2], random[0], added])

    acceptance = {kind: row[:3] for kind, row in table(study, "Acceptance").items()}
    assert acceptance == {"Predicted": [2, 3, "0.667"], "Random": [1, 3, "0.333"]}
    assert table(study, "The paper’s test") == {"Predicted over Random": ["", "Too little data"]}
    assert table(study, "How active participants were")["Of them, added by participants"] == [1]
    judgement = Judgement.objects.get(source="study")
    assert list(map(len, (judgement.offered, judgement.chosen, judgement.prompted))) == [24, 4, 6]
    evidence = load_profiles("track", [track.pk]).evidence
    assert evidence.chosen.sum() == 1
    assert {row["track"] for row in exported(study, "answers")} == {"'=Air"}


def test_a_tag_left_ticked_is_no_vote_in_profiles_or_in_training(track):
    for _ in range(5):
        judge(track, "Calm Heavy Bright", prompted=tag_ids("Calm Heavy Sad"))
    assert words(track) == ["Bright", "Calm"]  # Added by people, and still only predicted.

    tags = [Tag.objects.get(name=name) for name in ("Calm", "Heavy", "Sad", "Bright")]
    shares, weights = load_profiles("track", [track.pk], tags).evidence.training_labels()
    assert (shares.tolist(), weights.tolist()) == ([[0, 0, 0, 1]], [[0, 0, 5, 5]])


def test_a_few_who_untick_a_tag_do_not_outvote_the_many_who_leave_it(track):
    for chosen in ["Calm"] * 8 + [""] * 2:
        judge(track, chosen, offered="Calm", prompted=tag_ids("Calm"))
    assert "Calm" in words(track)


@pytest.mark.parametrize(("is_supervised", "votes"), [(False, 1), (True, 2)])
def test_one_address_is_one_tagger_unless_the_study_is_supervised(track, is_supervised, votes):
    study = open_study("tags", is_supervised=is_supervised)
    for _ in range(2):
        Person(study).answer(none="1")
    assert load_profiles("track", [track.pk]).evidence.offered.max() == votes


def test_withdrawing_takes_the_votes_back_and_announces_it(track):
    study = open_study("tags")
    ada, bob = Person(study), Person(study, "10.0.0.2")
    prompted = {number for person in (ada, bob) for number in person.page.context["form"].prompted}
    added = min(set(range(24)) - prompted)
    for person in (ada, bob):
        person.answer(ticked=[added])
    assert words(track) == sorted([study.frozen["tags"][added]["name"], *PREDICTED])

    announced = []

    def listen(track_ids, **details):
        announced.append(track_ids)

    labels_changed.connect(listen)
    ada.withdraw()
    assert (words(track), announced) == (PREDICTED, [[track.pk]])


def test_tags_that_are_merged_or_deleted_meanwhile_harm_no_answer(track, admin_user):
    study = open_study("tags")
    ada, bob = Person(study), Person(study, "10.0.0.2")
    ada.answer(ticked=numbers(study, "Calm"))
    merge_tags(Tag.objects.get(name="Serene"), [Tag.objects.get(name="Calm")], admin_user)
    Tag.objects.filter(name="Sad").delete()
    bob.answer(ticked=numbers(study, "Calm", "Sad"))

    for judgement in Judgement.objects.all():
        assert judgement.chosen == tag_ids("Serene")
        assert set(judgement.chosen) <= set(judgement.prompted)
    assert table(study, "By tag")["Calm"][:2] == [2, "1.000"]


def test_tracks_that_the_tagger_did_not_learn_from_come_first(track):
    for number in range(5):
        predict(make_track(f"Learnt {number}", tags="Calm"), "Calm Sad Warm")
    study = open_study("tags", size=2)
    assert "=Air" in [stimulus.label for stimulus in study.stimuli.all()]
    assert "learnt from 1 of these" in study.notes[0]


def test_without_predictions_it_says_what_to_do(track):
    Prediction.objects.all().delete()
    assert "run the auto-tagger" in refusal("tags")
