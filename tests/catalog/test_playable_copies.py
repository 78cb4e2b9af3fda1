"""Older iPhones play neither Ogg nor WebM."""

from pathlib import Path

import pytest
from django.core.management import call_command

from apps.catalog.audio import files
from apps.catalog.audio.metadata import content_hash, probe
from apps.catalog.jobs import check_tracks, copy_audio
from apps.catalog.models import Track
from apps.jobs.progress import Progress
from tests.catalog.recordings import record
from tests.factories import run_jobs, write_tune
from tests.imports.test_track_identity import stored_as_of_old

pytestmark = pytest.mark.django_db


def copy_of(path):
    track = files.new_track(probe(path, content_hash(path)))
    assert Path(track.audio.path).read_bytes() == path.read_bytes()
    return probe(Path(track.playable_audio.path), "")


@pytest.mark.parametrize(
    ("kind", "suffix"), [("ogg", ".mp3"), ("opus", ".mp3"), ("webm", ".mp3"), ("aiff", ".flac")]
)
def test_a_new_track_gets_a_copy_that_is_lossless_only_if_it_was(tmp_path, kind, suffix):
    copy = copy_of((write_tune if kind == "ogg" else record)(tmp_path / f"a.{kind}", seconds=2))
    assert (copy.suffix, copy.plays_in_browsers) == (suffix, True)
    assert copy.signal.duration_s == pytest.approx(2, abs=0.1)


def test_stored_ogg_gets_its_copy_after_an_upgrade(client, tmp_path, settings):
    kept, lost = (
        stored_as_of_old(
            write_tune(tmp_path / f"{seed}.ogg", seed, seconds=1), settings, licence="CC0"
        )
        for seed in range(2)
    )
    Path(lost.audio.path).unlink()
    assert client.get(kept.audio_path)["Content-Type"] == "audio/ogg"
    check_tracks.function(Progress())
    run_jobs(copy_audio)
    assert client.get(kept.audio_path)["Content-Type"] == "audio/mpeg"

    copy_audio.function(again := Progress())
    assert (again.counts, len(again.errors)) == ({}, 1)
    lost.delete()
    call_command("check_data")


def test_a_track_that_is_deleted_meanwhile_leaves_no_copy(tmp_path, settings, monkeypatch):
    track = stored_as_of_old(write_tune(tmp_path / "a.ogg", seconds=1), settings)
    put = files.media.put
    monkeypatch.setattr(files.media, "put", lambda *a: (Track.objects.all().delete(), put(*a)))
    files.add_playable_copy(track)
    assert list(settings.MEDIA_ROOT.rglob("audio/*/*")) == []
