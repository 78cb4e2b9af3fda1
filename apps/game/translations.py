"""The common genres, instruments and moods in each language, so that "Klavier" meets "piano"."""

import csv
from functools import cache
from pathlib import Path

from apps.game.word_match import Keys, key

TABLE = Path(__file__).with_name("data") / "translations.csv"
ENGLISH = "en"
FORGIVES_TYPO_FROM = 7  # With fewer letters, "Maria" would be "marcia".


class Translations:
    """`rows` give each word's spellings by language, the usual one first."""

    def __init__(self, rows: list[dict[str, list[str]]]) -> None:
        self.rows = rows
        self.english = {
            key(spelling): row[ENGLISH][0]
            for row in rows
            for spellings in row.values()
            for spelling in spellings
        }
        # A typo of an English word matches that as it is, and may be a name such as Sting.
        own = {key(spelling) for row in rows for spelling in row[ENGLISH]}
        foreign = self.english.keys() - own
        self._long = Keys(found for found in foreign if len(found) >= FORGIVES_TYPO_FROM)
        self._own = Keys(own)

    def in_english(self, text: str) -> str:
        """Return the word's English, or else the text itself."""
        if (found := key(text)) not in self.english and not self._own.matching(found):
            found = self._long.matching(found) or found
        return self.english.get(found, text)

    def words_in(self, language: str) -> dict[str, str]:
        """Return the usual words of one language, by the key of the English."""
        return {key(row[ENGLISH][0]): row[language][0] for row in self.rows if row.get(language)}


@cache
def translations() -> Translations:
    with TABLE.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return Translations([{code: cell.split("|") for code, cell in row.items()} for row in rows])
