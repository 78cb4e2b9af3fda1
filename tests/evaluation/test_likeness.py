from collections import Counter
from random import Random

import pytest
from django.contrib.auth.models import Group

from apps.catalog.models import Track
from apps.evaluation.kinds.likeness.stimuli import split_songs
from apps.evaluation.reports.results import report
from apps.search.models import CategoryWeights
from apps.search.scoring.weights import PAPER_WEIGHTS
from apps.search.scoring.words import weighted_mean
from tests.evaluation.people import Person, exported, open_study, refusal, table, withhold
from tests.evaluation.simulated import take_part
from tests.factories import make_track
from tests.game.factories import make_player, record_round
from tests.pages import OpenPage
from tests.search.evidence import analyse, describe

pytestmark = pytest.mark.django_db

PLANTED = {"genre": 80, "instrument": 20, "artist": 0, "title": 0, "miscellaneous": 0}


@pytest.fixture
def songs():
    random = Random(0)
    for number in range(14):
        describe(
            make_track(f"Song {number}", f"Musician {number // 2}"),
            genre=", ".join(random.choices(["pop", "folk"], k=random.randint(1, 4))),
            instrument=", ".join(random.choices(["harp", "drum"], k=random.randint(1, 4))),
            miscellaneous=random.choice(["slow", "fast"]),
        )


@pytest.fixture
def study(songs):
    return open_study("likeness", measure="paper", size=16, seed=1)


def rate_by(weights, study, people):
    def answer(form):
        rating = weighted_mean(form.step.content.get("categories", {}), weights) or 0
        ratings = dict.fromkeys(["genre", "instrument", "overall"], int(round(rating, -1)))
        return ratings | {"verdict": "satisfied", "none": "1"}

    take_part(study, people, answer)


def test_a_rating_can_be_corrected_until_the_computers_figures_are_shown(songs):
    ada = Person(open_study("likeness", measure="paper", size=16, size_each=2, seed=1))
    ada.answer(genre=10, instrument=10, overall=10)
    ada.go_back(1)
    assert OpenPage(ada.client, ada.url, ada.page).values["overall"] == ["10"]
    left_open = ada.page
    ada.answer(genre=10, instrument=10, overall=90)
    assert "<td>90%</td>" in ada.answer(genre=0, instrument=0, overall=0)
    ada.page = left_open
    assert "once you have seen" in ada.answer(genre=50, instrument=50, overall=50)
    assert ada.participant.steps.first().answer["overall"] == 90


def test_pairs_are_drawn_from_the_papers_four_sets(study):
    pairs = exported(study, "pairs")
    assert set(Counter(pair["set"] for pair in pairs).values()) == {4}
    assert len({frozenset([p["first_track_id"], p["second_track_id"]]) for p in pairs}) == 16
    ranges = {"high": (70, 100), "middle": (30, 70), "low": (0, 30), "same artist": (0, 100)}
    for pair in pairs:
        least, most = ranges[pair["set"]]
        assert least <= float(pair["total"]) <= most
        musicians = {song.split(" — ")[1] for song in pair["pair"].split(" / ")}
        assert (len(musicians) == 1) == (pair["set"] == "same artist")


def test_one_pair_of_each_set_is_rated_before_any_figure_is_shown(study):
    ada, sets = Person(study), set()
    assert "all three ratings" in ada.answer(genre=10)
    assert "valid choice" in ada.answer(genre=15, instrument=20, overall=30)
    for _ in range(4):
        assert "%" not in ada.page.text
        sets.add(ada.step.stimulus.group)
        ada.answer(genre=10, instrument=20, overall=30)
    assert len(sets) == 4
    for verdict in ["satisfied", "satisfied", "still satisfied", "dissatisfied"]:
        assert "<td>30%</td>" in ada.page.text
        ada.answer(verdict=verdict, comment="=1+1")
    assert len(ada.titles) == 11
    assert "Thank you" in ada.answer(ticked=[2, 11])

    Track.objects.all().delete()
    sections = {section.title: section for section in report(study, {})}
    assert [row[1] for row in sections["Satisfaction"].table.rows] == [2, 1, 1]
    assert [row[1] for row in sections["Top tens"].table.rows] == [1, *[0] * 8, 1]
    assert "Too little data" in sections["Fitted weights"].finding
    assert {row["comment"] for row in exported(study, "verdicts")} == {"'=1+1"}
    assert [row["rank"] for row in exported(study, "top_tens") if row["wrong"] == "1"] == [
        "1",
        "10",
    ]


