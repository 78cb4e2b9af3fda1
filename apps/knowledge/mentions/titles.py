"""The tracks whose titles name a place or its city. docs/researchers/knowledge.md has the rules."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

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


class TitleIndex:
    """Each name is looked up once, by its rarest word. Titles and answers go by tracks' ids."""

    def __init__(self, titles: Mapping[int, str]) -> None:
        self._titles = titles
        having: dict[str, list[int]] = defaultdict(list)
        for pk, title in sorted(titles.items()):
            for key in keys_in(title):
                having[key].append(pk)
        self._having = dict(having)
        self._cities: dict[tuple[str, str], list[int]] = {}

    def naming_place(self, name: str) -> list[int]:
        """A name of ordinary words, such as Old Church, could be anywhere's."""
        words = _words_of(name)
        keys = keys_in(" ".join(words))
        if not keys or not all(key in self._having for key in keys) or _is_ordinary(*words):
            return []
        return [pk for pk, _ in self._with(keys)]

    def naming_city(self, name: str, country: str) -> list[int]:
        if (name, country) not in self._cities:
            self._cities[name, country] = self._naming_city(name, country)
        return self._cities[name, country]

    def _naming_city(self, name: str, country: str) -> list[int]:
        if not (words := _words_of(name)):
            return []
        *others, last = keys_in(" ".join(words))
        found = [
            (pk, before, ending)
            for ending in (CITY_ENDINGS if len(last) > SHORTEST else [""])
            for pk, before in self._with([*others, last + ending])
            if before not in cues.SAINTS | {"new"}
            and not (ending == "er" and _is_english(self._titles[pk]))
        ]
        if found and not _is_plain_city(words, country):
            found = [one for one in found if one[1] in LOCATIVES and not one[2]]
        return sorted({pk for pk, _, _ in found})

    def _with(self, keys: list[str]) -> list[tuple[int, str]]:
        """Return the titles that have these words in a row, each with the word before them."""
        found = []
        rarest, *others = sorted((self._having.get(key, []) for key in keys), key=len)
        for pk in dict.fromkeys(rarest):
            if not all(_has(track_ids, pk) for track_ids in others):
                continue
            own = keys_in(self._titles[pk])
            at = next((n for n in range(len(own)) if own[n : n + len(keys)] == keys), None)
            if at is not None:
                found.append((pk, own[at - 1] if at else ""))
        return found


def _has(ascending: list[int], pk: int) -> bool:
    at = bisect_left(ascending, pk)
    return ascending[at : at + 1] == [pk]


def _words_of(name: str) -> list[str]:
    """Leave out "The", and what only tells the place from its namesakes."""
    words = WORD.findall(split_place(name)[0])
    if words and words[0].lower() == "the":
        del words[0]
    letters = sum(2 if is_unspaced(word) else len(word) for word in words)
    return words if letters >= SHORTEST else []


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
