"""The tracks whose titles name a place or its city. docs/researchers/knowledge.md has the rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

from apps.core.array_tables import Directory
from apps.knowledge.graph import gazetteer
from apps.knowledge.mentions import cues
from apps.knowledge.mentions.words import (
    COMMON,
    REMEMBERED,
    VERY_COMMON,
    WORD,
    is_unspaced,
    key_of,
    keys_in,
    usage,
)
from apps.knowledge.rdf.names import split_place

SHORTEST = 4  # Letters of a name. One without spaces needs half as many characters.
# So large a city is what its name means, though the word is common: London, but not Reading.
FAMOUS_POPULATION = 500_000
# The same for a word that is common in another language: Salzburg, but not Largo.
KNOWN_POPULATION = 100_000
# "Salzburger", "Londoner", "Parisian" and "w Krakowie".
CITY_ENDINGS = ("", "er", "ian", "ien", "ienne", "ie")
LOCATIVES = frozenset(["in", "near", "from", "over", "at"])
CLUE_WORDS = 4  # The last of a name, which stand for all of it.


@dataclass(frozen=True, eq=False)
class TitleIndex:
    """Titles by their words. Titles and answers go by tracks' ids."""

    directory: Directory

    @classmethod
    def of(cls, titles: Mapping[int, str]) -> Self:
        return cls(Directory.of((pk, text.encode(), keys_in(text)) for pk, text in titles.items()))

    def naming_place(self, name: str) -> list[int]:
        """A name of ordinary words, such as Old Church, could be anywhere's."""
        words, keys = _name_of(name)
        if not (keys and self.directory.find(*keys)) or _is_ordinary(*words):
            return []
        return [pk for pk, _, _ in _in_a_row(keys, self.directory.having(*keys))]

    def naming_city(self, name: str, country: str) -> list[int]:
        if (name, country) not in self._cities:
            self._cities[name, country] = self._naming_city(name, country)
        return self._cities[name, country]

    def clues_of(self, track_id: int) -> list[str]:
        """A title names a place only if one of these is among `clues_to` its name or its city."""
        keys = keys_in((self.directory.get(track_id) or b"").decode())
        return [
            _clue(keys[start:end])
            for end in range(1, len(keys) + 1)
            for start in range(max(end - CLUE_WORDS, 0), end)
        ]

    @cached_property
    def _cities(self) -> dict[tuple[str, str], list[int]]:
        return {}

    def _naming_city(self, name: str, country: str) -> list[int]:
        words, keys = _name_of(name)
        found = [
            (pk, before, ending)
            for ending, phrase in _endings(keys)
            for pk, title, before in _in_a_row(phrase, self.directory.having(*phrase))
            if before not in cues.SAINTS | {"new"} and not (ending == "er" and _is_english(title))
        ]
        if found and not _is_plain_city(words, country):
            found = [one for one in found if one[1] in LOCATIVES and not one[2]]
        return sorted({pk for pk, _, _ in found})


@lru_cache(REMEMBERED)
def clues_to(name: str, *, is_city: bool) -> list[str]:
    keys = _name_of(name)[1]
    if is_city:
        return [_clue(phrase) for _, phrase in _endings(keys)]
    return [_clue(keys)] if keys else []


def _clue(keys: list[str]) -> str:
    return f"title {' '.join(keys[-CLUE_WORDS:])}"


def _endings(keys: list[str]) -> list[tuple[str, list[str]]]:
    """Return each ending that a city's name may take, and the name's words with it."""
    if not keys:
        return []
    *others, last = keys
    endings = CITY_ENDINGS if len(last) > SHORTEST else [""]
    return [(ending, [*others, last + ending]) for ending in endings]


def _in_a_row(keys: list[str], titles: Mapping[int, bytes]) -> list[tuple[int, str, str]]:
    """Return the titles that have these words in a row, each with the word before them."""
    found = []
    for pk, record in titles.items():
        own = keys_in(title := record.decode())
        at = next((n for n in range(len(own)) if own[n : n + len(keys)] == keys), None)
        if at is not None:
            found.append((pk, title, own[at - 1] if at else ""))
    return found


@lru_cache(REMEMBERED)
def _name_of(name: str) -> tuple[list[str], list[str]]:
    """Return its words and their keys, less "The" and what only tells it from its namesakes."""
    words = WORD.findall(split_place(name)[0])
    if words and words[0].lower() == "the":
        del words[0]
    letters = sum(2 if is_unspaced(word) else len(word) for word in words)
    return (words, keys_in(" ".join(words))) if letters >= SHORTEST else ([], [])


@lru_cache(REMEMBERED)
def _is_ordinary(*words: str) -> bool:
    if any(map(is_unspaced, words)):
        return False
    uses = [usage(word) for word in words if word.isalpha()]
    if len(uses) == 1:  # "Aquarium" and "Rathaus" are no more particular than "Castle".
        return uses[0].english > 0 or uses[0].most >= COMMON or _is_compound("".join(words))
    return all(use.most >= COMMON for use in uses) and not any(map(_is_famous_city, words))


def _is_compound(word: str) -> bool:
    """Every town has a Stadtpark."""
    cuts = range(SHORTEST, len(word) - SHORTEST + 1)
    return any(min(usage(word[:at]).most, usage(word[at:]).most) >= VERY_COMMON for at in cuts)


def _is_english(title: str) -> bool:
    """In English a Hamburger is food."""
    return all(usage(word).english for word in WORD.findall(title))


def _is_famous_city(word: str) -> bool:
    """There is only one Brooklyn Bridge."""
    city = gazetteer.usual_city(word) if usage(word).travels else None
    return bool(city and city.population >= FAMOUS_POPULATION)


def _is_plain_city(words: list[str], country: str) -> bool:
    """Say whether the name needs no "in" before it to mean the city."""
    if is_unspaced(words[0]):
        return True
    spellings = [(usage(word), usage(key_of(word))) for word in words]
    if all(any(use.is_english for use in uses) for uses in spellings):
        population = FAMOUS_POPULATION
    elif all(any(use.most >= VERY_COMMON for use in uses) for uses in spellings):
        population = KNOWN_POPULATION
    else:
        return True
    city = gazetteer.usual_city(" ".join(words))
    return bool(city and city.population >= population and country in ("", city.country))
