"""What an English abstract says of a musician. DBpedia has little else on classical composers."""

import re
from collections.abc import Iterator

from apps.knowledge.rdf.vocabulary import MUSICAL_ROLE, Kind

_DEFINITION = re.compile(r"\b(?:is|was) (?:an?|one of the) (.+?)(?:(?<=[a-z)]{3})\.(?: |$)|$)")
# What follows a preposition is about another: "opera by the composer Verdi".
_DESCRIPTION = re.compile(r"(?=[^.]{1,100}$)(.+?)(?: (?:\(|(?:by|of|to|for|in|about|from) ).*)?")
_OTHER_ROLE = re.compile(
    r"\b(?:poet|architect|writer|author|novelist|playwright|dramatist|librettist|painter|sculptor|"
    r"philosopher|theologian|historian|critic|politician|choreographer)\b"
)
# A relative clause may be about someone else: "a poet whose verses many composers set".
_CLAUSE = re.compile(r"\b(?:whose|who|which|known for|(?:son|daughter|wife|father) of)\b")
_PERIOD = re.compile(
    r"\b(?<!neo-)(?<!post-)(?<!pre-)(?:(medieval|renaissance|baroque|romantic|impressionist|"
    r"minimalist)(?=[ -](?:composer|period|era|music|style))|(classical[ -](?:period|era))|(jazz))",
    re.IGNORECASE,
)
_CONCERT_HALL = re.compile(
    r"\b(?:composer|conductor|classical|opera(?:tic)?|soprano|harpsichordist|organist|cellist)\b"
)
_POPULAR = re.compile(r"\b(?:pop|rock|jazz|folk|blues|film|electronic|songwriter|producer|band)\b")
_FULL_NAME = re.compile(r"[A-ZÀ-Þ]\w+(?: (?:v[ao]n |de )?[A-ZÀ-Þ][\w-]+){1,3}")


def definition_in(abstract: str) -> str:
    """Return "German composer" from "Bach was a German composer. He …".

    DBpedia may have only a short description, such as "German composer", which is no sentence.
    """
    match = _DEFINITION.search(abstract, 0, 800) or _DESCRIPTION.fullmatch(abstract)
    return _CLAUSE.split(match[1])[0] if match else ""


def kind_in(definition: str) -> Kind | None:
    """People are what they are called first, so a poet who also composed is left undecided."""
    musical, other = MUSICAL_ROLE.search(definition), _OTHER_ROLE.search(definition)
    if musical:
        return Kind.MUSICIAN if not other or musical.start() < other.start() else None
    return Kind.NON_MUSICIAN if other else None


def genres_in(definition: str) -> Iterator[str]:
    for match in _PERIOD.finditer(definition):
        yield "classical period" if match[2] else match[0].lower()
    if _CONCERT_HALL.search(definition) and not _POPULAR.search(definition):
        yield "classical"


def names_in(abstract: str) -> set[str]:
    """Return what may be full names. Being named in others' abstracts is a sign of prominence."""
    return set(_FULL_NAME.findall(abstract, abstract.find(")") + 1))
