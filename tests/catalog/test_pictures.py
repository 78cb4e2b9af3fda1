import io

import pytest
from django.core.files.base import ContentFile
from PIL import ExifTags, Image

from apps.catalog.models import Picture
from apps.catalog.pictures import scale_pictures
from apps.catalog.storage import media
from apps.curation.backups.checking import check_files
from apps.jobs.progress import Progress
from tests.factories import make_place, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture(scope="module")
def photo():
    """As a phone held upright stores it: on its side, with a note to turn it."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.effect_noise((2000, 400), 30).save(file := io.BytesIO(), "JPEG", quality=95, exif=exif)
    return file.getvalue()


def add_picture(content):
    picture = Picture.objects.create(place=make_place(), image=ContentFile(content, "a.jpg"))
    run_jobs(scale_pictures)
    picture.refresh_from_db()
    return picture


def test_a_large_picture_is_sent_scaled_and_upright(client, photo):
    picture = add_picture(photo)
    response = client.get(picture.get_absolute_url())
    assert response["Content-Type"] == "image/webp"
    with media.open(response["X-Sendfile"]) as sent:
        assert Image.open(sent).size == (320, 1600)
    assert b"".join(media.chunks(picture.image.name)) == photo
    found = check_files(Progress(), delete_orphans=False)
    assert [*found.missing, *found.altered, *found.orphaned] == []


@pytest.mark.parametrize("content", [b"light", b"heavy, and no picture" * 20_000], ids=len)
def test_what_cannot_be_made_lighter_is_sent_as_it_is(client, content):
    picture = add_picture(content)
    assert client.get(picture.get_absolute_url())["X-Sendfile"] == picture.image.name


def test_the_copy_goes_with_its_picture(photo, django_capture_on_commit_callbacks):
    picture = add_picture(photo)
    with django_capture_on_commit_callbacks(execute=True):
        picture.image = ContentFile(b"another", "b.jpg")
        picture.save()
    assert [file.name for file in media.walk()] == [picture.image.name]

    run_jobs(scale_pictures)
    with django_capture_on_commit_callbacks(execute=True):
        Picture.objects.all().delete()
    assert list(media.walk()) == []
