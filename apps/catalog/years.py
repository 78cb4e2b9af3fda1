"""Years and centuries, as the languages of Europe write them.

The patterns are matched against lower-case text without accents.
"""

import re
from typing import NamedTuple

from django.db.models import TextChoices
from django.utils.translation import gettext

from apps.core import languages
from apps.core.formats.tables import CellError
from apps.core.names import unaccented

FIRST, LAST = -100_000, 2200
NOT_KNOWN = {0, -9999}  # What databases write for an empty number.
ROMAN_CENTURIES = {"es", "fr", "it", "pl"}  # The languages that write "XII" for the twelfth.


class YearPrecision(TextChoices):
    EXACT = "", "Exact"
    ABOUT = "about"
    DECADE = "decade"
    CENTURY = "century"


class Dating(NamedTuple):
    """Unless it is exact, the year only stands for its time: rank by it, but never print it."""

    year: int
    precision: str = ""


def _words(*patterns: str) -> re.Pattern[str]:
    """Match any of these as a whole word, or right beside a number. A space may be left out."""
    choices = "|".join(patterns).replace(" ", "[-. ]*")
    return re.compile(rf"(?<![^\W\d])(?:{choices})(?![^\W\d])\.?")


_BCE = _words(
    "b c( e)?|v chr(istus)?|vor chr(istus)?|v u z|v d z|voor chr(istus)?|v c",
    "av(ant)? (j c|jesus christ|notre ere)|a (de )?c|a e c|avanti cristo|antes de cristo",
    "p n e|pr n l|pr kr|pred kr|f kr|f v t|ekr|eaa|i e|kr e|i hr|i e n|до н [эе]|π χ",
)
_CE = _words(
    "a d|c e|n chr(istus)?|nach chr(istus)?|na chr(istus)?|u z|apr?(es)? j c|d (de )?c|d hr",
    "n e|n l|e kr|jkr|jaa|i sz|kr u|н [эе]|μ χ",
)
_CENTURY = _words(
    "centur(y|ies)|cent|jahrhunderts?|jahrh|jhdt?s?|jhs?|siecles?|siglos?|segles?|secol(o|i|ul)",
    "seculos?|secs?|ss?|eeuw|wiek(u|i)?|ww?|stoleti|storoci[ea]|stolet(je|ja)|stoljec[ea]|stol?",
    "szazadi?|sz|arh(undrede|undre)?|vuosisata|век[аеу]?|вв?|столітт[яі]|ст|αι(ωνασ?)?",
)
# What only leads up to a date, or means "year".
_FILLER = _words(
    "since|from|built|in|the|of|ab|seit|erbaut|im|des|depuis|du|de|la|le|au|en",
    "al|il|del|nel|dal|anno|el|ano|do|van|od|r(ok|oku|oce)?|г(од|ода)?|р",
)
_YEARS = _words("annees|anni|anos|lata")
_DECADE = re.compile(rf"{_YEARS.pattern}|0(?:er|-?tal)")
# What makes a date vague. None of it changes the year that is taken.
_VAGUE = _words(
    "circa|ca?|cca|approx(imately)?|about|around|before|after",
    "early|mid|late|first|second|half|quarter|beginning|end",
    "um|etwa|gegen|ungefahr|vor|nach|anfang|mitte|ende|(fruh|spat)e[sn]?",
    "(erste|zweite)|halfte|viertel",
    "vers|env(iron)?|avant|apres|debut|milieu|fin|premiere|seconde|deuxieme|moitie|quart",
    "verso|intorno|inizio?|meta|fine|prima|seconda",
    "hacia|h|aprox|alrededor|principios|mediados|finales|primera|segunda|mitad",
    "cerca|por volta|inicio|meados|final|finais|primeira|metade",
    "rond|omstreeks|ongeveer|begin|midden|eind|eerste|tweede|helft",
    "ok(olo)?|przed|po|pocz(atek)?|po(l|lowa)|kon(iec)?|przelom",
    "kolem|asi|pred|konec|zacatek|pocatek|polovina|oko|okoli|korul|eleje|kozepe|vege",
    "omkr(ing)?|cirka|runt|noin|ок(оло)?|близько|гг|περ(ιπου)?",
)
_PART = re.compile(
    r"\b(?:[1-4]|i{1,2})(?:st|nd|rd|th|e|re|ere|a)?[. ]*"
    r"(?=half|quart|viertel|moitie|meta|mitad|helft|pol|h\.)"
)
_ORDINAL = r"(?:-?(?:st|nd|rd|th|ste|de|te|ieme|eme|er|e|o|lea|οσ|и))?[.°]?"
_ROMAN = "(?=[ivx])x{0,2}(?:ix|iv|v?i{0,3})"
_TO = r" ?(?:[-/]|to|and|bis|und|a|et|e|y|tot|i)? ?"
_CENTURIES = re.compile(
    rf"(\d\d?(?!\d)|{_ROMAN}) ?{_ORDINAL}(?:{_TO}(?:\d\d?|{_ROMAN}){_ORDINAL})?-?"
)
_HUNDREDS = re.compile(r"(\d\d?)00-?(?:tal(?:l?et)?|luku|luvulla)")
_YEAR = re.compile(
    r"(?:(?:\d\d?[-./] ?\d\d?[-./]|(?:0?\d|1[0-2])[./]) ?(?=\d{4}))?"
    r"(?P<year>\d{1,2}[,. ]\d{3}(?!\d)|\d{1,6}(?!\d))"
    r"(?:[.,]0+|er(?: jahre)?|-?tal(?:l?et)?|-\d\d-\d\d[t \d:.+z]*"
    r"|(?P<span>(?: ?(?:[-/,;]|to|bis|tot|a) ?\d{1,4})+)|[-.])?"
)
_DOUBT = re.compile("[?~≈〜頃約]")
_SIGNS = str.maketrans(
    {**dict.fromkeys("−–—‑〜", "-"), **dict.fromkeys("?~≈()[]年頃約", " "), "’": "'", "ł": "l"}
)


