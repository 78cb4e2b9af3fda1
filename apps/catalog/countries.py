"""Countries are stored as ISO 3166-1 alpha-2 codes."""

import gettext
from functools import cache

from django.utils.translation import pgettext, to_locale

from apps.core import languages
from apps.core.names import fold

# Everyday names that the standard does not list.
EVERYDAY_NAMES = {
    "BN": ["Brunei"],
    "CD": ["Democratic Republic of the Congo", "DR Congo"],
    "CI": ["Ivory Coast"],
    "CV": ["Cape Verde"],
    "FM": ["Micronesia"],
    "GB": [
        *("UK", "Great Britain", "England", "Scotland", "Wales", "Northern Ireland"),
        *("Großbritannien", "Grande-Bretagne", "Gran Bretagna", "Wielka Brytania"),
    ],
    "IE": ["Republic of Ireland"],
    "KR": ["Republic of Korea"],
    "MK": ["Macedonia"],
    "MM": ["Burma"],
    "NL": ["Holland"],
    "PS": ["Palestine", "State of Palestine"],
    "RU": ["Russia"],
    "SZ": ["Swaziland"],
    "TL": ["East Timor"],
    "TR": ["Turkey"],
    "US": ["USA", "United States of America"],
    "VA": ["Vatican", "Vatican City", "Holy See"],
}
LANGUAGES = [
    *("bg", "el", "fi", "hr", "hu", "ja", "nb", "ro", "ru", "sk", "sl", "tr", "uk", "zh_CN"),
    *("cs", "da", "de", "es", "fr", "it", "nl", "pl", "pt", "sv"),
]


def code_of(country: str) -> str | None:
    """Return the code for a code or a name, or None if there is no such country."""
    return _codes().get(_key(country)) or _translated_codes().get(_key(country))


@cache
def names() -> dict[str, str]:
    """Return each country's English name by its code."""
    import pycountry  # Takes 0.1 s, which most commands need not pay.

    listed = {c.alpha_2: getattr(c, "common_name", c.name) for c in pycountry.countries}
    return dict(sorted({**listed, "XK": "Kosovo"}.items(), key=lambda item: fold(item[1])))


def name_of(code: str) -> str:
    """Return a country's name in the reader's language."""
    if code == "XK":  # The standard lacks it.
        return pgettext("country", "Kosovo")
    name, language = names().get(code, code), languages.active()
    return name if language == languages.ENGLISH else _catalogue(language).gettext(name)


def spellings_of(code: str) -> list[str]:
    """Return what a reader may call a country, in their language or in English."""
    return [name_of(code), names().get(code, code), *EVERYDAY_NAMES.get(code, [])]


def whereabouts(city: str, country: str) -> str:
    return ", ".join(filter(None, [city, country and name_of(country)]))


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    import pycountry

    locale = to_locale(languages.tag(language))
    locale = {"zh_Hans": "zh_CN", "zh_Hant": "zh_TW"}.get(locale, locale)
    return gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [locale], fallback=True)


@cache
def _codes() -> dict[str, str]:
    import pycountry

    spellings = {
        code: [code, name, *EVERYDAY_NAMES.get(code, [])] for code, name in names().items()
    }
    for c in pycountry.countries:
        spellings[c.alpha_2] += [c.alpha_3, c.name, getattr(c, "official_name", c.name)]
    return {_key(name): code for code, known in spellings.items() for name in known}


@cache
def _translated_codes() -> dict[str, str]:
    import pycountry

    catalogues = [gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [x]) for x in LANGUAGES]
    return {_key(c.gettext(name)): code for code, name in names().items() for c in catalogues}


def _key(name: str) -> str:
    return fold(name).removeprefix("the ").replace(" ", "")
