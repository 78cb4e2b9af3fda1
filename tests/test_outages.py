import errno
import io
import os
import sqlite3
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.forms import ImageField
from PIL import Image

from apps.catalog.models import Picture, Place, Track
from apps.core.models import Revision
from apps.core.outages import DISK_IS_FULL
from apps.core.storage import media
from apps.guides.models import Bundle
from apps.jobs.models import Job
from placemusic.uploads import NamelessFileHandler
from tests.api.clients import client_with_key, refusal
from tests.factories import make_place, make_track, write_tune

pytestmark = pytest.mark.django_db

FULL = Path("/dev/full")  # Linux answers every write to it as a full disk does.


@pytest.fixture(params=[(errno.ENOSPC, 507, "disk_full"), (errno.EIO, 503, "unavailable")])
def outage(request, monkeypatch):
    """No file of over 1 kB can be stored. Give the status and the code that say so."""
    number, *reply = request.param

    def flush(descriptor):
        status = os.fstat(descriptor)
        if stat.S_ISREG(status.st_mode) and status.st_size > 1000:
            raise OSError(number, os.strerror(number))

    monkeypatch.setattr(os, "fsync", flush)
    return tuple(reply)


def picture(side):
    Image.new("RGB", (side, side)).save(file := io.BytesIO(), "PNG", compress_level=0)
    return SimpleUploadedFile("a.png", file.getvalue())


def test_an_app_is_not_blamed_for_audio_that_cannot_be_stored(outage, tmp_path):
    writer = client_with_key("--scopes", "write")
    writer.raise_request_exception = False
    with write_tune(tmp_path / "tune.wav", seconds=1).open("rb") as audio:
        assert refusal(writer.post("/api/v1/tracks/", {"audio": audio})) == outage
    assert not Track.objects.exists()


def test_a_curator_is_told_why_a_picture_cannot_be_stored(outage, admin_client):
    admin_client.raise_request_exception = False
    form = {"name": "Mill", "pictures-TOTAL_FORMS": 2, "pictures-INITIAL_FORMS": 0}
    for number, side in enumerate([2, 100]):
        form |= {f"pictures-{number}-image": picture(side), f"pictures-{number}-credit": "Me"}
    page = admin_client.post("/admin/catalog/place/add/", form)
    assert (page.status_code, "ry again" in page.text) == (outage[0], True)
    assert (Place.objects.count(), Picture.objects.count(), list(media.walk())) == (0, 0, [])


def fill_the_disk(execute, sql, *arguments):
    if sql.startswith(("INSERT", "UPDATE", "DELETE")):
        cause = sqlite3.OperationalError("database or disk is full")
        cause.sqlite_errorcode = sqlite3.SQLITE_FULL
        raise OperationalError(*cause.args) from cause
    return execute(sql, *arguments)


def test_with_a_full_disk_pages_are_read_and_an_answer_is_refused(client, admin_client):
    place, track = make_place(latitude=48, longitude=16, city="Wien"), make_track()
    Bundle.objects.create(city="Wien")
    Job.objects.all().delete()
    Revision.objects.all().delete()  # As after an upgrade that brings new subjects.
    client.raise_request_exception = False
    client.session.save()
    with connection.execute_wrapper(fill_the_disk):
        for url in ["/?search=a", place.get_absolute_url(), f"/tracks/{track.pk}/", "/tag/"]:
            assert client.get(url).status_code == 200, url
        assert admin_client.get("/admin/guides/bundle/").status_code == 200
        assert client.post("/play/enrol/").status_code == 507


def test_the_probe_says_when_the_disk_is_full(client, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda dir: FULL.open("wb"))
    response = client.get("/healthz")
    assert (response.status_code, response.text) == (503, "disk full")


def test_an_upload_has_no_name_that_could_outlast_its_process(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(spool := tmp_path / "spool"))
    spool.mkdir()
    handler, content = NamelessFileHandler(), picture(10).read()
    handler.new_file("image", "a.png", "image/png", None)
    handler.receive_data_chunk(content, 0)
    with handler.file_complete(len(content)) as upload:
        assert list(spool.iterdir()) == []
        assert ImageField().clean(upload).read() == content


@pytest.mark.once
def test_a_command_says_that_the_disk_is_full(site):
    with FULL.open("w") as full:
        command = site.command("export_places")
        done = subprocess.run(command, env=site.env, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, f"{DISK_IS_FULL}\n")
