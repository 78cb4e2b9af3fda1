import errno
import io
import os
from pathlib import Path

import numpy as np
import pytest
from botocore.stub import Stubber
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st
from starlette.testclient import TestClient

from apps.catalog.models import Picture, Place, Track
from apps.core.storage import media, proxy, scratch
from apps.core.storage.base import StorageError
from apps.core.storage.integrity import is_altered, sha256_of
from apps.core.storage.scratch import kept_copies
from apps.core.versioned_cache import SharedArrays, renew
from apps.curation.duplicates.groups import fingerprint_new_tracks
from apps.curation.models import Fingerprint
from apps.game.jobs import restock_clips
from apps.game.models import Clip
from apps.imports import jobs
from apps.jobs.models import Job
from apps.jobs.progress import Progress
from apps.knowledge.jobs import import_upload
from apps.knowledge.models import Source
from placemusic.asgi import application
from tests.factories import decide, make_place, make_track, run_jobs, write_tune
from tests.tagging.autotag import library

SONG = bytes(range(256)) * 10


@pytest.fixture
def in_bucket(bucket, settings, monkeypatch):
    bucket.use(settings)
    monkeypatch.setattr(proxy, "PART_BYTES", 1000)
    return bucket


@pytest.fixture(params=["folder", "bucket"])
def either(request):
    if request.param == "bucket":
        request.getfixturevalue("in_bucket")


@pytest.fixture
def browser(db):
    return TestClient(application, base_url="http://localhost")


def song():
    name = media.save("audio/song.mp3", ContentFile(SONG))
    return make_track(audio=name, playable_audio=name)


def names():
    return sorted(file.name for file in media.walk())


def test_files_are_stored_listed_lent_and_deleted(either):
    for name in ("a/1/Bourrée #1?.mp3", "a/2/x", "ab/y"):
        media.put(name, io.BytesIO(name.encode()))
    assert sorted((file.name, file.size) for file in media.walk("a/2")) == [("a/2/x", 5)]
    with media.local_paths(["a/1/Bourrée #1?.mp3", "lost"]) as (path, lost):
        assert (path.name, path.read_text()) == ("Bourrée #1?.mp3", "a/1/Bourrée #1?.mp3")
        assert not lost.exists()
    media.delete_folder("a")
    assert names() == ["ab/y"]
    with pytest.raises(FileNotFoundError):
        next(media.chunks("a/2/x"))


def test_a_saved_file_has_a_name_of_its_own_that_holds_its_checksum(either):
    first, second = (media.save("a.tar.gz", ContentFile(b"same")) for _ in range(2))
    assert first != second
    for name in (first, second):
        assert not is_altered(name, sha256_of(media.chunks(name)))
        assert is_altered(name, sha256_of([b"other"]))


def test_a_file_that_is_lost_or_shortened_is_not_intact(either):
    name = media.save("a.flac", ContentFile(b"whole"))
    assert (media.is_intact(name), media.is_intact(name, 5)) == (True, True)
    media.put(name, io.BytesIO(b"who"))
    assert (media.is_intact(name), media.is_intact(name, 5)) == (False, False)
    media.delete(name)
    assert (media.is_intact(name), media.is_intact(name, 5)) == (False, False)


def test_ranges_are_exact(either, browser):
    address = song().audio_path
    for asked, part in [
        ("0-1", slice(2)),
        ("999-2001", slice(999, 2002)),
        ("2559-", slice(2559, None)),
        ("7-99999", slice(7, None)),
        ("-500", slice(2060, None)),
        ("-99999", slice(None)),
    ]:
        reply = browser.get(address, headers={"Range": f"bytes={asked}"})
        positions = range(len(SONG))[part]
        assert (reply.status_code, reply.content) == (206, SONG[part])
        assert reply.headers["Content-Range"] == f"bytes {positions[0]}-{positions[-1]}/2560"
        assert reply.headers["Content-Length"] == str(len(positions))
    for asked in ("2560-", "-0"):
        reply = browser.get(address, headers={"Range": f"bytes={asked}"})
        assert (reply.status_code, reply.headers["Content-Range"]) == (416, "bytes */2560")

    head = browser.head(address)
    assert (head.status_code, head.content, head.headers["Content-Length"]) == (200, b"", "2560")
    for version, content in [(head.headers["ETag"], SONG[:2]), ('"older"', SONG)]:
        headers = {"Range": "bytes=0-1", "If-Range": version}
        assert browser.get(address, headers=headers).content == content


@given(st.text("0123456789-, ", max_size=8), st.integers(0, 50))
def test_no_range_leaves_the_file(text, size):
    assert set(proxy.asked_bytes(f"bytes={text}", size) or ()) <= set(range(size))


