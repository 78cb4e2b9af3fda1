"""The copy of a picture that leaves the site: upright, light, and with nothing but its pixels.

An original may say who took it and where, so only backups hold it.
"""

import io
import math
import uuid
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from django.core.files.base import ContentFile
from django.db.models import F, Q

from apps.catalog.models import Picture
from apps.core.exceptions import ExpectedError
from apps.core.storage import media

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE_PX = 1600
MAX_PIXELS = 40_000_000  # Decoding and scaling a WebP takes 20 bytes for each.
MAX_JPEG_PIXELS = 170_000_000  # Unless it is progressive, it is decoded straight to a smaller size.
SUFFIXES = {"AVIF": ".avif", "GIF": ".gif", "JPEG": ".jpg", "MPO": ".jpg", "PNG": ".png"}
SUFFIXES |= {"WEBP": ".webp"}
MAX_ANIMATION_PIXELS = 50_000_000  # Of all its frames together, which are in memory at once.
LIGHT_BYTES = 200_000  # A smaller file keeps its size, and nearly all of its quality.
LIGHT_SIDE_PX = 4000  # Up to this, since a plain surface is light at any size.
LIGHT_QUALITY, QUALITY = 90, 80
# What a light picture becomes, if not WebP.
LIGHT_FORMATS = {"GIF": "png", "JPEG": "jpg", "MPO": "jpg", "PNG": "png"}

# Before 0.3.0, a light picture was its own copy.
LACKS_COPY = Q(scaled_image="") | Q(scaled_image=F("image"))


class PictureError(ExpectedError):
    """The file is no picture that the site can take."""


def suffix_of(file: IO[bytes]) -> str:
    """Return the suffix that the content calls for, or refuse it, without decoding it."""
    from PIL import Image

    try:
        with Image.open(file) as image:
            _check_size(image)
            suffix = SUFFIXES.get(str(image.format))
    except Image.DecompressionBombError:
        raise _too_large() from None
    except (OSError, EOFError, SyntaxError, ValueError):
        suffix = None
    if suffix is None:
        raise PictureError("it is damaged, or is no JPEG, PNG, WebP, AVIF or GIF.")
    return suffix


def small_png(file: IO[bytes], side: int) -> bytes:
    """Return a picture's pixels alone, no larger than `side`, or refuse it."""
    from PIL import Image

    suffix_of(file)
    try:
        with Image.open(file) as image:
            image.draft(None, (side, side))
            return _encoded(image, [_bare(image, side)], "png", is_light=True)[0]
    except (OSError, EOFError, SyntaxError, ValueError):
        raise PictureError("it is damaged.") from None


def _check_size(image: "Image") -> None:
    is_plain_jpeg = image.format in {"JPEG", "MPO"} and not image.info.get("progressive")
    if image.width * image.height > (MAX_JPEG_PIXELS if is_plain_jpeg else MAX_PIXELS):
        raise _too_large()


def _too_large() -> PictureError:
    return PictureError(
        f"a picture may have at most {MAX_PIXELS // 10**6} megapixels, and an ordinary JPEG "
        f"{MAX_JPEG_PIXELS // 10**6}. Scale it down."
    )


def public_copy(picture: Picture) -> str:
    """Return the copy's stored name, making it if no job has yet. It is empty if there is none."""
    original = str(picture.image)
    if str(picture.scaled_image) not in {"", original}:
        return str(picture.scaled_image)
    with media.local_path(original) as path:
        made = _copy_of(path)
    if made is None:
        return ""
    content, suffix = made
    name = media.save(f"pictures/scaled/{uuid.uuid4().hex}{suffix}", ContentFile(content))
    row = Picture.objects.filter(pk=picture.pk, image=original)
    if not row.filter(LACKS_COPY).update(scaled_image=name):
        media.delete(name)  # It has been copied, replaced or deleted meanwhile.
        name = row.values_list("scaled_image", flat=True).first() or ""
    picture.scaled_image = name
    return name


