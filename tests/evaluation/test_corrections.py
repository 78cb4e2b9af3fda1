"""Going back to a step, and answering it from a page that was left open."""

import pytest
from django.test import Client

from apps.catalog.models import Place
from apps.evaluation import lifecycle
from apps.evaluation.models import Step
from apps.jobs.progress import Progress
from apps.knowledge.sources import import_file
from apps.tagging.models import Judgement
from tests.evaluation.people import Person, exported, open_study, table, withhold
from tests.pages import OpenPage

pytestmark = pytest.mark.usefixtures("catalogue")

METHODS = ["genre", "tag"]


def ticks(person):
    return OpenPage(person.client, person.url, person.page).values.get("ticked", [])


def test_a_correction_replaces_the_answer_and_its_vote_even_after_the_end():
    ada = Person(study := open_study("tags", size_each=2))
    prompted = ticks(ada)
    ada.answer(ticked=[0])
    ada.answer(ticked=[1])
    code = ada.page.context["finished"].completion_code

    assert "Track 1 of 2" in ada.go_back(1)
    assert ticks(ada) == ["0"]
    assert code in ada.answer(ticked=[2, 3])
    assert [step.answer["ticked"] for step in Step.objects.all()] == [[2, 3], [1]]
    vote, _ = Judgement.objects.order_by("pk")
    assert (len(vote.chosen), len(vote.prompted)) == (2, len(prompted))

    ada.go_back(1)
    lifecycle.set_open(study, is_open=False)
    assert "has closed" in ada.answer(ticked=[4])
    assert Step.objects.first().answer == {"ticked": [2, 3]}


def test_skip_in_another_tab_takes_back_no_answer_and_nobody_else_sees_it():
    ada, bob = Person(study := open_study("tags")), Person(study)
    left_open, step = ada.page, ada.step
    ada.answer(ticked=[0])
    ada.page = left_open
    ada.answer(skip="")
    assert bob.client.get(f"{bob.url}step/{step.pk}/").context["form"].step == bob.step
    bob.client.post(bob.url, {"step": step.pk, "ticked": [1]})
    assert Step.objects.get(status="answered").answer == {"ticked": [0]}


def test_a_skipped_step_can_be_answered_but_never_gives_one_answer_too_many():
    ada = Person(open_study("tags", size_each=1))
    ada.answer(skip="")
    ada.answer(skip="")
    ada.go_back(1)
    assert "completion code" in ada.answer(ticked=[0])
    assert "answered another in its place" in ada.go_back(2)
    assert [step.status for step in Step.objects.all()] == ["answered", "skipped"]


def test_an_answer_stays_when_its_track_goes_but_is_no_longer_played_or_changed():
    ada = Person(open_study("tags"))
    titles, audio = ada.titles, ada.page.context["form"].audios[0].url
    ada.answer(ticked=[0])
    ada.go_back(1)
    withhold(*titles)
    assert "can no longer be changed" in ada.answer(ticked=[1])
    assert ada.client.get(audio).status_code == 404
    assert Step.objects.get(status="answered").answer == {"ticked": [0]}


def test_other_genres_draw_the_first_place_again_until_one_is_judged():
    ada = Person(open_study(methods=METHODS))
    ada.answer(genres=["Rock"])
    ada.go_back(1)
    ada.answer(genres=["Folk"])
    (drawn,) = [h.label for h in ada.step.hearings.all() if "genre" in h.methods]
    assert (drawn, ada.step.number) == ("Hymn — Choir", 2)
    ada.answer(none="1")
    assert "can no longer be changed" in ada.go_back(1)


def test_none_drops_no_tick_of_the_participants_own():
    ada = Person(open_study(methods=["tag", "auto_tag"]))
    assert "untick them first" in ada.answer(ticked=[1], none="1")
    assert (ticks(ada), ada.step.number) == (["1"], 1)

    bob = Person(open_study("tags", slug="two"))
    bob.answer(ticked=ticks(bob), none="1")  # These came ticked.
    assert Judgement.objects.get().chosen == []


def test_someone_who_skips_everything_has_answered_nothing(admin_client):
    ada = Person(study := open_study(methods=METHODS))
    ada.answer(genres=["Rock"])
    while not ada.has_finished:
        ada.answer(skip="")
    listed = admin_client.get("/admin/evaluation/participant/").context["cl"].result_list
    assert [person.answered for person in listed] == [0]
    assert table(study, "Participation")["Steps answered"] == [0]


def test_what_is_stored_does_not_depend_on_the_language():
    church = Place.objects.get(name="Church")
    church.name_de = "Kirche"
    church.save()
    study, shown = open_study(methods=METHODS), set()
    for language in ("en", "de", "ja"):
        person = Person(study, client=Client(headers={"Accept-Language": language}))
        assert f'<html lang="{language}' in person.page.text
        assert 'value="Classical"' in person.page.text
        person.answer(genres=["Classical"])
        while not person.page.context.get("finished"):
            shown.add((language, person.page.context["heading"]))
            person.answer(none="1", listened_1="0.0")
    assert shown > {("en", "Church"), ("de", "Kirche"), ("ja", "Church")}
    assert {row["genre"] for row in exported(study, "genres")} == {"Classical"}
    assert {row["place"] for row in exported(study, "answers")} == {"Church", "Club"}


def test_a_study_and_the_survey_say_where_a_place_is_in_the_readers_language(tmp_path):
    (tmp_path / "city.ttl").write_text(
        """@prefix wd: <http://www.wikidata.org/entity/> .
        @prefix wdt: <http://www.wikidata.org/prop/direct/> .
        wd:Q2079 wdt:P31 wd:Q515 ; wdt:P625 "Point(12.37 51.34)" ;
            <http://www.w3.org/2000/01/rdf-schema#label> "Leipzig"@en, "Lipsk"@pl ."""
    )
    import_file(tmp_path / "city.ttl", Progress())
    Place.objects.update(country="DE", latitude=51.34, longitude=12.37)
    study = open_study(methods=["tag", "auto_tag"])
    person = Person(study, client=Client(headers={"Accept-Language": "pl"}))
    assert "Lipsk, Niemcy" in person.page.text
    assert "Lipsk, Niemcy" in person.client.get("/tag/").text
