"""The forms under which names are indexed and looked up."""

import re

from apps.core.names import fold

_QUALIFIED = re.compile(r"(.+?)(?:, | \()(.+?)\)?")
_BRACKETED = re.compile(r"(.+?) \((.+)\)")
_PLAIN = re.compile(r"[A-Za-z0-9]+(?: [A-Za-z0-9]+)*")
_SUFFIXES = {"i", "ii", "iii", "jr", "sr"}


def name_key(name: str) -> str:
    """Return one key for "The Church of Saint Mark" and "church of St. Mark"."""
    return f" {_fold(name)} ".replace(" saint ", " st ").strip().removeprefix("the ")


def split_place(title: str) -> tuple[str, str]:
    """Split "Paris, Texas" or "Halle (Saale)" into the name and what tells it from others."""
    match = _QUALIFIED.fullmatch(title)
    return (match[1], match[2]) if match else (title, "")


def split_musician(title: str) -> tuple[str, str]:
    """Split "Solace (band)" likewise. A comma belongs to the name, as in "Earth, Wind & Fire"."""
    match = _BRACKETED.fullmatch(title) if title.endswith(")") else None
    return (match[1], match[2]) if match else (title, "")


def keys_of(title: str) -> set[str]:
    """Return the keys that find a title, whether it is a place's or a musician's."""
    if "," not in title and "(" not in title:
        return {name_key(title)}
    return {name_key(name) for name in {split_place(title)[0], split_musician(title)[0]}}


def words_of(name: str) -> list[str]:
    """Return a person's given names and then the surname."""
    words = _fold(split_musician(name)[0]).split()
    return words[:-1] if len(words) > 1 and words[-1] in _SUFFIXES else words


def _fold(name: str) -> str:
    """An import folds every name in a graph, and most have nothing to lose but their capitals."""
    return name.lower() if _PLAIN.fullmatch(name) else fold(name)
