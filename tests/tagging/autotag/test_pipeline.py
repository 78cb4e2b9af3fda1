import csv
import io
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.catalog.models import Credit, Genre, Sound, Track
from apps.core.changes import Write, report
from apps.core.exceptions import ExpectedError
from apps.jobs.models import Job, Status
from apps.tagging.autotag import analyses, trainer
from apps.tagging.jobs import autotag, suggest_place_tags
from apps.tagging.models import Decision, ModelVersion, Prediction, StoredAnalysis, Tag
from apps.tagging.models.evidence import about
from apps.tagging.signals import labels_changed, predictions_changed
from apps.tagging.taggers.paper import PaperTagger
from tests.conftest import ROOT
from tests.factories import decide, judge, make_place, predict, run_jobs, tag_ids
from tests.tagging.autotag.library import (
    analysed_track,
    audio_of,
    labelled_library,
    probabilities,
    recorded_track,
    run,
    two_labelled_recordings,
)

pytestmark = [pytest.mark.django_db, pytest.mark.once]


@pytest.fixture
def announcements():
    heard = []

    def listen(place_ids, track_ids, **_):
        heard.append((place_ids, track_ids != []))

    predictions_changed.connect(listen)
    yield heard
    predictions_changed.disconnect(listen)


def waiting_jobs():
    return Job.objects.filter(kind=autotag.name, status=Status.QUEUED)


def test_the_default_tagger_needs_no_labels(model_dir, announcements):
    track = recorded_track(0, seconds=8)

    run("default")

    track.refresh_from_db()
    assert len(track.predictions.get().probabilities) == Tag.objects.count()
    assert -40 < track.loudness_lufs < 0
    assert ([], True) in announcements


def test_labels_carry_over_to_tracks_that_sound_alike():
    labelled_library(range(20))
    even, odd = analysed_track(100), analysed_track(101)

    run()

    assert even.predictions.get().predicted == tag_ids("Calm")
    assert odd.predictions.get().predicted == []


def test_a_second_run_writes_and_announces_nothing(announcements):
    two_labelled_recordings()
    assert run().counts == {"analysed": 2, "model trained": 1, "tagged": 2}
    announcements.clear()

    with CaptureQueriesContext(connection) as queries:
        job = run()

    writes = [q["sql"] for q in queries if q["sql"].startswith(("INSERT", "UPDATE"))]
    assert all("jobs_job" in sql for sql in writes)
    assert (job.counts, announcements) == ({}, [])


def test_a_new_track_is_tagged_without_retraining():
    two_labelled_recordings()
    run()
    recorded_track(2)

    assert run().counts == {"analysed": 1, "tagged": 1}


def test_a_track_imported_again_is_not_analysed_again():
    two_labelled_recordings()
    short = recorded_track(2, seconds=0.5)
    run()
    short.delete()
    short = recorded_track(2, seconds=0.5)

    assert run().counts == {}
    short.refresh_from_db()
    assert short.sound == Sound.SHORT


def test_a_new_extractor_replaces_the_old_analyses_and_model(monkeypatch):
    two_labelled_recordings()
    run()
    monkeypatch.setattr(PaperTagger, "extractor", "newer")

    assert run().counts == {"analysed": 2, "model trained": 1}
    assert set(StoredAnalysis.objects.values_list("extractor", flat=True)) == {"newer"}


def test_an_interrupted_run_keeps_the_chunks_that_it_finished(monkeypatch):
    two_labelled_recordings()
    recorded_track(2)
    analyse_files = analyses.analyse_files

    def interrupted(tagger, paths):
        if StoredAnalysis.objects.exists():
            raise KeyboardInterrupt
        return analyse_files(tagger, paths)

    with monkeypatch.context() as patch:
        patch.setattr(analyses, "TRACKS_PER_THREAD", 2)
        patch.setattr(analyses, "thread_count", lambda: 1)
        patch.setattr(analyses, "analyse_files", interrupted)
        with pytest.raises(KeyboardInterrupt):
            run()

    assert run().counts["analysed"] == 1


