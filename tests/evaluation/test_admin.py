import csv
import io
import json
import zipfile
from base64 import b64decode

import pytest
from django.contrib.auth.models import Group
from django.core.management import CommandError, call_command
from django.test import Client

from apps.catalog.models import Place
from apps.evaluation import jobs
from apps.evaluation.models import Kind, Participant, Study
from apps.evaluation.reports.plots import bars
from apps.evaluation.statistics.estimates import Estimate
from apps.game.models import Player
from apps.tagging.models import Judgement
from tests.evaluation.people import Person, exported, open_study, withhold
from tests.factories import make_track, predict, run_jobs

STUDIES = "/admin/evaluation/study/"
FORM = {
    "title": "A study",
    "slug": "one",
    "kind": "tags",
    "consent": "Agree.",
    "listening_s": 0,
    "measure": "blended",
    "play_minutes": 20,
}


@pytest.fixture
def researcher(db, client, django_user_model):
    user = django_user_model.objects.create(username="ada", is_staff=True)
    user.groups.set(Group.objects.filter(name="Researcher"))
    client.force_login(user)
    return client


def press(client, study, button):
    client.post(f"{STUDIES}{study.pk}/{button}/")
    run_jobs(jobs.draw_stimuli)
    study.refresh_from_db()
    return client.get(f"{STUDIES}{study.pk}/change/").text


def test_a_researcher_takes_a_study_from_draft_to_closed(researcher):
    assert "Add a study" in researcher.get(STUDIES).text
    researcher.post(f"{STUDIES}add/", FORM)
    study = Study.objects.get()
    assert "cannot support this yet.</strong> No music is cleared" in press(
        researcher, study, "open"
    )
    assert study.is_draft

    predict(make_track(), "Calm Sad Warm")
    assert "http://testserver/study/one/" in press(researcher, study, "open")
    edit = FORM | {"title": "Renamed", "consent": "Other terms.", "kind": "likeness"}
    assert researcher.post(f"{STUDIES}{study.pk}/change/", edit).status_code == 302
    stimulus = study.stimuli.get()
    withhold("Air")
    assert "may no longer be shown: 1 of 1" in press(researcher, study, "close")
    assert (study.state, study.title, study.consent, study.kind) == (
        "closed",
        "Renamed",
        "Agree.",
        "tags",
    )
    press(researcher, study, "open")
    assert (study.state, study.stimuli.get()) == ("open", stimulus)


def test_a_study_of_places_needs_two_methods_and_keeps_to_the_places_chosen(catalogue, researcher):
    form = FORM | {"kind": "suiting", "places": [Place.objects.get(name="Club").pk]}
    assert "at least two" in researcher.post(f"{STUDIES}add/", form | {"methods": ["tag"]}).text
    researcher.post(f"{STUDIES}add/", form | {"methods": ["tag", "curated"]})
    study = Study.objects.get()
    assert "Curated, Tag" in press(researcher, study, "open")
    assert study.stimuli.get().label == "Club"
    assert researcher.post(f"{STUDIES}{study.pk}/change/", {"title": "New"}).status_code == 302
    assert (study.places.count(), Study.objects.get().methods) == (1, ["curated", "tag"])


def test_a_draft_that_changes_its_kind_forgets_what_was_drawn(researcher):
    predict(make_track(), "Calm Sad Warm")
    researcher.post(f"{STUDIES}add/", FORM)
    run_jobs(jobs.draw_stimuli)
    page = f"{STUDIES}{Study.objects.get().pk}/change/"
    assert "1 stimulus" in researcher.get(page).text
    changed = FORM | {"kind": "suiting", "methods": ["tag", "curated"]}
    assert "1 stimulus" not in researcher.post(page, changed, follow=True).text


def test_a_preview_stores_nothing_that_counts(researcher):
    predict(make_track(), "Calm Sad Warm")
    researcher.post(f"{STUDIES}add/", FORM)
    run_jobs(jobs.draw_stimuli)
    study = Study.objects.get()
    for button in ("preview", "open"):
        press(researcher, study, button)
        previewer = Person(study, client=researcher, query="?preview=1")
        assert "Nothing that you answer counts" in previewer.answer(none="1")
        assert not Judgement.objects.exists()
        assert exported(study, "participants") == exported(study, "answers") == []
    assert "Preview" not in researcher.get("/study/one/").text  # The link to share.
    assert "Preview" not in Client().get("/study/one/?preview=1").text
    researcher.post("/study/one/leave/?preview=1")
    assert not Participant.objects.exists()
    assert Study.objects.get().erased == 0


