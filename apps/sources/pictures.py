"""Fetching places' pictures from Wikimedia Commons, each with its credit and its licence."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import Truncator

from apps.catalog import licences
from apps.catalog.models import Picture, Place
from apps.catalog.pictures import PictureError
from apps.core.batches import batches
from apps.imports.models import ImportedPicture
from apps.imports.places.pictures import MAX_TEXT, add_picture, commons_name, list_pictures
from apps.jobs.progress import Progress
from apps.knowledge.links import pictures_of
from apps.sources import commons, file_pages
from apps.sources.client import Client, Service
from apps.sources.exceptions import OutOfTimeError, ServiceError

Origin, Status = ImportedPicture.Origin, ImportedPicture.Status

WIDTH_PX = 1280  # Wikimedia serves only a few standard widths, and this is one.
FILES_AT_ONCE = 50  # The API scales no more in one request.
MAX_TITLES_BYTES = 6000  # An address may have about 8,000.
FAILURES_IN_A_ROW = 10  # After so many, it is the server that fails and not the file.

# Further terms on Commons that a credit satisfies. The GFDL wants its whole text shown.
_ASKS_ONLY_FOR_CREDIT = re.compile(
    r"attribution|no restrictions|copyrighted free use|fal|ogl( v?[\d.]+)?|licence ouverte"
    r"|kogl type 1|cc by(-sa)? \d\.\d (igo|scotland)",
    re.I,
)


def prepare(progress: Progress, *, from_graph: bool) -> None:
    """Have those that failed tried again, and list the graph's for places that have no other."""
    ImportedPicture.objects.filter(status=Status.FAILED).update(status=Status.WAITING)
    if not from_graph:
        return
    progress.begin("Looking for pictures in the graph")
    named = pictures_of(list(Place.objects.values_list("pk", flat=True)))
    named = {pk: commons_name(f"File:{name}") for pk, name in named.items()}
    # A link that was corrected takes the other place's picture with it.
    ours = ImportedPicture.objects.filter(origin=Origin.GRAPH).exclude(
        status=Status.ADDED, picture=None
    )
    outdated = (e.pk for e in list(ours) if e.name != named.get(e.place_id))
    for ids in batches(outdated):
        with transaction.atomic():
            _, deleted = Picture.objects.filter(imported__in=ids).delete()
            ImportedPicture.objects.filter(pk__in=ids).delete()
        progress.count("removed", deleted.get(Picture._meta.label, 0))
    served = {
        *Picture.objects.values_list("place", flat=True),
        *ImportedPicture.objects.filter(problem="").values_list("place", flat=True),
    }
    listed = set(ImportedPicture.objects.values_list("place", "name"))
    wanted = (pair for pair in named.items() if pair[1] and pair[0] not in served)
    list_pictures((pair for pair in wanted if pair not in listed), Origin.GRAPH)


def fetch_pictures(progress: Progress, turn_s: float) -> None:
    """Fetch those that wait. Each is stored as it comes, so a later run carries on from there."""
    deadline, failures = time.monotonic() + turn_s, 0
    waiting = ImportedPicture.objects.filter(status=Status.WAITING)
    progress.begin("Fetching pictures", waiting.count())
    with closing(Client({})) as client:
        # Those that failed before go last, so that they never hold up the others.
        while entries := _next_of(waiting.select_related("place").order_by("problem", "pk")):
            pages = _pages(client, [entry.name for entry in entries])
            for entry in entries:
                try:
                    is_added = _fetch(client, entry, pages[entry.name])
                except (PictureError, ServiceError) as error:
                    waiting.filter(pk=entry.pk).update(status=Status.FAILED, problem=str(error))
                    progress.error(f"{entry.name}, for {entry.place}: {error}")
                    progress.count("failed")
                    failures += isinstance(error, ServiceError) and not entry.problem
                    if failures >= FAILURES_IN_A_ROW:
                        raise
                else:
                    progress.count("added", is_added)
                    failures = 0
                progress.advance()
                if time.monotonic() > deadline and waiting.exists():
                    raise OutOfTimeError
            client.replies.clear()


def has_fetched_any() -> bool:
    return ImportedPicture.objects.filter(status=Status.ADDED).exclude(origin=Origin.ZIP).exists()


def _next_of(entries: QuerySet[ImportedPicture]) -> list[ImportedPicture]:
    found, size = [], 0
    for entry in entries[:FILES_AT_ONCE]:
        if (size := size + len(quote(f"File:{entry.name}|"))) > MAX_TITLES_BYTES:
            break
        found.append(entry)
    return found


def _pages(client: Client, names: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Return each file's page, which is under another title if the file was renamed."""
    reply = client.action(
        Service(commons.NAME, settings.COMMONS_API_URL),
        action="query",
        titles="|".join(f"File:{name}" for name in dict.fromkeys(names)),
        redirects=1,
        prop="imageinfo",
        iiprop="url|size|mime|extmetadata",
        iiurlwidth=WIDTH_PX,
        iiextmetadatafilter="|".join(commons.FIELDS),
    )
    if "pages" not in (query := reply.get("query", {})):
        raise ServiceError(f"{commons.NAME}'s reply does not describe the files.")
    titles = {name: f"File:{name}" for name in names}
    for step in ("normalized", "redirects"):
        moved = {move["from"]: move["to"] for move in query.get(step, [])}
        titles = {name: moved.get(title, title) for name, title in titles.items()}
    pages = {page["title"]: page for page in query["pages"]}
    return {name: pages.get(title, {}) for name, title in titles.items()}


def _fetch(client: Client, entry: ImportedPicture, page: dict[str, Any]) -> bool:
    if not page.get("imageinfo"):
        raise PictureError(f"{commons.NAME} has no such file.")
    info = page["imageinfo"][0]
    if not info.get("mime", "image/").startswith("image/"):
        raise PictureError("it is no picture.")
    if "DeletionReason" in (info.get("extmetadata") or {}):
        raise PictureError(f"it is up for deletion on {commons.NAME}.")
    credit = _credit(client, page)
    with TemporaryDirectory() as folder:
        client.download(
            commons.NAME, info.get("thumburl", info["url"]), path := Path(folder, "file")
        )
        return add_picture(entry, path.read_bytes(), credit)


def _credit(client: Client, page: dict[str, Any]) -> str:
    """Return the author, the licence and the source, as the Creative Commons licences ask."""
    file = commons.read_page(page)
    author, licence, url = file["author"], file["licence"], file["licence_url"]
    if file_pages.is_public_domain(licence):  # That may be true only of what the picture shows.
        terms = commons.own_terms(client, file, "")
        if terms.licence not in {licences.WORK_ONLY, file_pages.PUBLIC_DOMAIN}:
            author, licence, url = terms.performer or author, terms.licence, terms.url
    if not (licences.is_open(licence) or _ASKS_ONLY_FOR_CREDIT.fullmatch(licence)):
        raise PictureError(f"its licence ({licence or 'none'}) may ask for more than a credit.")
    source = page["imageinfo"][0].get("descriptionshorturl") or file["page_url"]
    terms_text = next(text for text in _terms(licence, url, source) if len(text) < MAX_TEXT - 60)
    author = Truncator(author).chars(MAX_TEXT - len(terms_text) - 2)
    return f"{author}, {terms_text}" if author else terms_text


def _terms(licence: str, url: str, source: str) -> Iterator[str]:
    """The fullest first. The file's page has whatever does not fit."""
    if url:
        yield f"{licence} ({url}), from {commons.NAME}, {source}"
    yield f"{licence}, from {commons.NAME}, {source}"
    yield f"{licence[:100]}, from {commons.NAME}"
