"""The visitors' languages, by the short codes that sheets and stored texts use: `de`, `zh`.

Django's own codes are called tags here, as in HTML: `de`, `zh-hans`.
"""

import json
import re
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.template.defaultfilters import floatformat
from django.utils import translation
from django.utils.translation import gettext

ENGLISH = "en"
PARAMETER = "lang"  # Of any public page.
LONGEST_HEADER = 500

_WISH = re.compile(r"\s*([\w-]+)\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?)\s*)?", re.ASCII)


@cache
def known() -> dict[str, str]:
    """Return each language's own name for itself, by its code. English is the first."""
    names = dict(settings.LANGUAGES)
    return {code: str(names[tag]) for code, tag in _tags().items()}


def choices() -> list[tuple[str, str]]:
    return list(known().items())


def tag(code: str) -> str:
    """A code whose catalogue has been removed is taken for English."""
    return _tags().get(code, settings.LANGUAGE_CODE)


def active() -> str:
    return _codes().get(translation.get_language() or ENGLISH, ENGLISH)


def override(code: str) -> AbstractContextManager[None]:
    is_active = translation.get_language() == tag(code)
    return nullcontext() if is_active else translation.override(tag(code))


def match(name: str) -> str | None:
    """Return the code of the known language that is nearest to one such as `de-AT` or `zh_TW`."""
    try:
        nearest = translation.get_supported_language_variant(name.lower().replace("_", "-"))
    except LookupError:
        return None
    return _codes().get(nearest)


def wishes(accept_language: str) -> list[str]:
    """Return the names in a header, in lower case and the most wanted first."""
    found = map(_WISH.fullmatch, accept_language[:LONGEST_HEADER].lower().split(","))
    weighted = [(float(wish[2] or 1), wish[1]) for wish in found if wish]
    return [name for weight, name in sorted(weighted, key=lambda wish: -wish[0]) if weight]


def negotiate(accept_language: str, among: Collection[str]) -> str:
    """Return the language that a header prefers, or else the first that is on offer."""
    for name in wishes(accept_language):
        if (code := match(name)) and code in among:
            return code
    return next(iter(among), ENGLISH)


def show_distance(distance_m: float) -> str:
    if distance_m < 999.5:
        return gettext("%(number)s m") % {"number": round(distance_m)}
    kilometres = round(distance_m / 1000, int(distance_m < 10_000))
    return gettext("%(number)s km") % {"number": floatformat(kilometres, "-1g")}


def script_texts(code: str) -> dict[str, Any]:
    """Return the translations that `i18n.js` reads."""
    merged: dict[str, Any] = {"texts": {}}
    for folder in reversed(settings.LOCALE_PATHS):
        if (path := Path(folder, f"{tag(code)}.json")).exists():
            found = json.loads(path.read_text())
            merged = found | {"texts": merged["texts"] | found["texts"]}
    return merged


@cache
def _tags() -> dict[str, str]:
    """A second variety of a language, such as `zh-hant`, has its whole tag for a code."""
    tags: dict[str, str] = {}
    for whole, _ in settings.LANGUAGES:
        short = whole.partition("-")[0]
        tags[whole if short in tags else short] = whole
    return tags


@cache
def _codes() -> dict[str, str]:
    return {whole: code for code, whole in _tags().items()}