def test_a_preview_leaves_the_game_out(researcher):
    make_track()
    study = open_study("blacklist")
    press(researcher, study, "preview")
    previewer = Person(study, client=researcher, query="?preview=1")
    previewer.answer()
    assert "A few last questions" in previewer.answer()
    assert not Player.objects.exists()


@pytest.mark.parametrize("kind", Kind.values)
def test_a_study_without_answers_has_a_report_and_a_whole_codebook(researcher, kind):
    study = Study.objects.create(slug="one", kind=kind, state="open", frozen={"tags": []})
    for page in ("report", "print"):
        assert "nobody has answered yet" in researcher.get(f"{STUDIES}{study.pk}/{page}/").text
    with zipfile.ZipFile(io.BytesIO(researcher.get(f"{STUDIES}{study.pk}/data/").content)) as files:
        sheets = {n: files.read(n).decode("utf-8-sig").splitlines() for n in files.namelist()}
    codebook = list(csv.DictReader(sheets.pop("codebook.csv")))
    columns = [(name, column) for name, lines in sheets.items() for column in lines[0].split(",")]
    assert [(row["file"], row["column"]) for row in codebook] == columns
    assert all(row["meaning"] and row["row"] for row in codebook)


def test_others_can_neither_read_nor_run_a_study(db, client, django_user_model):
    study = Study.objects.create(slug="one", state="open")
    client.force_login(django_user_model.objects.create(username="ada", is_staff=True))
    replies = [client.get(f"{STUDIES}{study.pk}/{page}/") for page in ("report", "print", "data")]
    replies += [client.post(f"{STUDIES}{study.pk}/{b}/") for b in ("open", "close", "preview")]
    replies += [client.get("/admin/evaluation/offlinereport/")]
    assert {reply.status_code for reply in replies} == {403}


def test_deleting_a_participant_or_a_study_erases_their_votes(researcher):
    predict(make_track(), "Calm Sad Warm")
    study = open_study("tags")
    for _ in range(2):
        Person(study).answer(none="1")
    ada = Participant.objects.first()
    found = researcher.get("/admin/evaluation/participant/", {"q": ada.completion_code})
    assert list(found.context["cl"].result_list) == [ada]

    researcher.post(f"/admin/evaluation/participant/{ada.pk}/delete/", {"post": "yes"})
    assert Judgement.objects.count() == 1
    researcher.post(f"{STUDIES}{study.pk}/delete/", {"post": "yes"})
    assert not any(model.objects.exists() for model in (Study, Participant, Judgement))


@pytest.mark.filterwarnings("ignore:Glyph")  # As the module does, which pytest undoes.
def test_a_name_stays_text_in_a_plot():
    plot = bars({"Tag": Estimate(0.5, 0.2, 0.8)}, "Share", title="<b>$x_$ 金閣寺\x07")
    assert "&lt;b&gt;$x_$ 金閣寺<" in b64decode(plot.source.partition(",")[2]).decode()


def test_the_offline_report_compares_every_method(catalogue, researcher):
    page = "/admin/evaluation/offlinereport/"
    researcher.post(page)
    run_jobs(jobs.compare_methods)
    assert "Johann Sebastian Bach" in researcher.get(page).text

    call_command("compare_methods", "--limit", "1", "--json", stdout=(out := io.StringIO()))
    results = {result["method"]: result for result in json.loads(out.getvalue())["results"]}
    assert (results["knowledge"]["tracks_used"], results["knowledge"]["between_lists"]) == (0.25, 0)
    assert (results["tag"]["tracks_used"], results["tag"]["between_lists"]) == (0.5, 1)
    assert results["knowledge"]["gini"] > results["tag"]["gini"]
    call_command("compare_methods", "--places", "1", stdout=(out := io.StringIO()))
    assert "Concentration\nMethod" in out.getvalue()


def test_the_offline_report_of_an_empty_site_says_what_to_do(db):
    with pytest.raises(CommandError, match="import some first"):
        call_command("compare_methods")