def test_an_unreadable_file_is_named_and_the_rest_go_on():
    two_labelled_recordings()
    audio_of(recorded_track(2)).write_text("Not audio.")

    for job in [run(), run()]:
        assert job.errors == ["Tune 2.mp3: it is damaged, or not an audio file."]
    assert set(probabilities()) == {"Tune 0", "Tune 1"}


def test_a_file_that_was_missing_is_analysed_once_it_is_back():
    two_labelled_recordings()
    path = audio_of(recorded_track(2))
    aside = path.rename(path.with_suffix(".aside"))
    run()
    aside.rename(path)

    assert run().counts == {"analysed": 1, "tagged": 1}


def test_the_job_fails_when_every_file_does():
    for track in two_labelled_recordings():
        audio_of(track).write_text("Not audio.")

    for _ in range(2):
        with pytest.raises(ExpectedError, match="2 unreadable"):
            run()
    job = Job.objects.first()
    assert (job.status, len(job.errors)) == (Status.FAILED, 2)


def test_silence_is_marked_and_loses_its_tags():
    two_labelled_recordings()
    silent = recorded_track(2)
    soundfile.write(audio_of(silent), np.zeros(40_000), 8000)
    predict(silent, "Calm")

    run()

    silent.refresh_from_db()
    assert silent.sound == Sound.SILENCE
    assert not silent.predictions.exists()


def test_the_papers_tagger_keeps_what_the_default_one_found():
    labelled_library(range(4))
    speech, jazz = analysed_track(8), analysed_track(9)
    found = {"tagger": "default", "extractor": "any", "loudness_lufs": -20}
    StoredAnalysis.objects.create(audio_hash=speech.audio_hash, sound="speech", **found)
    StoredAnalysis.objects.create(audio_hash=jazz.audio_hash, sound="music", genre="Jazz", **found)

    run()

    speech.refresh_from_db()
    jazz.refresh_from_db()
    assert (speech.sound, speech.predictions.count()) == (Sound.SPEECH, 0)
    assert (jazz.suggested_genre, jazz.genre) == (Genre.objects.get(name="Jazz"), None)
    assert jazz.loudness_lufs == -20

    speech.sound, speech.edited = Sound.MUSIC, ["sound"]  # A curator knows better.
    speech.save()
    run()
    speech.refresh_from_db()
    assert speech.sound == Sound.MUSIC


def test_the_voice_that_was_heard_is_suggested_and_a_curators_word_stands():
    labelled_library(range(4))
    tracks = [analysed_track(8), analysed_track(9, voice="voice")]
    found = {"tagger": "default", "extractor": "any", "sound": "music", "voice": "instrumental"}
    for track in tracks:
        StoredAnalysis.objects.create(audio_hash=track.audio_hash, **found)

    run()

    assert Track.objects.filter(suggested_voice="instrumental").count() == 2
    assert list(Track.objects.instrumental()) == tracks[:1]


def test_the_demo_is_tagged_but_teaches_nothing():
    labelled_library(range(8))
    run()
    before = probabilities()
    for track in labelled_library(range(8, 16), misleading=True, is_demo=True):
        judge(track, "Sad")
    decide(analysed_track(16), "Sad", source=Decision.Source.DEMO)

    assert run().counts == {"tagged": 9}
    assert before.items() <= probabilities().items()


def test_import_order_changes_no_prediction():
    labelled_library(range(20))
    run()
    before = probabilities()
    for model in [Credit, Track, StoredAnalysis, ModelVersion]:
        model.objects.all().delete()
    labelled_library(range(19, -1, -1))

    run()

    assert probabilities() == before


