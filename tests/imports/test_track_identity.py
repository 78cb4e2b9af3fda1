"""A track is its sound: under other tags, cut short, or after its stored audio was lost."""

import hashlib
import shutil
from pathlib import Path

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command

from apps.catalog.audio import metadata
from apps.catalog.jobs import check_tracks
from apps.catalog.licences import WORK_ONLY
from apps.catalog.models import Rights, Sound, Track
from apps.curation.attention import from_commons_unverified
from apps.curation.jobs.review import find_duplicates
from apps.curation.models import Fingerprint
from apps.imports.item_edits import AlreadyHereError, ApiClient, add_track
from apps.imports.tracks import audio
from apps.imports.tracks.importer import import_tracks, update_tracks
from apps.jobs.progress import Progress
from apps.tagging.autotag.findings import record_findings
from apps.tagging.models import StoredAnalysis, TaggerName
from tests.catalog.recordings import cut, record, retag
from tests.factories import make_track, run_jobs

pytestmark = pytest.mark.django_db


def load(path, **options):
    progress = Progress()
    import_tracks(path, progress, **options)
    return progress


def post(path):
    return add_track(metadata.probe(path, metadata.content_hash(path)), {}, ApiClient("App", "x"))


def sha256(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def stored_as_of_old(path, settings, **fields):
    """Store a file as 0.2.0 did: by all its bytes, and at the length that it states."""
    name = f"audio/{sha256(path)[:2]}/{sha256(path)}{path.suffix}"
    (settings.MEDIA_ROOT / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(path, settings.MEDIA_ROOT / name)
    files = {"audio": name, "playable_audio": name, "audio_hash": sha256(path)}
    return make_track(path.stem, **{"duration_s": 6, **files, **fields})


def stored_files(settings):
    """Return the audio, having checked that each stored cover is some track's."""
    files = [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    covers = {Path(track.cover.path) for track in Track.objects.exclude(cover="")}
    assert {path for path in files if path.suffix == ".jpg"} == covers
    return [path for path in files if path not in covers]


@pytest.fixture
def air(tmp_path):
    return record(tmp_path / "air.mp3")


@pytest.fixture
def retagged(air, tmp_path):
    return retag(air, tmp_path / "new/air.mp3", cover=True, title="Other", artist="Ann")


@pytest.fixture
def half(air, tmp_path):
    return cut(air, tmp_path / "half.mp3")


def test_a_retagged_file_is_the_same_track_with_its_rights(air, retagged, settings):
    load(air)
    Track.objects.update(rights=Rights.WITHHELD)
    progress = load(retagged, cleared=True)
    track = Track.objects.get()
    assert (track.title, track.audio_hash, track.is_cleared) == ("air", sha256(air), False)
    assert (progress.counts, len(stored_files(settings))) == ({"unchanged": 1}, 1)
    assert "Only the tags differ" in progress.notes[0]
    with pytest.raises(AlreadyHereError):
        post(retagged)


def test_two_taggings_in_one_import_are_one_track_that_either_row_withholds(
    air, retagged, tmp_path, settings
):
    (sheet := tmp_path / "list.csv").write_text("file,rights\nair.mp3,yes\nnew/air.mp3,no")
    assert load(sheet).counts == {"added": 1, "repeated": 1}
    assert (Track.objects.get().rights, len(stored_files(settings))) == (Rights.WITHHELD, 1)


def test_a_sound_that_another_way_in_adds_meanwhile_is_not_added_twice(
    air, retagged, settings, monkeypatch
):
    take_tags = audio._take_tags
    monkeypatch.setattr(audio, "_take_tags", lambda *a: (take_tags(*a), post(retagged)))
    load(air)
    assert (Track.objects.get().title, len(stored_files(settings))) == ("Other", 1)


def test_an_unchanged_folder_is_only_hashed(air, monkeypatch):
    load(air)
    monkeypatch.delattr(audio, "probe")
    assert load(air).counts == {"unchanged": 1}


def test_a_track_of_the_last_release_is_known_to_the_first_import(air, retagged, settings):
    old = stored_as_of_old(air, settings)
    assert load(retagged).counts == {"unchanged": 1}
    Track.objects.update(sound_hash="", opening_hash="")
    with pytest.raises(AlreadyHereError):
        post(retagged)
    assert (Track.objects.get(), Track.objects.get().audio_hash) == (old, old.audio_hash)


def test_twins_of_the_last_release_stay_and_gain_no_third(air, retagged, tmp_path, settings):
    first, second = (stored_as_of_old(path, settings) for path in (air, retagged))
    third = retag(air, tmp_path / "third.mp3", title="Third")
    for path, track in [(third, first), (retagged, second), (air, first)]:
        assert [change.item for change in import_tracks(path, Progress())] == [track]
    second.delete()
    assert stored_files(settings) == [Path(first.audio.path)]


@pytest.mark.parametrize("harm", ["lost", "emptied", "one bit"])
@pytest.mark.parametrize("kind", ["mp3", "aiff"])
def test_importing_again_mends_stored_audio(tmp_path, settings, kind, harm):
    load(source := record(tmp_path / f"air.{kind}"))
    stored = Path((track := Track.objects.get()).playable_audio.path)
    whole = stored.read_bytes()
    for again in (source, retag(source, tmp_path / f"again.{kind}", title="Other")):
        stored.write_bytes(b"" if harm == "emptied" else whole[:-1] + bytes([whole[-1] ^ 1]))
        if harm == "lost":
            stored.unlink()
        assert load(again, dry_run=True).counts == {"updated": 1}
        assert load(again).counts == {"updated": 1}
        call_command("check_data")
        assert load(again).counts == {"unchanged": 1}
    assert (Track.objects.get(), Track.objects.get().audio_hash) == (track, track.audio_hash)
    assert len(stored_files(settings)) == 1 + (kind == "aiff")


def test_audio_that_the_last_release_lost_is_mended_by_its_file(air, retagged, tmp_path, settings):
    Path(stored_as_of_old(air, settings).audio.path).unlink()
    check_tracks.function(progress := Progress())
    assert progress.errors == [
        "air.mp3: its stored audio is lost or damaged. Import the file again."
    ]
    assert load(tmp_path).counts == {"updated": 1, "repeated": 1}
    assert Track.objects.get().sound_hash
    call_command("check_data")


def test_a_file_that_is_cut_short_is_reported_and_is_no_music_whatever_analysis_hears(half):
    assert load(half).errors[0].startswith(f"{half}: it is cut short")
    track = Track.objects.get()
    assert track.duration_s == pytest.approx(3, abs=0.1)
    StoredAnalysis.objects.create(
        audio_hash=track.audio_hash, tagger=TaggerName.DEFAULT, sound="music"
    )
    record_findings()
    assert not Track.objects.music().exists()
    assert "cut short" in load(half).errors[0]


def test_the_api_refuses_a_file_that_is_cut_short(half):
    with pytest.raises(ValidationError, match="cut short"):
        post(half)


@pytest.mark.parametrize("is_old", [False, True])
def test_the_whole_file_completes_the_track_that_was_cut_short(half, retagged, settings, is_old):
    stored_as_of_old(half, settings) if is_old else load(half)
    Track.objects.update(rights=Rights.WITHHELD)
    before = Track.objects.get()
    StoredAnalysis.objects.create(audio_hash=before.audio_hash, tagger=TaggerName.DEFAULT)
    find_duplicates.function(Progress())

    assert load(retagged).counts == {"updated": 1}
    track = Track.objects.music().get()
    assert (track, track.audio_hash, track.rights) == (before, sha256(half), Rights.WITHHELD)
    assert track.duration_s == pytest.approx(6, abs=0.1)
    assert [sha256(path) for path in stored_files(settings)] == [sha256(retagged)]
    assert (StoredAnalysis.objects.count(), Fingerprint.objects.count()) == (0, 0)
    assert load(half).counts == {"unchanged": 1}
    assert Track.objects.music().get().audio == track.audio


@pytest.mark.parametrize("name", ["a.mp3", "z.mp3"])
def test_a_part_beside_its_whole_or_after_it_adds_nothing(air, tmp_path, name):
    cut(air, tmp_path / name)
    assert load(tmp_path).counts == {"added": 1, "repeated": 1}
    assert load(tmp_path / name).counts == {"unchanged": 1}
    assert (Track.objects.music().get().audio_hash, Track.objects.count()) == (sha256(air), 1)


def test_the_check_after_an_upgrade_finds_what_is_cut_short(half, air, tmp_path, settings):
    found = stored_as_of_old(half, settings)
    chosen = stored_as_of_old(cut(air, tmp_path / "chosen.mp3", 0.7), settings, edited=["sound"])
    job = check_tracks.enqueue()
    run_jobs(check_tracks)
    job.refresh_from_db()
    assert (job.counts, len(job.errors)) == ({"read": 2}, 1)
    assert (Track.objects.get(sound=Sound.CUT_SHORT), Track.objects.music().get()) == (
        found,
        chosen,
    )


def test_an_old_export_does_not_clear_a_flagged_recording_again():
    track = make_track(licence=WORK_ONLY, rights=Rights.BY_LICENCE)
    row = f"{track.audio_hash},Public domain,“Air”. Public domain. From Wikimedia Commons"
    update_tracks("old.csv", f"audio_hash,licence,attribution\n{row}".encode(), Progress())
    assert list(from_commons_unverified()) == list(Track.objects.not_cleared()) == [track]
