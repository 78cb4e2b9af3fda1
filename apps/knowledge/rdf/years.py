"""Years from the dates that real graphs hold, most of which are not valid for their datatype."""

import re

LATEST = 2200

_LEADING = re.compile(r"([+-]?\d{1,6})(?:$|Z$|\.0+$|[+-]\d\d:\d\d$|-\d\d?(?:$|-\d\d?(?!\d)))")
_BEFORE_COMMON_ERA = re.compile(r"\b(\d{1,6}) ?B\.?C", re.IGNORECASE)
_IN_TEXT = re.compile(r"(?<!\d)\d{3,4}(?!\d)")


def parse_year(text: str) -> int | None:
    """Return the year in "1756-1-27", "-0038" or "c. 1700", or the first year of a range."""
    if early := _BEFORE_COMMON_ERA.search(text):
        return -int(early[1])
    if leading := _LEADING.match(text.strip()):
        year = int(leading[1])
    elif within := _IN_TEXT.search(text):
        year = int(within[0])
    else:
        return None
    return year if year <= LATEST else None


def show_year(year: int) -> str:
    return f"{-year} BCE" if year < 0 else str(year)
