"""Countries are stored as ISO 3166-1 alpha-2 codes. The graph's mathematics imports this."""

import gettext
from functools import cache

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
