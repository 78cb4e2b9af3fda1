import re
from random import Random

import pytest

from apps.catalog.models import Place, Track
from apps.evaluation.kinds.place_fit.questions import next_deal
from apps.evaluation.models import Step
from apps.evaluation.reports.results import report
from apps.recommendations.models import Method, Rule
from apps.tagging.models import Prediction
from tests.evaluation.people import Person, exported, open_study, refusal, table, withhold
from tests.evaluation.simulated import take_part
from tests.factories import make_place

pytestmark = pytest.mark.usefixtures("catalogue")

BY_TAGS = ["tag", "auto_tag"]


def answer_all(study, *titles, genre="Rock"):
    person = Person(study)
    if person.step.task == "genres":
        person.answer(genres=[genre])
    while not person.has_finished:
        person.tick(*titles)
    return person


def test_a_track_that_several_methods_chose_is_shown_once_and_credited_to_each():
    study = open_study(methods=["genre", "knowledge", *BY_TAGS])
    answer_all(study, "Hymn", "Riff")

    shown = {s.stimulus.label: s.hearings.count() for s in Step.objects.filter(task="place")}
    assert shown == {"Church": 3, "Club": 2}
    counts = {name: row[:3] for name, row in table(study, "Selection probability").items()}
    assert counts == {
        "Genre": [2, 2, "1.000"],
        "Knowledge": [0, 2, "0.000"],
        "Tag": [2, 2, "1.000"],
        "Auto-tag": [2, 2, "1.000"],
    }
    assert len(exported(study, "answers")) == 8


def test_order_and_the_top_musicians_track_are_random_and_genre_keeps_to_favourites():
    study = open_study(methods=Method.values)
    ada = Person(study)
    assert "at least one genre" in ada.answer()
    ada.answer(genres=["Folk", "Rock"])
    steps, titles = (
        [Step.objects.get(task="genres")],
        dict(Track.objects.values_list("pk", "title")),
    )
    deals = [next_deal(ada.participant, steps, Random(seed)).tracks for seed in range(20)]

    def offered_by(method):
        return {titles[pk] for deal in deals for pk, methods in deal.items() if method in methods}

    assert offered_by("knowledge") == {"Air", "Fugue"}
    assert offered_by("genre") == {"Hymn", "Riff"}
    assert {"knowledge" in next(iter(deal.values())) for deal in deals} == {True, False}


def test_the_page_has_the_place_and_attributions_but_nothing_of_the_methods():
    study = open_study(methods=["knowledge", "auto_tag", "combined", "curated"])
    pages = "".join(Person(study).page.text for _ in range(2))
    assert "Old &amp; &lt;tall&gt;" in pages
    assert "“Hymn” by Choir" in pages
    assert not re.search('knowledge|auto.tag|combined|curated|"/audio/', pages, re.I)


def test_stimuli_are_frozen_when_the_study_opens():
    study = open_study(methods=BY_TAGS)
    Prediction.objects.all().delete()
    Place.objects.update(name="Renamed")
    answer_all(study, "Hymn")
    assert {(row["place"], row["track"]) for row in exported(study, "answers")} == {
        ("Church", "Hymn — Choir"),
        ("Club", "Riff — Band"),
    }


def test_lifted_rights_withdraw_the_place_from_every_method_alike():
    study = open_study(methods=["knowledge", "tag"])
    answer_all(study, "Hymn")
    withhold("Hymn", "Air")
    answer_all(study, "Fugue")

    assert {name: row[0] for name, row in table(study, "By place").items()} == {
        "Church": 1,
        "Club": 2,
    }
    counts = [row[:2] for row in table(study, "Selection probability").values()]
    assert counts == [[1, 3], [1, 3]]


def test_answers_outlive_their_places_and_tracks():
    study = open_study(methods=["genre", "tag"])
    answer_all(study, "Hymn")
    before = report(study, {})[0].table, exported(study, "answers")
    bob = Person(study)
    bob.answer(genres=["Rock"])
    Place.objects.all().delete()
    assert "Thank you" in bob.look()
    Track.objects.all().delete()
    assert (report(study, {})[0].table, exported(study, "answers")) == before


def test_a_ban_holds_for_the_genre_method_too():
    church, riff = Place.objects.get(name="Church"), Track.objects.get(title="Riff")
    Rule.objects.create(kind="ban", place=church, track=riff)
    study = open_study(methods=["genre", "tag"])
    answer_all(study, genre="Rock")
    assert list(table(study, "By place")) == ["Club"]


def test_a_clear_winner_is_reported_overall_and_for_a_place():
    study = open_study(methods=["knowledge", "tag"])
    take_part(
        study,
        12,
        lambda form: {"ticked": [h.position for h in form.hearings if "tag" in h.methods]},
    )

    sections = {section.title: section for section in report(study, {})}
    assert (
        sections["Which differences hold?"].finding == "Shown at the 5% level: Tag over Knowledge."
    )
    assert sections["The paper’s test"].table.rows == [("Tag over Knowledge", "6.93", "< 0.001")]
    assert len(sections["By place"].plots) == 2
    place = str(study.stimuli.first().pk)
    assert table(study, "The paper’s test", place=place) == {
        "Tag over Knowledge": ["4.90", "< 0.001"]
    }
    participation = report(study, {"place": place})[-1]
    assert participation.text.startswith("In the whole study")
    assert ("Steps answered", 24) in participation.table.rows


def test_a_place_that_one_method_cannot_serve_is_left_out_with_the_reason():
    make_place("Bare field")
    study = open_study(methods=BY_TAGS)
    assert [stimulus.label for stimulus in study.stimuli.all()] == ["Church", "Club"]
    assert "Bare field: Tag has no track. This place has no tags" in study.notes[1]


def test_a_catalogue_that_cannot_support_the_study_says_what_it_lacks():
    Track.objects.update(genre=None)
    assert "No cleared track has a genre" in refusal("suiting", slug="a")
    Place.objects.update(is_published=False)
    assert "no published place" in refusal("suiting", slug="b", methods=BY_TAGS)
    withhold("Air", "Fugue", "Hymn", "Riff")
    assert "clear their rights" in refusal("suiting", slug="c")
