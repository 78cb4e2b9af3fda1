import errno
import io
import os
import stat

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from apps.catalog.models import Picture, Place, Track
from apps.core.storage import media
from tests.api.clients import client_with_key, refusal
from tests.factories import write_tune

pytestmark = pytest.mark.django_db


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
