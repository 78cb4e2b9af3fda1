"""Reading musicians, genres and ids as tags and sheets spell them.

Where a spelling can mean two things it is left whole: a curator can see that, and mend it.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from apps.core.formats.tables import CellError
from apps.core.names import fold, tidy

# These match folded text.
_UNKNOWN = r"""
    unknown | unbekannt\w* | inconnue? | desconocid[oa] | sconosciut[oa] | desconhecid[oa]
    | onbekende? | nieznany | neznamy | okand | ukjent | ukendt | tuntematon | неизвест\w+ | 不明
"""
_VARIOUS = r"""
    various | verschiedene | diverse | divers | multi | varios | vari | diversos | diversi
    | rozni | ruzni | blandade | разные | различные
"""
_MUSICIAN = r"""
    artist\w* | composers? | performers? | authors? | interpret\w* | kunstler\w* | komponist\w*
    | compositeurs? | composit[oe]re?s? | aut(eu|o)r\w* | artiest\w* | wykonawc\w+ | kompozytor
    | исполнител\w+ | автор\w*
"""
_NOBODY = re.compile(
    rf"""
    (({_MUSICIAN})\ )? ({_UNKNOWN}|{_VARIOUS}) (\ ({_MUSICIAN}))?
    | (no\ )?artist | v\ ?a | aa\ ?vv | vv\ ?aa | n\ [an] | none | null | [?-]+
    | (\w+(ish|ian|ican|ch)\ )? (trad|tradi[tcz]ion+[ae]l+e?|tradycyjn\w)
      (\ (\w+(ish|ian|ican|ch)|folk|song|tune|music))*
    | anon([iy]m(ous|us|e|o|owy)?)? (\ \d\d\w*\ (c|century|jh|siecle))?
    | folk\ ?song | volks(lied|weise) | народная | public\ domain
    | 不明なアーティスト | ヴァリアス・アーティスト | 群星 | 佚名 | 未知艺术家
    """,
    re.X,
)
_NO_GENRE = re.compile(rf"(genre\ )?({_UNKNOWN})(\ genre)? | genre | none | n\ a | \d+", re.X)
# What follows a comma in a band's name, or in "Glenn Gould, Piano", but is no given name.
_NOT_GIVEN = re.compile(
    r"""\b(
        and | und | et | the | his | her | with | of | inc | ltd | \w*\d\w* | \w*orchest\w+
        | \w*choir | \w*chor | ensemble | band | trio | \w+tett? | s[yi][mn](ph|f)on\w+
        | piano | klavier | violine? | cello | orgel | organ | guitar | flute | harpsichord
        | soprano? | tenor | conductor | saxophone | [fp]h?ilh?armon\w+
    )\b""",
    re.X,
)
_PARTICLES = {"d", "da", "de", "del", "della", "den", "der", "des", "di", "du", "la", "le"}
_PARTICLES |= {"van", "von", "zu"}

_GUESTS = re.compile(
    r"""
    \ ?[(\[] (?: (?:feat|ft)(?:\.\ ?|\ ) | featuring\ | with\ ) (?P<enclosed>[^)\]]+) [)\]]
    | ,?\ (?: (?:feat|ft)\.\ ? | vs\.?\ | (?:featuring|feat|ft):?\ (?!\W|(?:and|feat|ft|with)\b) )
    """,
    re.X | re.I,
)
_TITLE_GUESTS = re.compile(
    r"[ (\[](?:(?:feat|ft)\. ?|featuring |(?<! )(?:feat|ft) )([^)\]]+)", re.I
)
_ARRANGER = re.compile(
    r"(?:[,/]? | ?[(\[])(?:arr|bearb)(?:\. ?|anged | )(?:by )?([^)\]]+)[)\]]?$", re.I
)
_ABOUT = r"(?:(?:c|ca|circa|um|vers|fl)\.? ?|~)?"
_YEAR = r"\d{3,4}(?:/\d{1,4})?\??"
_LIFE = re.compile(
    rf"""(?:,?\ |\ ?[(\[]) (?:
        (?:\*\ ?)? (?-x:{_ABOUT}) (?P<from>{_YEAR}) (?:\ ?[-–—]\ ?|[,;]?\ ?(?=†))
            (?:†\ ?)? (?-x:{_ABOUT}) (?:{_YEAR}|\d\d|\?)?
        | (?:\*|b\.|born|geb\.|n[ée]e?\ en|n\.|ur\.)\ ? (?P<born>{_YEAR})
        | (?:†|d\.|died|gest\.)\ ? (?-x:{_ABOUT}) {_YEAR}
    ) \ ?[)\]]?\.?$""",
    re.X | re.I,
)
_GENERATION = re.compile(r",? ([JS]n?r\.?|I{1,3})$")
_MUSICBRAINZ_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Name(NamedTuple):
    plain: str  # Given names first, and without life dates.
    born: int | None = None
    dates: str = ""


def is_placeholder(name: str) -> bool:
    """Does it name nobody, as "Various Artists" and "Trad." do?"""
    return bool(_NOBODY.fullmatch(fold(name)))


def musicians_in(line: str) -> list[str]:
    """Split "A feat. B" and "A / B". "AC/DC" and "Earth, Wind & Fire" are one name each."""
    if arranger := _ARRANGER.search(line):
        return [*musicians_in(line[: arranger.start()]), arranger[1].strip()]
    main, *guests = ((part or "").strip(" ,") for part in _GUESTS.split(line))
    listed = [main, *(name for text in guests for name in _guests(text))]
    return [name for text in listed for name in _between_slashes(text) if name]


def guests_in(title: str) -> list[str]:
    """Return the musicians of a title such as "Summertime (feat. Ella Fitzgerald)"."""
    return [name for text in _TITLE_GUESTS.findall(title) for name in _guests(text.strip())]


def _guests(text: str) -> list[str]:
    names = re.split(r",? (?:&|and|und|et|y) |, ", text)
    is_one_band = any(re.match("(?i)(the|his|her) ", name) for name in names[1:])
    return names if all(" " in name for name in names) and not is_one_band else [text]


def _between_slashes(text: str) -> list[str]:
    names = [name.strip() for name in re.split(r"(?<!\d)[/|\\]+", text)]
    is_spaced = re.search(r" [/|\\]+ ", text) and min(map(len, names)) > 2
    return names if is_spaced or all(" " in n or is_placeholder(n) for n in names) else [text]


@lru_cache(maxsize=4096)
def read_name(text: str) -> Name:
    """Give "Bach, Johann Sebastian (1685-1750)" as "Johann Sebastian Bach", born in 1685."""
    if not (life := _LIFE.search(text)) or not (name := text[: life.start()].strip(" ,")):
        return Name(_given_first(text, is_person=False))
    born = re.match(r"\d+", life["from"] or life["born"] or "")
    return Name(_given_first(name, is_person=True), born and int(born[0]), life[0].strip(" ,.()[]"))


def _given_first(name: str, *, is_person: bool) -> str:
    generation = _GENERATION.search(name)
    parts = re.split(", ?", name[: generation.start()] if generation else name)
    if len(parts) != 2 or not all(parts):
        return name
    family, given = parts
    if given.casefold() in {"the", "die", "les", "los"}:
        return f"{given} {family}"
    families, givens = ([w for w in p.split() if fold(w) not in _PARTICLES] for p in parts)
    # Two words on each side are more often two people.
    fits = is_person or len(families) == 1 or (len(families), len(givens)) == (2, 1)
    if (
        not (fits and givens and fold(family) != fold(given))
        or _NOT_GIVEN.search(fold(name))
        or given.startswith(("Mc", "O'"))
        or (any(word.islower() for word in givens) and not name.islower())
    ):
        return name
    if family.isupper() and not given.isupper():
        family = family.title()
    return " ".join([given, family, *(generation.groups() if generation else ())])


def genres_in(text: str) -> list[str]:
    """Split "Jazz/Folk" and "Jazz, Folk". "Drum & Bass" and "Singer/Songwriter" stay whole."""
    if _NO_GENRE.fullmatch(fold(text)):
        return []
    parts = re.split(r"(?i)(?<!singer)(?<!singer )/|[,|\\、，；]", text)
    names = (tidy(part).removeprefix("& ") for part in parts)
    return [name for name in names if name and not _NO_GENRE.fullmatch(fold(name))]


def year(cell: str) -> int:
    """Read the year of a recording or a birth, alone or in a date."""
    if not (found := re.search(r"(?<!\d)(?:[1-9]|1\d|20)\d\d(?:(?!\d)|(?=[01]\d[0-3]\d$))", cell)):
        raise CellError(f"“{cell[:40]}” is not a year, such as 1959.")
    return int(found[0])


def isrc(cell: str) -> str:
    code = re.sub(r"^ISRC\b|[-:\s]", "", cell.upper())
    if not re.fullmatch("[A-Z]{2}[A-Z0-9]{3}[0-9]{7}", code):
        raise CellError(f"“{cell[:40]}” is not an ISRC, such as GB-AYE-69-00531.")
    return code


def musicbrainz_ids(text: str) -> list[str]:
    return _MUSICBRAINZ_ID.findall(text.lower())


def musicbrainz_id(cell: str) -> str:
    """Read an id, or an address on musicbrainz.org that ends with one."""
    if len(found := musicbrainz_ids(cell)) != 1:
        raise CellError(f"“{cell[:40]}” is not a MusicBrainz id.")
    return found[0]
