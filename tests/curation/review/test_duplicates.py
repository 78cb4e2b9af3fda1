import numpy as np
import pytest
import soundfile
import soxr

from apps.catalog.models import Track
from apps.core.changes import report
from apps.curation.duplicates import fingerprints
from apps.curation.jobs.review import find_duplicates, order_queue
from apps.curation.retention import untouched
from apps.imports.tracks.importer import import_tracks
from apps.jobs.progress import Progress
from tests.curation.review.pages import act
from tests.factories import make_track, predict, run_jobs, write_tune


def flagged(client, value="likely"):
    report(Track)
    run_jobs(find_duplicates)
    page = client.get("/admin/catalog/track/", {"duplicates": value})
    assert page.text.count("Duplicate?") == page.context["cl"].result_count
    return [track.file_name for track in page.context["cl"].result_list]


@pytest.mark.django_db
@pytest.mark.parametrize("seconds", [8, 45])
def test_one_recording_is_found_in_other_encodings(curator, tmp_path, seconds):
    folder = tmp_path / "music"
    samples, rate = soundfile.read(write_tune(folder / "a.wav", 1, seconds))
    soundfile.write(folder / "b.mp3", samples / 2, rate)
    delayed = np.pad(soxr.resample(samples, rate, 16_000), (400, 0))
    soundfile.write(folder / "c.flac", np.stack([delayed] * 2, axis=1), 16_000)
    write_tune(folder / "other.wav", 2, seconds)
    for name in ("silence.wav", "silence.flac"):
        soundfile.write(folder / name, np.zeros(seconds * rate), rate)
    import_tracks(folder, Progress())
    assert flagged(curator) == ["a.wav", "b.mp3", "c.flac"]

    Track.objects.exclude(file_name="b.mp3").delete()
    assert flagged(curator) == []


def add(name, title="Air", composer="Bach", duration_s=200):
    fields = {"audio_hash": name, "file_name": name, "duration_s": duration_s}
    return make_track(title, composer=composer, **fields)


@pytest.mark.django_db
def test_the_same_title_musicians_and_length_are_flagged_together(curator):
    first, _ = add("first"), add("jig 1", "Jig")
    add("second", "AIR!", duration_s=201), add("jig 2", "Jig")
    add("longer", duration_s=260), add("cover", composer="Handel")
    add("unknown 1", composer=""), add("unknown 2", composer="")
    assert flagged(curator) == ["first", "second", "jig 1", "jig 2"]
    assert flagged(curator, first.pk) == ["first", "second"]
    assert flagged(curator, "9" * 30) == []
    assert "compare the tracks" in curator.get(f"/admin/catalog/track/{first.pk}/change/").text


@pytest.mark.django_db
def test_a_dismissed_group_returns_only_with_a_new_member(curator):
    first, _ = add("first"), add("second")
    flagged(curator)
    act(curator, "dismiss_duplicates", [first], "?duplicates=likely")
    assert flagged(curator) == []
    add("third")
    assert flagged(curator) == ["first", "second", "third"]


@pytest.mark.django_db
def test_being_fingerprinted_and_queued_does_not_keep_a_demo_track():
    predict(make_track(is_demo=True), "Calm")
    report(Track)
    run_jobs(find_duplicates, order_queue)
    deleted = untouched(Track).delete()[1]
    assert {"catalog.Track", "curation.Fingerprint", "curation.Question"} <= deleted.keys()


def test_noisy_copies_are_found_among_many_prints_of_one_length():
    random = np.random.default_rng(0)
    bits = random.random((20_000, 256)) < 0.5
    bits[-50:] = bits[:50] ^ (random.random((50, 256)) < 0.04)
    pairs = fingerprints.same_sound(np.packbits(bits, axis=1), np.full(len(bits), 30.0))
    assert fingerprints.groups(len(bits), pairs) == [[n, 19_950 + n] for n in range(50)]
