"""The city and the country in a postal address. What the address leaves in doubt stays empty."""

import re

from apps.catalog import countries
from apps.core.names import tidy
from apps.knowledge.graph import gazetteer

LONGEST_PART = 100  # A longer one is a remark.

_POSTCODE = r"(?:[A-Z]{1,2}-)?(?:\d{4}-\d{3}|\d\d-\d{3}|\d{3} \d\d|\d{4} [A-Z]{2}|\d{4,6})"
# "5020 Salzburg", or with the province's letters, as in "00184 Roma RM".
_AFTER_POSTCODE = re.compile(rf"(?:^| ){_POSTCODE} (\D+?)(?: \(?[A-Z]{{2}}\)?| \d\d?)?$")
_CODES = re.compile(r"\S*\d\S*")


def whereabouts(address: str, country: str = "") -> tuple[str, str]:
    """Return the city and the country's code. `country` is that of the row, if it has one."""
    parts = [
        part for part in map(tidy, re.split("[,\n]", address)) if 0 < len(part) <= LONGEST_PART
    ]
    if not parts:
        return "", country
    if country in ("", "US") and (city := _american_city(parts)):
        return city, "US"
    named = countries.code_of(parts[-1]) or ""
    # Two or three letters may as well be a province, so they count only with a city of theirs.
    is_certain = len(parts[-1]) > 3 or named == "GB"
    if named and not gazetteer.cities_named(parts[-1], named):  # Singapore is its own city.
        parts.pop()
    for part in reversed(parts):
        name = _without_codes(part)
        if name and gazetteer.cities_named(name, country or named) and (named or country):
            return name, country or named
        # An American house number comes first too, but not in the last of several parts.
        if (match := _AFTER_POSTCODE.search(part)) and (part is not parts[0] or match.start()):
            return match[1], country or (named if is_certain else "")
        if name and not (named or country) and part is parts[-1] and gazetteer.usual_city(name):
            return name, ""
    return "", country or (named if is_certain else "")


def _american_city(parts: list[str]) -> str:
    """Of "Atlanta, Georgia" and "Springfield, IL 62701", whose states look like countries."""
    if countries.code_of(parts[-1]) == "US":
        parts = parts[:-1]
    if len(parts) < 2 or not (state := gazetteer.american_state(_without_codes(parts[-1]))):
        return ""
    has_zip = re.search(r"\b[A-Z]{2} \d{5}\b", parts[-1])
    return parts[-2] if has_zip or gazetteer.cities_named(parts[-2], "US", state) else ""


def _without_codes(part: str) -> str:
    return " ".join(_CODES.sub("", part).split())