def test_training_keeps_to_its_memory_bound_with_the_best_labelled_tracks(monkeypatch):
    monkeypatch.setattr(trainer, "MAX_TRAINING_BYTES", 10 * 16)
    labelled_library(range(10))
    for number in range(10, 30):
        judge(analysed_track(number), "Sad", offered="Sad")

    run()

    assert ModelVersion.objects.get().labelled_tracks == 10
    assert [list(by_tag) for by_tag in probabilities().values()] == [[str(*tag_ids("Calm"))]] * 30


def test_the_papers_tagger_with_no_labels_says_so_and_changes_nothing():
    recorded_track(0)

    with pytest.raises(CommandError, match="import_tags"):
        call_command("autotag", tagger="paper")

    assert not any(m.objects.exists() for m in [StoredAnalysis, ModelVersion, Prediction])


def test_places_are_tagged_even_when_tracks_cannot_be():
    with pytest.raises(CommandError, match="import_tags"):
        call_command("autotag", tagger="paper")

    assert Job.objects.get(kind=suggest_place_tags.name).status == Status.SUCCEEDED


def test_the_chosen_tagger_stays_until_plain_autotag(model_dir):
    calm, _ = two_labelled_recordings()
    call_command("autotag", tagger="paper")
    judge(calm, "Sad", offered="Sad Calm")
    report(Decision, [Decision(**about(calm))], Write.UPDATE)

    run_jobs(autotag)
    assert [version.tagger for version in ModelVersion.objects.all()] == ["paper", "paper"]

    call_command("autotag")
    assert ModelVersion.objects.in_use().tagger == "default"
    assert "model trained" not in run("paper").counts


@pytest.mark.parametrize(("option", "tags"), [(["0.25"], 5), ([], 20)])
def test_a_profile_size_sets_the_threshold(option, tags):
    random = np.random.default_rng(0)
    for number in range(20):
        accepted, rejected = random.permutation(["Calm", "Sad"])
        decide(analysed_track(number), accepted, rejected)
    run()

    call_command("autotag", "--tagger", "paper", "--profile-size", *option)

    assert sum(len(row.predicted) for row in Prediction.objects.all()) == pytest.approx(tags, abs=1)
    assert run(None).counts == {}
    run()
    assert ModelVersion.objects.get().threshold == 0.4


def test_the_default_taggers_threshold_cannot_follow_the_library():
    with pytest.raises(CommandError, match="--tagger paper"):
        call_command("autotag", "--profile-size")


def test_many_changes_share_one_later_run_that_asks_for_no_other():
    track, *_ = labelled_library(range(4))
    run()
    report(Decision, [Decision(**about(track))], Write.UPDATE)
    labels_changed.send(None, place_ids=None, track_ids=None)
    report(Track)
    job = waiting_jobs().get()
    assert job.due_at > job.created_at

    decide(analysed_track(5), "Sad", "Calm")
    run_jobs(autotag)

    assert Job.objects.filter(kind=autotag.name).count() == 2


def test_a_places_labels_do_not_concern_the_tracks():
    report(Decision, [Decision(**about(make_place()))], Write.UPDATE)

    assert not waiting_jobs().exists()


def test_the_export_has_a_row_for_each_track_and_tag():
    labelled_library(range(2))
    decide(analysed_track(2, file_name="=1+1.mp3"), rejected="Sad")
    run()
    output = io.StringIO()

    call_command("export_predictions", stdout=output)

    header, *rows = csv.reader(io.StringIO(output.getvalue()))
    assert header == ["track", "tag", "probability"]
    files = ["'=1+1.mp3", "Track 0.mp3", "Track 1.mp3"]
    assert [row[:2] for row in rows] == [[file, tag] for file in files for tag in ["Calm", "Sad"]]
    assert float(rows[2][2]) > 0.5 > float(rows[4][2])


def test_the_web_process_loads_no_learning_library():
    script = (
        "import sys, django; django.setup(); import apps.tagging.admin;"
        "print(*{'sklearn', 'scipy', 'onnxruntime', 'joblib'} & {*sys.modules})"
    )

    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b""
