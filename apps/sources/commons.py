"""Finding recordings on Wikimedia Commons, where each file has a licence of its own."""

import re
from pathlib import PurePosixPath
from typing import Any, TypedDict

from django.conf import settings

from apps.catalog.cells import plain_text
from apps.core.names import tidy
from apps.sources import file_pages
from apps.sources.client import MEGABYTE, Client, Service
from apps.sources.exceptions import ServiceError

NAME = "Wikimedia Commons"
FILES_ASKED_FOR = 30
# Most shorter files that bear a musician's name only pronounce it.
SHORTEST_S = 20
FIELDS = ["Artist", "Attribution", "Credit", "DeletionReason", "LicenseShortName", "LicenseUrl"]


class Recording(TypedDict):
    id: int
    file_name: str
    title: str
    url: str
    page_url: str
    sha1: str
    size_bytes: int
    duration_s: float
    author: str
    licence: str
    licence_url: str


def search(client: Client, musician: str) -> list[Recording]:
    """Return the recordings whose pages name this musician, the likeliest first."""
    # Within quotes, only these characters mean anything to the search engine.
    phrase = tidy(re.sub(r'["“”\\*?~]', " ", musician))
    if not phrase:
        return []
    reply = client.action(
        Service(NAME, settings.COMMONS_API_URL),
        action="query",
        generator="search",
        gsrsearch=f'"{phrase}" filetype:audio',
        gsrnamespace=6,
        gsrlimit=FILES_ASKED_FOR,
        prop="imageinfo",
        iiprop="url|size|sha1|mime|extmetadata",
        iiextmetadatafilter="|".join(FIELDS),
    )
    if not reply.keys() & {"query", "batchcomplete"}:
        raise ServiceError(f"{NAME}'s reply is not the result of a search.")
    pages = sorted(reply.get("query", {}).get("pages", []), key=lambda page: page.get("index", 0))
    return [read_page(page) for page in pages if page.get("imageinfo") and _is_usable(page)]


def read_page(page: dict[str, Any]) -> Recording:
    info = page["imageinfo"][0]
    fields = {name: field["value"] for name, field in (info.get("extmetadata") or {}).items()}

    def stated(name: str) -> str:
        """Return a field of HTML as one line of text."""
        lines = plain_text(f"<div>{fields.get(name, '')}</div>").splitlines()
        return "; ".join(line.removeprefix("* ") for line in lines)

    file_name = page["title"].partition(":")[2]
    return Recording(
        id=page.get("pageid", 0),
        file_name=file_name,
        title=PurePosixPath(file_name).stem,
        url=info["url"],
        page_url=_web_address(info.get("descriptionurl", "")),
        sha1=info.get("sha1", ""),
        size_bytes=info["size"],
        duration_s=info.get("duration") or 0,
        # Attribution is the wording that the author asks for, where they have asked.
        author=stated("Attribution") or stated("Artist") or stated("Credit"),
        licence=stated("LicenseShortName"),
        licence_url=_web_address(fields.get("LicenseUrl", "")),
    )


def own_terms(client: Client, recording: Recording, composer: str) -> file_pages.Terms:
    """Read the page of a recording that the search called public domain."""
    reply = client.action(
        Service(NAME, settings.COMMONS_API_URL),
        action="parse",
        page=f"File:{recording['file_name']}",
        prop="text|templates",
        redirects=1,
    )
    if not isinstance((page := reply.get("parse", {})).get("text"), str):
        raise ServiceError(f"{NAME}'s reply is not a page.")
    templates = [template["title"] for template in page.get("templates", [])]
    terms = file_pages.own_terms(page["text"], templates, composer)
    return terms._replace(url=_web_address(terms.url))


def attribution(recording: Recording, musician: str) -> str:
    """Return the title, author, licence and source, as the Creative Commons licences ask."""
    licence, url = recording["licence"], recording["licence_url"]
    parts = [
        f"“{recording['title']}”, {musician}",
        recording["author"] and f"Credit: {recording['author']}",
        f"{licence} ({url})" if licence and url else licence,
        f"From {NAME}, {recording['page_url']}" if recording["page_url"] else f"From {NAME}",
    ]
    return ". ".join(part.removesuffix(".") for part in parts if part)


def _is_usable(page: dict[str, Any]) -> bool:
    info = page["imageinfo"][0]
    return (
        "midi" not in info.get("mime", "")  # Notes, with no sound.
        and "DeletionReason" not in (info.get("extmetadata") or {})  # Most often, for its rights.
        and info["size"] <= settings.MAX_DOWNLOAD_MB * MEGABYTE
        and (info.get("duration") or SHORTEST_S) >= SHORTEST_S
    )


def _web_address(text: str) -> str:
    return text if text.startswith(("https://", "http://")) else ""