def test_an_upload_is_never_a_page_and_a_lost_file_is_not_found(either, browser):
    page = ContentFile(b"<script>alert(1)</script>", "a.html")
    picture = Picture.objects.create(place=make_place(), image=page)
    headers = browser.get(picture.get_absolute_url()).headers
    assert headers["Content-Type"] == "application/octet-stream"
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert headers["Content-Security-Policy"].startswith("sandbox")
    assert "sha256" not in str(headers)
    media.delete(Picture.objects.get().scaled_image.name)
    assert browser.get(picture.get_absolute_url()).status_code == 404


def test_a_bucket_out_of_reach_marks_no_track_as_unreadable(in_bucket, db):
    track = song()
    media.delete(track.audio.name)
    media.bucket.delete()
    with pytest.raises(StorageError, match="cannot be used"):
        fingerprint_new_tracks(Progress())
    assert not Fingerprint.objects.exists()


def test_a_bucket_that_refuses_is_a_passing_fault(in_bucket, browser):
    address = song().audio_path
    with Stubber(media.connection.meta.client) as server:
        server.add_client_error("head_object", "403", http_status_code=403)
        assert browser.get(address).status_code == 503
    assert browser.get(address).content == SONG


def test_every_job_works_from_a_bucket(in_bucket, admin_client, tmp_path, settings):
    tunes = [write_tune(tmp_path / f"{n}.wav", n).open("rb") for n in range(2)]
    admin_client.post("/admin/catalog/track/add/", {"audio": tunes, "licence": "CC0"})
    sheet = {"file": SimpleUploadedFile("places.csv", b"name\nDom")}
    page = admin_client.post("/admin/catalog/place/import/", sheet)
    admin_client.post("/admin/catalog/place/import/", {"confirmed": page.context["confirmed"]})
    graph = {"file": SimpleUploadedFile("facts.nt", b"<urn:a> <urn:b> <urn:c> .")}
    admin_client.post("/admin/knowledge/source/add/", graph)
    run_jobs(jobs.import_uploaded_audio, jobs.import_uploaded_sheet, import_upload)
    assert (Place.objects.get().name, Source.objects.get().triple_count) == ("Dom", 1)

    calm, other = Track.objects.all()
    decide(calm, "Calm")
    decide(other, rejected="Calm")
    assert library.run().counts["model trained"] == 1
    assert "model trained" not in library.run().counts  # Its file was read back.
    fingerprint_new_tracks(Progress())
    assert all(Fingerprint.objects.values_list("bits", flat=True))
    restock_clips.function(Progress())
    assert Clip.objects.exclude(file="").count() == 2
    assert "<svg" in admin_client.get(f"/admin/catalog/track/{calm.pk}/waveform/").text
    assert {name.split("/")[0] for name in names()} == {"audio", "clips", "model-versions"}
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    for tune in tunes:
        tune.close()


def test_a_full_disk_keeps_no_part_of_an_upload(admin_client, settings, monkeypatch):
    flush = os.fsync

    def room_for_little(descriptor):
        if os.fstat(descriptor).st_size > 100_000:
            raise OSError(errno.ENOSPC, "No space left on device")
        flush(descriptor)

    monkeypatch.setattr(os, "fsync", room_for_little)
    files = [SimpleUploadedFile("1.mp3", b"x"), SimpleUploadedFile("2.mp3", b"x" * 200_000)]
    page = admin_client.post("/admin/catalog/track/add/", {"audio": files})
    assert "No space left on device. Nothing was imported." in page.text
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    assert not Job.objects.exists()


def test_a_killed_process_leaves_its_scratch_folder_only_until_the_next(monkeypatch):
    monkeypatch.setattr(scratch, "LOCKED_WITHIN_S", -1)
    with scratch.scratch_folder() as in_use:
        (abandoned := Path(f"{in_use}-abandoned")).mkdir()
        (abandoned / "draft").write_text("half")
        assert names() == []
        media.put("next", io.BytesIO(b"x"))
        assert (in_use.exists(), abandoned.exists()) == (True, False)


def test_a_bucket_needs_its_keys(site):
    site.env |= {"PLACEMUSIC_S3_BUCKET": "media", "AWS_EC2_METADATA_DISABLED": "true"}
    assert "needs PLACEMUSIC_S3_ACCESS_KEY" in site.run("check_data", check=False).stderr


def test_a_machine_keeps_one_copy_of_a_buckets_newest_arrays(in_bucket, db):
    numbers = np.arange(3)
    shared = SharedArrays("n", ["n"], lambda: {"n": numbers}, dict, lambda: True)
    shared.publish()
    earlier, numbers = shared.published(), np.arange(4)
    renew("n")
    shared.publish()
    assert (len(shared.get()["n"]), earlier["n"].tolist()) == (4, [0, 1, 2])
    assert len(list(kept_copies().rglob("*.npy"))) == len(list(media.walk("arrays"))) == 1
