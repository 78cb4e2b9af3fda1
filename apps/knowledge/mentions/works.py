"""Whether a track's title is that of a work by its composer. A false tie is worse than none."""

import re
from collections.abc import Iterable
from itertools import combinations

from apps.knowledge.rdf.names import name_key

_CATALOGUES = {"kv": "k", "opus": "op"}
_NUMBER = re.compile(
    r"\b(?i:(op|opus|bwv|hwv|kv|rv|twv|wwv|buxwv|swv|woo|hob)|(?-i:([KDS])))\.? ?"
    r"((?:[IVX]+[a-z]?[:/.] ?)?\d+(?::[A-Za-z]?\d+)?[a-z]?)\b(?:(?:,? (?i:n[or])\.? ?|/)(\d+))?"
)
_BREAK = re.compile(r"[:;,()\[\]\"“”„«»/]| [-–—] |\b(?:from|aus) ")
_KEY = re.compile(r" (?:in|en) \w+(?: flat| sharp)? (?:major|minor|dur|moll|majeur|mineur)$")
_ORDINAL = re.compile(r"\b(?:no|nr|n) (?=\d)")
# A composer wrote many of each, so only a number tells which.
_FORM = re.compile(
    r"\b(?:s[iy][mn](?:ph|f)on|son[ao]t|[ck]on[cz]i?ert|quart|quint|trio|suite|m[aei]ss[ae]?\b|"
    r"[ck]antat|pr[eaä]+lud|fug|ouvert|overt|serena|divertim|etud|nocturn|waltz|walzer|valse|"
    r"mazur|march|marsch|variat|fantas|dance|song|lied)"
)


def is_title_of(title: str, names: Iterable[str], numbers: Iterable[str] = ()) -> bool:
    """Take the work's names in any language, and its numbers, such as "BWV 244".

    A number in the same catalogue decides. Without one, a name must be a whole part of the title.
    """
    names = list(names)
    ours, theirs = _numbers_in([title]), _numbers_in([*names, *numbers])
    if shared := {number[0] for number in ours} & {number[0] for number in theirs}:
        # Op. 10 holds Op. 10 No. 3, unless the work is itself one of that set.
        exact = {number for number in theirs if number[2]} or theirs
        return any(n[0] in shared and exact & {n, (*n[:2], "")} for n in ours)
    parts = _parts_of(title)
    runs = {" ".join(parts[start:end]) for start, end in combinations(range(len(parts) + 1), 2)}
    whole_names = (" ".join(_parts_of(name.partition(" (")[0])) for name in names)
    return any(name in runs and _is_particular(name) for name in whole_names)


def _numbers_in(texts: Iterable[str]) -> set[tuple[str, str, str]]:
    """Return each catalogue, number and number within it."""
    found = set()
    for text in texts:
        for word, letter, number, within in _NUMBER.findall(text):
            catalogue = (word or letter).lower()
            found.add((_CATALOGUES.get(catalogue, catalogue), number.replace(" ", ""), within))
    return found


def _parts_of(title: str) -> list[str]:
    parts = (name_key(part) for part in _BREAK.split(_NUMBER.sub(",", title)))
    return [_KEY.sub("", _ORDINAL.sub("", part)) for part in parts if part]


def _is_particular(name: str) -> bool:
    return not _FORM.search(name) or name[-1].isdecimal() or len(name.split()) > 3
