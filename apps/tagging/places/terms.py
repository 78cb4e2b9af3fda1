"""Finding the words of a list in a text, whatever their case and accents."""

from functools import lru_cache

from apps.core.names import fold

MAX_WORD_LENGTH = 40  # Anything longer is a sentence, in a script that has no spaces.


class Terms:
    """Terms are separated by spaces. A * stands for the rest of a word, and a + joins two words."""

    def __init__(self, terms: str) -> None:
        self._fragments = [
            ("" if term.startswith("*") else " ") + fold(term) + ("" if term.endswith("*") else " ")
            for term in terms.split()
        ]

    def occur_in(self, text: str) -> bool:
        # Several times faster than a regular expression of as many alternatives.
        return any(map(_folded(text).__contains__, self._fragments))

    def found_in(self, text: str) -> list[str]:
        """Return the words that occur, as the text spells them."""
        found = filter(_folded(text).__contains__, self._fragments)
        return [_spelling(fragment, text) for fragment in found]


@lru_cache(maxsize=64)
def _folded(text: str) -> str:
    return f" {fold(text)} "


def _spelling(fragment: str, text: str) -> str:
    words = text.split()
    for count in range(1, len(fragment.split()) + 1):
        for start in range(len(words)):
            run = " ".join(words[start : start + count])
            if len(run) <= MAX_WORD_LENGTH and fragment in f" {fold(run)} ":
                return run.strip(".,;:!?()\"'“”„«»")
    return fragment.strip()
