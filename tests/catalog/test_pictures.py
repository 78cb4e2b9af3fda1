import io

import pytest
from django.core.files.base import ContentFile
from PIL import ExifTags, Image, PngImagePlugin

from apps.backups.integrity import check_files
from apps.catalog import pictures
from apps.catalog.jobs import scale_pictures
from apps.catalog.models import Picture
from apps.core.storage import media
from apps.jobs.models import Job
from apps.jobs.progress import Progress
from tests.catalog.files import blank_png
from tests.factories import make_place, run_jobs

pytestmark = pytest.mark.django_db

AUTHOR = b"Private Person"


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


def has_exif(kind, frames):
    """A GIF has no place for it, and Pillow crashes as it writes it into an AVIF that moves."""
    return kind != "GIF" and not (kind == "AVIF" and frames > 1)


def telling(kind, frames=1, mode="RGB"):
    """White on its left and on its side, with its author in every way that the format has."""
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, AUTHOR.decode()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (48.0, 12.0, 30.0)
    text.add_text("Author", AUTHOR.decode(), zip=True)
    first, *rest = images = [Image.new("L", (64, 32), 20 * n) for n in range(frames)]
    for image in images:
        image.paste(255, (0, 0, 32, 32))
    first.convert(mode).save(
        file := io.BytesIO(),
        kind,
        append_images=[image.convert(mode) for image in rest],
        duration=70,
        exif=exif.tobytes() if has_exif(kind, frames) else b"",
        xmp=b"<x:xmpmeta>" + AUTHOR + b"</x:xmpmeta>",
        comment=AUTHOR,
        pnginfo=text,
    )
    content = file.getvalue()
    if kind == "JPEG":
        iptc = b"Photoshop 3.0\08BIM\4\4\0\0\0\0\0\x13\x1c\2\x50\0\x0e" + AUTHOR + b"\0"
        content = content[:2] + b"\xff\xed" + (len(iptc) + 2).to_bytes(2) + iptc + content[2:]
    assert AUTHOR in content
    return content


def fetch(client, picture):
    return b"".join(media.chunks(client.get(picture.get_absolute_url())["X-Sendfile"]))


def assert_bare(content):
    image = Image.open(io.BytesIO(content))
    image.load()
    assert AUTHOR not in content
    assert not image.getexif()
    assert not {"exif", "xmp", "comment", "photoshop", "Author"} & image.info.keys()
    return image


@pytest.mark.parametrize("is_heavy", [False, True], ids=["light", "heavy"])
@pytest.mark.parametrize(
    ("kind", "frames", "mode"),
    [
        *((kind, 1, "RGB") for kind in ("AVIF", "GIF", "JPEG", "PNG", "TIFF", "WEBP")),
        *((kind, 3, "RGB") for kind in ("AVIF", "GIF", "MPO", "PNG", "WEBP")),
        ("JPEG", 1, "CMYK"),
        ("PNG", 1, "LA"),
        ("PNG", 1, "P"),
    ],
)
def test_a_picture_is_sent_upright_with_no_metadata_even_before_its_job(
    client, monkeypatch, kind, frames, mode, is_heavy
):
    if is_heavy:
        monkeypatch.setattr(pictures, "LIGHT_BYTES", 0)
    file = ContentFile(telling(kind, frames, mode), "a.jpg")
    sent = assert_bare(fetch(client, Picture.objects.create(place=make_place(), image=file)))

    assert sent.size == ((32, 64) if has_exif(kind, frames) else (64, 32))
    grey = sent.convert("L")
    assert grey.getpixel((28, 4)) > 200 > 50 > grey.getpixel((sent.width - 4, sent.height - 4))
    assert getattr(sent, "n_frames", 1) == (1 if kind == "MPO" else frames)
    assert sent.info.get("duration") == 70 or frames == 1 or kind == "MPO"


def test_sixteen_bits_of_grey_keep_their_shade(client):
    Image.new("I;16", (4, 4), 2**15).save(file := io.BytesIO(), "PNG")
    sent = assert_bare(fetch(client, add_picture(file.getvalue())))
    assert sent.getpixel((0, 0)) == (128, 128, 128)


def test_a_long_animation_is_made_smaller_to_fit_in_memory(client, monkeypatch):
    monkeypatch.setattr(pictures, "MAX_ANIMATION_PIXELS", 32 * 16 * 4)
    sent = assert_bare(fetch(client, add_picture(telling("GIF", 4))))
    assert (sent.size, sent.n_frames) == ((32, 16), 4)


def test_a_picture_that_is_cut_short_is_sent_and_one_that_cannot_be_read_is_not(client):
    assert_bare(fetch(client, add_picture(telling("JPEG")[:-10])))
    damaged = add_picture(b"??" + telling("JPEG")[2:])
    assert client.get(damaged.get_absolute_url()).status_code == 404
    assert "cannot be read" in Job.objects.filter(kind=scale_pictures.name).first().errors[0]


def test_of_two_copies_made_at_once_one_is_kept():
    Picture.objects.create(place=make_place(), image=ContentFile(telling("PNG"), "a.png"))
    one, other = Picture.objects.get(), Picture.objects.get()
    assert pictures.public_copy(one) == pictures.public_copy(other)
    assert {file.name for file in media.walk()} == {one.image.name, one.scaled_image.name}


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [6400, 13_300, 20_000])
def test_a_picture_of_too_many_pixels_is_never_decoded(admin_client, side):
    content, place = blank_png(side, side), make_place()
    form = {"name": "Dom", "pictures-TOTAL_FORMS": 1, "pictures-INITIAL_FORMS": 0}
    form |= {"pictures-0-credit": "Us", "pictures-0-image": ContentFile(content, "a.png")}
    page = admin_client.post(f"/admin/catalog/place/{place.pk}/change/", form)
    assert "at most 40 megapixels" in page.text

    assert not add_picture(content).scaled_image  # As an earlier release may have stored it.
    assert "40 megapixels" in Job.objects.filter(kind=scale_pictures.name).first().errors[0]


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