def _copy_of(path: Path) -> tuple[bytes, str] | None:
    """Return the content and its suffix, or None if the file is lost or cannot be decoded."""
    from PIL import Image, ImageFile, UnidentifiedImageError

    ImageFile.LOAD_TRUNCATED_IMAGES = True  # As a browser does.
    try:
        with Image.open(path) as image:
            _check_size(image)
            is_light = path.stat().st_size <= LIGHT_BYTES
            # A camera's JPEG (MPO) may hold further frames, which browsers do not show.
            moves = getattr(image, "is_animated", False) and image.format not in {"MPO", "TIFF"}
            return _animation(image, is_light) if moves else _still(image, is_light)
    except UnidentifiedImageError:
        # Binary data may be a damaged picture, with its metadata whole. Anything else has none.
        content = path.read_bytes()
        return None if b"\0" in content else (content, path.suffix)
    except (OSError, EOFError, SyntaxError, ValueError, Image.DecompressionBombError, PictureError):
        return None


def _still(image: "Image", is_light: bool) -> tuple[bytes, str]:
    kind = LIGHT_FORMATS.get(str(image.format), "webp") if is_light else "webp"
    side = min(max(image.size), LIGHT_SIDE_PX) if kind != "webp" else LONGEST_SIDE_PX
    scale = side / max(image.size)
    image.draft(
        None, (math.ceil(image.width * scale), math.ceil(image.height * scale))
    )  # A JPEG is decoded smaller.
    return _encoded(image, [_bare(image, side)], kind, is_light)


def _animation(image: "Image", is_light: bool) -> tuple[bytes, str]:
    from PIL import ImageSequence

    pixels = image.width * image.height * getattr(image, "n_frames", 1)
    side = min(LONGEST_SIDE_PX, max(image.size) * math.sqrt(MAX_ANIMATION_PIXELS / pixels))
    # A GIF counts its repeats, and has none unless it says so. The others count their showings.
    loop = image.info.get("loop", 1 if image.format == "GIF" else 0)
    if image.format == "GIF" and image.info.get("loop"):
        loop = min(loop + 1, 2**16 - 1)
    frames, durations = [], []
    for frame in ImageSequence.Iterator(image):
        frames.append(_bare(frame, max(int(side), 1)))
        durations.append(round(frame.info.get("duration") or 100))
    if image.info.get("default_image"):  # An animated PNG's stand-in, which is no frame of it.
        del frames[0], durations[0]
    return _encoded(image, frames, "webp", is_light, duration=durations, loop=loop)


def _bare(frame: "Image", side: int) -> "Image":
    """Return its pixels alone, upright and no larger than `side`."""
    from PIL import ExifTags, ImageOps

    _check_size(frame)  # A later frame may be larger than the first.
    frame.load()
    orientation = frame.getexif().get(ExifTags.Base.Orientation)
    if frame.mode.startswith("I"):  # Converting 16-bit grey would clip it.
        frame = frame.convert("I").point(lambda value: value / 256)
    bare = frame.convert("RGBA" if frame.has_transparency_data else "RGB")
    bare.info.clear()  # Some encoders write what they find here.
    bare.thumbnail((side, side))
    bare.getexif()[ExifTags.Base.Orientation] = orientation
    ImageOps.exif_transpose(bare, in_place=True)
    return bare


def _encoded(
    source: "Image", frames: list["Image"], kind: str, is_light: bool, **options: Any
) -> tuple[bytes, str]:
    first, *rest = frames
    first.save(
        written := io.BytesIO(),
        "jpeg" if kind == "jpg" else kind,
        append_images=rest,
        quality=LIGHT_QUALITY if is_light else QUALITY,
        icc_profile=source.info.get("icc_profile") if source.mode in {"RGB", "RGBA"} else None,
        **options,
    )
    return written.getvalue(), f".{kind}"
