"""What every kind of study does for its participants."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.http import QueryDict
from django.test import Client
from django.utils import timezone

from apps.catalog.models import Track
from apps.evaluation import enrolment, lifecycle, listening_time, steps
from apps.evaluation.models import Hearing, Participant, Step, Study
from apps.tagging.models import Judgement
from tests.evaluation.people import Person, consent_form, exported, open_study, table, withhold
from tests.factories import make_track, predict


@pytest.fixture
def tracks(db):
    for title in "ABCD":
        track = make_track(title)
        track.playable_audio.save(f"{title}.mp3", ContentFile(b"sound"))
        predict(track, "Calm Sad Warm")


@pytest.fixture
def study(tracks):
    return open_study("tags", size_each=2)


def at_once(work, items):
    def in_thread(item):
        with closing(connection):
            return work(item)

    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(in_thread, items))


def test_nothing_is_stored_before_consent_and_a_double_consent_enrols_one(study, client):
    form = consent_form(client, study)
    assert "Tick the box" in client.post("/study/one/", {"key": form["key"]}).text
    assert not Participant.objects.exists()
    for _ in range(2):  # The second was sent before the first one's cookie came.
        assert Client().post("/study/one/", form).status_code == 302
    assert form["key"] not in str(Participant.objects.values().get())


def test_one_address_can_enrol_only_so_fast(study, client, monkeypatch):
    monkeypatch.setattr(enrolment, "MAX_ENROLMENTS_PER_HOUR", 1)
    Person(study, "127.0.0.1")
    assert client.post("/study/one/", consent_form(client, study)).status_code == 429
    assert Person(study, "10.0.0.2").participant


def test_a_double_submit_counts_once_and_does_not_answer_the_next_step(study):
    ada = Person(study)
    sent = QueryDict(f"step={ada.step.pk}&ticked=1")
    at_once(lambda data: steps.submit(ada.participant, data), [sent] * 4)
    ada.answer(ticked=[1])
    assert list(Step.objects.values_list("status", "answer")) == [
        ("answered", {"ticked": [1]}),
        ("open", {}),
    ]
    assert Judgement.objects.count() == 1


def test_a_page_left_open_does_not_answer_for_the_browsers_next_participant(study):
    ada = Person(study)
    ada.withdraw()
    bob = Person(study, client=ada.client)
    ada.answer(ticked=[1])
    assert (bob.step.number, Judgement.objects.count()) == (1, 0)


def test_people_who_come_together_are_spread_evenly(study):
    people = [enrolment.enrol(study, str(n), "", is_preview=False) for n in range(8)]
    forms = at_once(steps.current_form, people + people[:2])
    assert forms[0].step == forms[8].step
    assert list(Counter(Step.objects.values_list("stimulus", flat=True)).values()) == [2] * 4


def test_a_stimulus_that_was_abandoned_is_dealt_again(study):
    abandoned, *_ = [Person(study).step for _ in range(4)]
    Step.objects.filter(pk=abandoned.pk).update(dealt_at=timezone.now() - timedelta(hours=1))
    assert Person(study).step.stimulus == abandoned.stimulus


def test_a_private_link_resumes_elsewhere_and_the_code_stays_the_same(study, client):
    ada = Person(study)
    ada.answer(none="1")
    link = ada.page.context["visit"].private_link
    assert client.get(link[:-1]).status_code == 404
    assert "participant" not in client.get(link).cookies
    assert "Track 2 of 2" in client.post(link, follow=True).text

    ada.answer(none="1")
    code = Participant.objects.get().completion_code
    assert code
    assert code in ada.page.text
    lifecycle.set_open(study, is_open=False)
    assert code in client.get(ada.url).text


def test_a_skipped_step_is_replaced_and_counts_for_nothing(study):
    ada = Person(study)
    assert "Track 1 of 2" in ada.answer(skip="")
    assert exported(study, "answers") == []


@pytest.mark.parametrize(
    "data", [{}, {"ticked": ["99"]}, {"ticked": ["²"]}, {"none": "1", "listened_1": "nan"}]
)
def test_a_bad_answer_is_refused_on_the_same_step(study, data):
    ada = Person(study)
    assert 'class="card error"' in ada.answer(**data)
    assert ada.step.number == 1


def test_a_draft_is_hidden_and_a_closed_study_takes_no_answers_but_still_erases(study, client):
    Study.objects.create(slug="draft")
    assert client.get("/study/draft/").status_code == 404
    ada = Person(study)
    ada.answer(ticked=[0])
    lifecycle.set_open(study, is_open=False)
    assert "has closed" in ada.answer(ticked=[0])
    assert "has closed" in client.get(ada.url).text
    assert Step.objects.filter(status="answered").count() == 1

    ada.withdraw()
    assert not any(model.objects.exists() for model in (Participant, Step, Hearing, Judgement))
    assert table(Study.objects.get(slug="one"), "Participation")["Withdrew or were erased"] == [1]


def test_audio_goes_only_to_its_participant_and_only_while_it_is_cleared(study, client):
    ada, bob = Person(study), Person(study)
    url = ada.page.context["form"].audios[0].url
    assert [c.get(url).status_code for c in (ada.client, bob.client, client)] == [200, 404, 404]
    withhold(*ada.titles)
    assert ada.client.get(url).status_code == 404
    assert "no longer available" in ada.answer(ticked=[0])
    assert not Judgement.objects.exists()


def test_with_every_track_gone_nobody_enrols_and_those_inside_get_their_code(study, client):
    ada = Person(study)
    Track.objects.all().delete()
    assert "nothing that it may play" in client.get(ada.url).text
    assert "completion code" in ada.look()


def test_required_listening_is_checked_against_the_servers_own_clock(tracks):
    ada = Person(open_study("tags", listening_s=10))
    assert "listen a little longer" in ada.answer(ticked=[0], listened_1=30)  # Never fetched.
    ada.client.get(ada.page.context["form"].audios[0].url)
    assert "listen a little longer" in ada.answer(ticked=[0], listened_1=30)  # Only just.
    Hearing.objects.update(fetched_at=timezone.now() - timedelta(minutes=5))
    assert "listen a little longer" in ada.answer(ticked=[0], listened_1=4)
    assert "Track 2" in ada.answer(ticked=[0], listened_1=200)
    assert [row["listened_s"] for row in exported(ada.participant.study, "listening")] == ["30.0"]


def test_two_tracks_cannot_both_fill_the_same_time():
    now = timezone.now()
    hearings = [Hearing(duration_s=30, fetched_at=now - timedelta(seconds=20)) for _ in range(2)]
    listening_time.believe(hearings, [20, 20], now)
    assert [hearing.listened_s for hearing in hearings] == [10, 10]
    assert listening_time.required_s(60, duration_s=4) < 4
