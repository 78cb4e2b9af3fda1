"""Turning a sheet's cells into values. Each function raises CellError with the cause."""

import re
from datetime import date, datetime

from dateutil import parser as dates
from django.db.models import TextChoices
from django.utils.text import get_text_list

from apps.catalog import countries
from apps.core.formats.tables import CellError
from apps.core.names import fold, tidy

_IN_METRES = " If it is in metres, add a column “crs” with its system, such as EPSG:25832."
_NUMBER = r"\d+(?:\.\d*)?|\.\d+"
_DECIMAL = re.compile(r"-?\d+\.\d+")
_ANGLE = re.compile(
    rf"(?P<before>[-+NSEW])? *(?P<degrees>(?:{_NUMBER})(?:E-\d+|E\+\d\d?)?)"
    rf"(?:[°º: ]+(?P<minutes>{_NUMBER})(?:['′’: ]+(?P<seconds>{_NUMBER}))?)?"
    r"[°º'′’\"″” ]*(?P<after>[NSEW])?"
)
# What may stand between a latitude and a longitude. A comma may also be a decimal one.
_BETWEEN_ANGLES = [";", r"(?<=[NS]),? +", ", +", ",", " +"]
_HTML = re.compile(
    r"</[a-z][a-z0-9]*>|<(?:br|hr|p|li|img|div|a)(?:\s[^<>]*=[^<>]*|\s?/?)>|&(?:[a-z]{2,8}|#\w+);",
    re.IGNORECASE,
)
_YES = {"yes", "y", "true", "1", "x", "ja", "wahr", "oui", "vrai", "si", "sim", "tak", "ano", "да"}
_NO = {"no", "n", "false", "0", "nein", "falsch", "non", "faux", "nao", "nee", "nej", "nie", "ne"}
_NO |= {"nei", "нет"}
# Full-width forms, as East Asian keyboards type them, and the minus sign of typesetters.
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0x3000: 0x20, 0x2212: 0x2D}
_NARROW |= {ord("、"): ord(",")}


def narrow(cell: str) -> str:
    return cell if cell.isascii() else cell.translate(_NARROW)


def latitude(cell: str) -> float:
    degrees = _angle(cell, "latitude", "NS")
    if abs(degrees) > 90:
        swap = " Are latitude and longitude swapped?" if abs(degrees) <= 180 else ""
        raise CellError(f"latitude {cell} is not between -90 and 90.{swap or _IN_METRES}")
    return degrees


def longitude(cell: str) -> float:
    degrees = _angle(cell, "longitude", "EW")
    if abs(degrees) > 180:
        raise CellError(f"longitude {cell} is not between -180 and 180.")
    return degrees


def position(cell: str) -> tuple[str, str]:
    """Split "51.3, 12.4", as map sites give it, latitude first."""
    cell = narrow(cell)
    for between in _BETWEEN_ANGLES:
        # Without a point, "51,3" is more likely one number than two.
        if len(parts := re.split(between, cell.strip("()[] "))) == 2 and (
            between != "," or "." in cell
        ):
            return parts[0].strip(), parts[1].strip()
    raise CellError(f"“{cell[:40]}” is not a latitude and a longitude, such as 51.34, 12.37.")


def _angle(cell: str, name: str, hemispheres: str) -> float:
    """Read decimal degrees, with a point or a comma, or degrees, minutes and seconds."""
    if _DECIMAL.fullmatch(cell):  # As nearly every cell is.
        return float(cell) + 0.0
    match = _ANGLE.fullmatch(narrow(cell).upper().replace(",", "."))
    if match is None or (match["before"] and match["after"]):
        raise CellError(f"{name} “{cell}” is not a number of degrees.")
    sign = match["before"] or match["after"] or "+"
    if sign not in f"+-{hemispheres}":
        raise CellError(
            f"{name} “{cell}” points the wrong way. Are latitude and longitude swapped?"
        )
    degrees, minutes, seconds = (float(match[p] or 0) for p in ("degrees", "minutes", "seconds"))
    if minutes and not degrees.is_integer():
        raise CellError(f"{name} “{cell}” holds two numbers.")
    if max(minutes, seconds) >= 60:
        raise CellError(f"{name} “{cell}” has 60 or more minutes or seconds.")
    return (degrees + minutes / 60 + seconds / 3600) * (-1 if sign in "-SW" else 1) + 0.0


def day(cell: str) -> date:
    """Read a date in any spelling that can mean only one day."""
    cell = narrow(cell)
    year_first = bool(re.match(r"\d{4}", cell))
    try:
        readings = {
            dates.parse(cell, dayfirst=day_first and not year_first, default=default).date()
            for day_first, default in [(True, datetime.min), (False, datetime.max)]
        }
    except (ValueError, OverflowError):
        raise CellError(f"“{cell}” is not a date. Write it like 2030-12-31.") from None
    if len(readings) > 1:
        raise CellError(f"“{cell}” can mean more than one day. Write it like 2030-12-31.")
    return readings.pop()


def country(cell: str) -> str:
    """Read a name or a code, such as DE or GB-SCT. Of a list, as on a border, take the first."""
    first = re.sub(r"^([A-Za-z]{2})-\w{1,3}$", r"\1", re.split("[,;/]", cell)[0].strip())
    for name in (cell, first):
        if code := countries.code_of(name):
            return code
    raise CellError(f"“{cell}” is not a known country. Give its two-letter code, such as DE.")


def plain_text(cell: str) -> str:
    """Return the words of a cell that holds HTML. Other text, such as "a < b", stays as it is."""
    if not _HTML.search(cell):
        return cell
    from inscriptis import get_text  # Takes 0.1 s, which most sheets need not pay.

    lines = get_text(f"<html><body>{cell}</body></html>").splitlines()
    return "\n".join(filter(None, map(tidy, lines)))


def yes_or_no(cell: str) -> bool:
    if fold(cell) not in _YES | _NO:
        raise CellError(f"“{cell}” is neither yes nor no.")
    return fold(cell) in _YES


def choice(choices: type[TextChoices], cell: str) -> str:
    """Read one of the choices, in any case, and with a space or a hyphen for an underscore."""
    for value in choices.values:
        if fold(value) == fold(cell):
            return value
    raise CellError(f"“{cell[:40]}” is not {get_text_list(list(choices.values))}.")


def iri(cell: str) -> str:
    """Read a graph address. A bare Wikidata id, such as Q2946, is one too."""
    if re.fullmatch("[Qq][0-9]+", item := narrow(cell)):
        return f"http://www.wikidata.org/entity/{item.upper()}"
    if not re.fullmatch(r"[a-zA-Z][a-zA-Z0-9+.-]*:\S+", cell):
        raise CellError(f"“{cell}” is not an IRI, such as http://dbpedia.org/resource/Wartburg.")
    return cell
