from pathlib import Path

import numpy as np
import pytest
from django.contrib.auth.models import Permission
from django.urls import reverse

from apps.jobs.models import Job
from apps.tagging.autotag import model_files
from apps.tagging.jobs import autotag, compare_with_paper
from apps.tagging.models import Decision, ModelVersion, Tag
from tests.factories import decide, run_jobs, tag_ids
from tests.tagging.autotag.library import (
    analysed_track,
    labelled_library,
    probabilities,
    recorded_track,
    run,
)

pytestmark = pytest.mark.django_db

Status = ModelVersion.Status


def url(action, *versions):
    return reverse(f"admin:tagging_modelversion_{action}", args=[v.pk for v in versions])


def statuses():
    return list(ModelVersion.objects.order_by("pk").values_list("status", flat=True))


@pytest.fixture
def first():
    labelled_library(range(40))
    run()
    return ModelVersion.objects.get()


@pytest.fixture
def second(first):
    decide(analysed_track(50), "Calm", "Sad")
    run()
    return ModelVersion.objects.in_use()


@pytest.fixture
def worse(first):
    labelled_library(range(100, 124), misleading=True)
    run()
    return ModelVersion.objects.first()


def test_a_version_is_scored_on_artists_that_it_did_not_hear(first):
    assert first.validation == "5 folds by artist"
    assert first.scores["Calm"]["roc_auc"] > 0.9
    assert (first.scores["Calm"]["positives"], first.scores["Calm"]["tracks"]) == (20, 40)


def test_a_correction_and_a_new_word_take_effect(first):
    Tag.objects.create(name="Airy")
    for number, decision in enumerate(Decision.objects.order_by("pk")[:12]):
        (decision.rejected if number % 2 else decision.accepted).extend(tag_ids("Airy"))
        decision.save()
    Decision.objects.filter(track__title="Track 21").update(accepted=tag_ids("Calm"), rejected=[])

    run()

    version = ModelVersion.objects.in_use()
    assert (version.previous, set(version.previous_scores)) == (first, {"Calm"})
    assert probabilities()["Track 30"][str(*tag_ids("Airy"))] > 0.5


def test_a_worse_model_is_held_back_until_a_curator_promotes_it(worse, admin_client):
    before = probabilities()
    assert statuses() == [Status.IN_USE, Status.HELD]
    assert worse.gain < 0
    assert run().counts == {}
    assert "scores worse" in admin_client.get(url("change", worse)).text

    admin_client.post(url("promote", worse))
    run_jobs(autotag)

    assert statuses() == [Status.REPLACED, Status.IN_USE]
    assert probabilities() != before


def test_a_rollback_holds_until_the_labels_change(first, admin_client):
    before = probabilities()
    labelled_library(range(40, 44))
    run()

    admin_client.post(url("promote", first))
    run_jobs(autotag)
    run()
    assert statuses() == [Status.IN_USE, Status.REPLACED]
    assert before.items() <= probabilities().items()

    labelled_library([44])
    run()
    assert statuses() == [Status.REPLACED, Status.REPLACED, Status.IN_USE]


def test_a_rollback_follows_a_renamed_tag(first, admin_client):
    before = probabilities()
    Tag.objects.filter(name="Calm").update(name="Still")
    run()

    admin_client.post(url("promote", first))
    run_jobs(autotag)

    assert ModelVersion.objects.in_use() == first
    assert probabilities() == before


@pytest.mark.parametrize("fault", ["missing", "damaged", "cut short", "older format"])
def test_a_model_that_cannot_be_read_is_trained_again(first, fault, monkeypatch):
    path = Path(first.file.path)
    match fault:
        case "missing":
            path.unlink()
        case "damaged":
            path.write_text("Not a model.")
        case "cut short":
            path.write_bytes(path.read_bytes()[:1000])
        case "older format":
            monkeypatch.setattr(model_files, "FORMAT", model_files.FORMAT + 1)

    assert run().counts == {"model trained": 1}


def test_old_files_are_pruned_and_cannot_be_promoted(monkeypatch, admin_client):
    monkeypatch.setattr(model_files, "KEEP", 2)
    for number in range(1, 5):
        labelled_library([number])
        run()
    oldest, newest = ModelVersion.objects.last(), ModelVersion.objects.first()

    admin_client.post(url("promote", oldest))

    files = set(Path(newest.file.path).parent.iterdir())
    assert files == {Path(version.file.path) for version in ModelVersion.objects.all()[:2]}
    assert ModelVersion.objects.in_use() == newest


def test_the_page_plots_a_version_beside_the_previous_one(first, second, admin_client):
    chart = admin_client.get(url("change", second)).context["chart"]

    assert chart["words"] == ["Calm"]
    assert [series["label"] for series in chart["series"]] == [str(second), str(first)]
    assert str(second) in admin_client.get(url("changelist")).text


@pytest.mark.once
def test_the_papers_tagger_is_compared_in_a_job_of_its_own(model_dir, admin_client):
    for seed in range(6):
        decide(recorded_track(seed, seconds=6), **{"accepted" if seed % 2 else "rejected": "Calm"})
    run("default")
    assert ModelVersion.objects.get().paper_scores is None
    before = probabilities()

    run_jobs(compare_with_paper)

    chart = admin_client.get(url("change", ModelVersion.objects.get())).context["chart"]
    assert [series["role"] for series in chart["series"]] == ["this", "paper"]
    assert probabilities() == before

    decide(recorded_track(6, seconds=6), "Calm")
    run("default")
    comparisons = Job.objects.filter(kind=compare_with_paper.name)
    assert comparisons.count() == 1
    admin_client.post(url("compare", ModelVersion.objects.first()))
    assert comparisons.count() == 2


def test_an_empty_list_says_what_to_do_and_a_button_asks_for_a_tagger(admin_client):
    assert "Add some tracks" in admin_client.get(url("changelist")).text

    admin_client.post(url("run"), {"tagger": "paper"})

    assert Job.objects.get(kind=autotag.name).arguments == {"tagger": "paper"}


def test_choosing_needs_a_post_and_the_change_permission(
    first, second, client, admin_client, django_user_model
):
    viewer = django_user_model.objects.create(username="viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_modelversion"))
    client.force_login(viewer)

    assert "Go back to this version" not in client.get(url("change", first)).text
    for address in [url("promote", first), url("compare", first), url("run")]:
        assert client.post(address).status_code == 403
        assert admin_client.get(address).status_code == 405
    assert ModelVersion.objects.in_use() == second


@pytest.mark.parametrize("made_by", ["release 0.2.0", "another scikit-learn"])
def test_forests_that_cannot_be_opened_are_grown_again_and_the_job_says_so(made_by):
    labelled_library(range(12))
    run()
    before, old = probabilities(), ModelVersion.objects.get()
    with np.load(old.file.path) as stored:
        arrays = {**stored, "model.scikit_learn": "1.0"}
    if made_by == "release 0.2.0":  # It stored the trees' nodes, here those of a single leaf.
        del arrays["model.forests"], arrays["model.scikit_learn"]
        nodes = {"roots": [[0]], "children": [[0, 0]], "features": [0], "cuts": [0], "values": [1]}
        arrays |= {f"model.{name}": values for name, values in nodes.items()}
    np.savez(old.file.path, **arrays)

    job = run()

    assert "so a new one is trained" in job.notes[0]
    assert (statuses(), probabilities()) == ([Status.REPLACED, Status.IN_USE], before)
