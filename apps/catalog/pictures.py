"""A copy of each picture that is light enough for a phone."""

import io
from pathlib import Path

from django.core.files.base import ContentFile

from apps.catalog.models import Picture
from apps.catalog.storage import media
from apps.jobs.kinds import job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress

LONGEST_SIDE_PX = 1600
LIGHT_BYTES = 200_000  # A smaller file is sent as it is.
QUALITY = 80


@job("Scale pictures", Queue.IMPORTS)
def scale_pictures(progress: Progress) -> None:
    waiting = list(Picture.objects.filter(scaled_image="").values_list("pk", "image"))
    for pk, name in progress.over("Scaling pictures", waiting):
        with media.local_path(name) as path:
            content = scaled(path)
        stored = media.save(f"pictures/scaled/{pk}.webp", ContentFile(content)) if content else name
        # A curator may have replaced or deleted it meanwhile.
        if Picture.objects.filter(pk=pk, image=name).update(scaled_image=stored):
            progress.count("scaled" if content else "left as they are")
        elif content:
            media.delete(stored)


def scaled(path: Path) -> bytes | None:
    """Return it upright as WebP, or None if it is light already, moves or cannot be read."""
    from PIL import Image, ImageOps

    try:
        if (size := path.stat().st_size) <= LIGHT_BYTES:
            return None
        with Image.open(path) as image:
            # A camera's JPEG (MPO) may hold further frames, which browsers do not show.
            moves = getattr(image, "is_animated", False) and image.format != "MPO"
            if moves or image.mode.startswith(("I", "F")):  # Converting 16-bit grey would clip it.
                return None
            colours = image.info.get("icc_profile") if image.mode in {"RGB", "RGBA"} else None
            image.draft(None, (LONGEST_SIDE_PX, LONGEST_SIDE_PX))  # A JPEG is decoded smaller.
            copy = ImageOps.exif_transpose(image)
        copy = copy.convert("RGBA" if copy.has_transparency_data else "RGB")
        copy.thumbnail((LONGEST_SIDE_PX, LONGEST_SIDE_PX))
        copy.save(written := io.BytesIO(), "WEBP", quality=QUALITY, icc_profile=colours)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return None
    return written.getvalue() if written.tell() < size else None