def read_year(cell: str) -> Dating:
    """Read "1250", "um 1250", "1880s", "44 BC" or "XIIe siècle".

    A century gives its middle, and a decade or a span its start.
    """
    text = unaccented(cell).replace("年代", "s").translate(_SIGNS).strip()
    text = text.replace("世紀", " century").replace("世纪", " century").replace("紀元前", "bc ")
    # In "mid-1250", "? - 1250" and "?-1250", the hyphen is no minus.
    has_minus = bool(re.match(r"(\w+\.? )?-\d", text)) and not cell.startswith("?")
    text, has_s = re.subn(r"(?<=\d0)'?s\b", "", text)  # The "s" of a decade is no "siglo".
    text, is_bce = _BCE.subn(" ", text)
    text, is_ce = _CE.subn(" ", text)
    text = re.sub(r"(\d(?:st|nd|rd|th))[- ]*c\b\.?", r"\1 century", text)
    text = re.sub(r"\bc(\d\d)\b", r"\1 century", text)  # "C15", as British heritage lists write.
    text, is_vague = _VAGUE.subn(" ", _PART.sub(" ", text))
    is_decade = has_s or _DECADE.search(text)
    text, is_century = _CENTURY.subn(" ", _FILLER.sub(" ", _YEARS.sub(" ", text)))
    text = " ".join(text.split())
    if not re.match("[-−–—] ", cell):  # "- 500" is a minus or an "until", and is refused.
        text = text.lstrip("- ")
    is_bce = is_bce or has_minus

    precision = YearPrecision.CENTURY
    if (is_century or re.match("[ivx]{2}", text)) and (match := _CENTURIES.fullmatch(text)):
        number = 100 * (int(match[1]) if match[1].isdecimal() else _roman(match[1])) - 50
    elif match := _HUNDREDS.fullmatch(text):  # The Nordic "1200-talet".
        number = 100 * int(match[1]) + 50
    elif re.fullmatch(r"\d[.,]\d+e\+0*\d", text):  # As a spreadsheet may show any number.
        number, precision = round(float(text.replace(",", "."))), YearPrecision.EXACT
    elif not is_century and (match := _YEAR.fullmatch(text)):
        number = int(re.sub("[,. ]", "", match["year"]))
        # "anni 60", "15c" and "31/01/90" are not of the first century.
        if number < 100 and not (is_bce or is_ce or re.fullmatch(r"\d+([.,]0+)?", cell.strip())):
            raise CellError(f"“{cell[:40]}” can mean several years. Write the year in full.")
        if has_s and number % 100 == 0 and not match["span"]:  # "The 1800s" may be all hundred.
            number += 50
        elif is_decade and number % 10 == 0:
            precision = YearPrecision.DECADE
        elif is_vague or is_decade or match["span"] or _DOUBT.search(cell):
            precision = YearPrecision.ABOUT
        else:
            precision = YearPrecision.EXACT
    else:
        raise CellError(f"“{cell[:40]}” is not a year, such as 1250, c. 1250 or 12th century.")
    if (number, precision) == (2050, YearPrecision.CENTURY) and not is_bce:
        number = 2010  # The middle of this century is yet to come.
    if not FIRST <= (number := -number if is_bce else number) <= LAST:
        raise CellError(f"the year {cell} is not between {-FIRST:,} BC and {LAST}.")
    if number in NOT_KNOWN:
        raise CellError(f"“{cell[:40]}” stands for a year that is not known.")
    return Dating(number, precision.value)


def names_centuries(header: str) -> bool:
    return bool(_CENTURY.fullmatch(unaccented(header)))


def show_year(year: int, precision: str = "") -> str:
    """Say no more than is known, in the reader's language: "c. 1750", "1880s", "12th century"."""
    text = str(number := abs(year))
    if precision == YearPrecision.CENTURY:
        # Translators: the number is as "XIIe" in French, "XII" in es, it and pl, and else "12".
        text = gettext("%(number)s century") % {"number": _ordinal((number + 99) // 100)}
    elif precision == YearPrecision.DECADE:
        # Translators: a decade, such as the 1880s.
        text = gettext("%(year)ss") % {"year": number // 10 * 10}
    if year < 0:
        text = gettext("%(year)s BCE") % {"year": text}
    return gettext("c. %(year)s") % {"year": text} if precision == YearPrecision.ABOUT else text


def show_in_english(year: int, precision: str) -> str:
    with languages.override(languages.ENGLISH):
        return show_year(year, precision)


def _ordinal(century: int) -> str:
    if (language := languages.active()) == languages.ENGLISH:
        endings = {} if century % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
        return f"{century}{endings.get(century % 10, 'th')}"
    numeral = str(century)
    if language in ROMAN_CENTURIES and century < 40:
        units = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
        numeral = "X" * (century // 10) + units[century % 10]
    if language == "fr":
        return numeral + ("er" if century == 1 else "e")
    return numeral


def _roman(numeral: str) -> int:
    values = [{"i": 1, "v": 5, "x": 10}[letter] for letter in numeral]
    return sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True))
