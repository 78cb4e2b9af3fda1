"""Countries and whereabouts, in the reader's language."""

import gettext
from functools import cache

from django.utils.translation import pgettext, to_locale

from apps.catalog.countries import EVERYDAY_NAMES, names
from apps.core import languages


def country(code: str) -> str:
    """Return a country's name in the reader's language."""
    if code == "XK":  # The standard lacks it.
        return pgettext("country", "Kosovo")
    name, language = names().get(code, code), languages.active()
    return name if language == languages.ENGLISH else _catalogue(language).gettext(name)


def country_spellings(code: str) -> list[str]:
    """Return what a reader may call a country, in their language or in English."""
    return [country(code), names().get(code, code), *EVERYDAY_NAMES.get(code, [])]


def whereabouts(city: str, code: str) -> str:
    return ", ".join(filter(None, [city, code and country(code)]))


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    import pycountry

    locale = to_locale(languages.tag(language))
    locale = {"zh_Hans": "zh_CN", "zh_Hant": "zh_TW"}.get(locale, locale)
    return gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [locale], fallback=True)
