"""A partner who cannot hear, and guesses from what is on record about a track."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from random import Random

from apps.game.categories import Category
from apps.game.word_match import MAX_WORD_LENGTH, key

MAX_WORDS = 20
AGREED_WORDS = 3  # In each category.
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

    @property
    def agreed_most(self) -> Iterator[tuple[Category, str]]:
        for category in Category:
            yield from [word for word in self.agreed if word[0] == category][:AGREED_WORDS]


def guesses(
    knowledge: Knowledge, round_s: float, random: Random
) -> list[tuple[Category, str, float]]:
    """Return (category, text, seconds in): the best word of each category, then the next best.

    Facts come first, so that nothing which players agree on can crowd out a right answer.
    """
    ideas = [*facts(knowledge), *knowledge.agreed_most, *_hunches(knowledge)]
    columns = [
        list({key(text): (category, text) for where, text in ideas if where == category}.values())
        for category in Category
    ]
    in_turn = filter(None, chain.from_iterable(zip_longest(*columns)))
    words = [word for word in in_turn if 0 < len(word[1]) <= MAX_WORD_LENGTH][:MAX_WORDS]
    times = sorted(round(round_s * random.uniform(*SPEAKS_BETWEEN), 2) for _ in words)
    return [(category, text, at_s) for (category, text), at_s in zip(words, times, strict=True)]


def facts(knowledge: Knowledge) -> Iterator[tuple[Category, str]]:
    """Yield the track's genres, musicians and title, as people would type them."""
    for genre in knowledge.genres:
        yield Category.GENRE, genre.lower()
    for name in knowledge.musicians[:2]:
        yield from ((Category.ARTIST, text) for text in [*name.split()[-1:], name])
    yield Category.TITLE, _AFTER_MAIN_TITLE.split(knowledge.title)[0].strip()
    yield Category.TITLE, knowledge.title


def _hunches(knowledge: Knowledge) -> Iterator[tuple[Category, str]]:
    named = map(key, knowledge.title.split())
    instruments = [NAMED_IN_TITLES[word] for word in named if word in NAMED_IN_TITLES]
    for genre in knowledge.genres or [""]:
        instruments += USUAL_INSTRUMENTS.get(key(genre), COMMONEST_INSTRUMENTS)
    yield from ((Category.INSTRUMENT, instrument) for instrument in instruments)
    yield from ((Category.MISCELLANEOUS, tag.lower()) for tag in knowledge.tags)
