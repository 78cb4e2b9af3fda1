import io
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone
from PIL import Image
from starlette.testclient import TestClient

from apps.catalog.audio.files import new_track
from apps.catalog.audio.metadata import content_hash, probe
from apps.catalog.models import Picture, Rights, Track
from placemusic.asgi import application
from tests.factories import make_place, write_tune


@pytest.fixture
def browser(db):
    return TestClient(application, base_url="http://localhost")


@pytest.fixture
def track(db, tmp_path):
    path = write_tune(tmp_path / "air.wav")
    track = new_track(probe(path, content_hash(path)))
    track.rights = Rights.CLEARED
    track.save()
    return track


@pytest.mark.parametrize(
    ("header", "part"),
    [("0-1", slice(0, 2)), ("1000-", slice(1000, None)), ("-500", slice(-500, None))],
)
def test_a_range_gets_exactly_its_bytes(browser, track, header, part):
    reply = browser.get(track.audio_path, headers={"Range": f"bytes={header}"})
    assert (reply.status_code, reply.content) == (206, track.audio.read()[part])


def test_a_range_past_the_end_is_refused(browser, track):
    assert browser.get(track.audio_path, headers={"Range": "bytes=99999999-"}).status_code == 416


def test_the_whole_file_comes_with_its_type_and_without_its_path(browser, track):
    reply = browser.get(track.audio_path)
    assert reply.content == track.audio.read()
    assert (reply.headers["Content-Type"], reply.headers["Accept-Ranges"]) == ("audio/wav", "bytes")
    assert track.audio_hash not in str(reply.headers)


@pytest.mark.parametrize(
    ("rights", "licence", "days_left", "public"),
    [
        (Rights.BY_LICENCE, "", None, False),
        (Rights.BY_LICENCE, "CC BY-NC", None, False),
        (Rights.BY_LICENCE, "CC BY 4.0", None, True),
        (Rights.BY_LICENCE, "CC BY 4.0", -1, False),
        (Rights.WITHHELD, "CC0", None, False),
        (Rights.CLEARED, "", 0, True),
        (Rights.CLEARED, "", -1, False),
    ],
)
def test_audio_is_public_only_while_cleared(
    client, admin_client, track, rights, licence, days_left, public
):
    track.rights, track.licence = rights, licence
    track.rights_until = None if days_left is None else timezone.localdate() + timedelta(days_left)
    track.save()
    assert track.is_cleared == Track.objects.cleared().exists() == public
    assert client.get(track.audio_path).status_code == (200 if public else 404)
    assert admin_client.get(track.audio_path).status_code == 200


def test_staff_without_permission_hear_no_uncleared_audio(client, django_user_model, track):
    Track.objects.update(rights=Rights.WITHHELD)
    client.force_login(django_user_model.objects.create_user("visitor", is_staff=True))
    assert client.get(track.audio_path).status_code == 404


@pytest.mark.parametrize(("published", "status"), [(True, 200), (False, 404)])
def test_a_drafts_pictures_are_not_public(browser, published, status):
    image = io.BytesIO()
    Image.new("RGB", (4, 4)).save(image, "png")
    picture = Picture.objects.create(
        place=make_place(is_published=published), image=ContentFile(image.getvalue(), "a.png")
    )
    assert browser.get(picture.get_absolute_url()).status_code == status


def test_deleting_a_track_deletes_its_audio(track, settings):
    track.delete()
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