def test_a_pair_that_loses_a_track_is_not_played_again_for_its_verdict(songs):
    ada = Person(open_study("likeness", size=4, size_each=1))
    withdrawn = ada.titles[0]
    ada.answer(genre=0, instrument=0, overall=0)
    withhold(withdrawn)
    assert f"“{withdrawn}”" not in ada.look()
    assert len(exported(ada.participant.study, "answers")) == 3


def test_people_who_agree_with_the_system_give_small_differences(study):
    rate_by(PAPER_WEIGHTS, study, 12)
    sections = {section.title: section for section in report(study, {})}
    _, pairs, difference, _, r, p = sections["The system against people"].table.rows[0]
    assert (pairs, p) == (16, "< 0.001")
    assert float(difference.split()[0]) < 5
    assert float(r.split()[0]) > 0.98
    assert {row[2] for row in sections["Each pair"].table.rows} == {3}
    assert sections["The paper’s table 1"].table.rows[5] == ("Share", "100%", "0%", "0%")
    assert "the system’s order" in sections["Person by person"].finding
    errors = [float(row[2].split()[0]) for row in sections["Does more data help?"].table.rows]
    assert errors[0] > errors[2] > errors[4]


def test_a_curator_may_adopt_the_fitted_weights_and_a_researcher_may_not(
    study, client, django_user_model
):
    rate_by(PLANTED, study, 4)
    user, address = (
        django_user_model.objects.create(username="ada", is_staff=True),
        f"/admin/evaluation/study/{study.pk}",
    )
    client.force_login(user)
    user.groups.set(Group.objects.filter(name="Researcher"))
    page = client.get(f"{address}/report/")
    assert "The fitted weights do better" in page.text
    assert "Adopt" not in page.text
    (fitted,) = [section.weights for section in page.context["sections"] if section.weights]
    assert fitted["genre"] / fitted["instrument"] == pytest.approx(4, rel=0.25)
    assert client.post(f"{address}/adopt/", fitted).status_code == 403

    user.groups.set(Group.objects.filter(name="Curator"))
    client.post(f"{address}/adopt/", dict.fromkeys(fitted, 0))
    assert CategoryWeights.current().by_category == PAPER_WEIGHTS
    client.post(f"{address}/adopt/", fitted)
    assert CategoryWeights.current().by_category == fitted


def test_the_duplicate_check_compares_two_sets_of_players():
    track = make_track()
    record_round(track, {make_player(): "pop, rock", make_player(): "pop, rock"})
    assert split_songs(PAPER_WEIGHTS, Random(0)) == []
    record_round(track, {make_player(): "pop, jazz", make_player(): "pop"})
    assert split_songs(PAPER_WEIGHTS, Random(0)) == [
        {"label": "Air", "players": 4, "similarity": 37.5}
    ]


def test_without_words_only_the_blended_measure_can_run_and_says_what_it_lacks():
    analyse(make_track("One"), 1, 0)
    analyse(make_track("Two"), 1, 0.1)
    assert "Have people play the game" in refusal("likeness", measure="paper", slug="words")
    study = open_study("likeness")
    assert "“Set 1: same artist” has 0 of its 8 pairs." in study.notes
    assert "No figure" in Person(study).answer(genre=0, instrument=0, overall=0)
    assert table(study, "The system against people")["Genre"][:2] == [0, "Too little data"]
