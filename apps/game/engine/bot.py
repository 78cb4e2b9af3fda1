"""A partner who cannot hear, and guesses from what is on record about a track."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from random import Random

from apps.game.categories import Category
from apps.game.word_match import MAX_WORD_LENGTH, key

MAX_WORDS = 16
SPEAKS_BETWEEN = (0.06, 0.8)  # Fractions of the round, which leave time to answer its last word.

# No catalogue lists instruments, so like a person it tries those that a title or a genre suggests.
USUAL_INSTRUMENTS = {
    "classical": ["piano", "violin", "strings", "choir"],
    "medieval": ["choir", "flute", "harp", "lute"],
    "opera": ["voice", "strings", "orchestra", "piano"],
    "folk": ["guitar", "violin", "flute", "harp"],
    "electronic": ["synthesiser", "drums", "bass"],
    "hiphop": ["drums", "vocals", "bass"],
    "jazz": ["piano", "saxophone", "drums", "trumpet"],
    "pop": ["vocals", "guitar", "drums", "piano"],
    "rock": ["guitar", "drums", "bass", "vocals"],
}
COMMONEST_INSTRUMENTS = ["piano", "guitar", "drums"]
NAMED_IN_TITLES = {
    key(name): name
    for name in chain(["cello", "clarinet", "harpsichord", "organ"], *USUAL_INSTRUMENTS.values())
}
_AFTER_MAIN_TITLE = re.compile(r"[,:(\[]| - | in [A-G]\b| No\. ")


@dataclass(frozen=True)
class Knowledge:
    title: str
    musicians: Sequence[str] = ()
    genres: Sequence[str] = ()
    tags: Sequence[str] = ()
    agreed: Sequence[tuple[Category, str]] = ()  # Players' words, commonest first.


def guesses(
    knowledge: Knowledge, round_s: float, random: Random
) -> list[tuple[Category, str, float]]:
    """Return (category, text, seconds in): the best word of each category, then the next best."""
    columns = [
        list({key(text): (category, text) for text in _ideas(knowledge, category)}.values())
        for category in Category
    ]
    in_turn = filter(None, chain.from_iterable(zip_longest(*columns)))
    words = [word for word in in_turn if 0 < len(word[1]) <= MAX_WORD_LENGTH][:MAX_WORDS]
    times = sorted(round(round_s * random.uniform(*SPEAKS_BETWEEN), 2) for _ in words)
    return [(category, text, at_s) for (category, text), at_s in zip(words, times, strict=True)]


def _ideas(knowledge: Knowledge, category: Category) -> Iterator[str]:
    yield from [text for where, text in knowledge.agreed if where == category][:3]
    match category:
        case Category.GENRE:
            yield from map(str.lower, knowledge.genres)
        case Category.INSTRUMENT:
            named = map(key, knowledge.title.split())
            yield from (NAMED_IN_TITLES[word] for word in named if word in NAMED_IN_TITLES)
            for genre in knowledge.genres or [""]:
                yield from USUAL_INSTRUMENTS.get(key(genre), COMMONEST_INSTRUMENTS)
        case Category.ARTIST:
            for name in knowledge.musicians[:2]:
                yield from [*name.split()[-1:], name]
        case Category.TITLE:
            yield _AFTER_MAIN_TITLE.split(knowledge.title)[0].strip()
        case Category.MISCELLANEOUS:
            yield from map(str.lower, knowledge.tags)
