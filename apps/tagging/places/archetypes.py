"""The kinds, styles and moods of place that the prior knows, from archetypes.toml."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

import numpy as np

from apps.tagging.places.facts import Terms
from apps.tagging.places.prior import Floats

FADING = 0.1  # Each of an archetype's tags counts this much less than the one before.

# Made-up names. The text model puts every word that it does not know near these.
NONSENSE = (
    *("brenvik", "tolmaz", "okuda", "szarnow", "kelmar", "vasquel", "drumlo", "harnberg"),
    *("piombetti", "qarat", "ulvéni", "zhomu", "mardin tal", "san velo", "karlsrode", "wexcombe"),
)
# What buildings of each time tend to feel like. A place lies between two of them.
PERIODS = {
    -500: "ancient open spiritual",
    1000: "ancient dark heavy cold",
    1250: "ancient heavy strong",
    1400: "ancient strong thrilling",
    1550: "serene warm calm open",
    1690: "strong bright colorful animated",
    1760: "lightweight tender bright",
    1860: "sentimental warm affectionate",
    1960: "modern open",
}


@dataclass(frozen=True)
class Archetypes:
    names: list[str]
    phrases: list[str]
    starts: list[int]  # Where each archetype's phrases begin.
    terms: list[Terms]
    all_terms: Terms
    tags: list[list[str]]
    sensitivities: list[str]
    are_dated: list[bool]

    def named_in(self, text: str) -> list[bool]:
        if not self.all_terms.occur_in(text):
            return [False] * len(self.terms)
        return [terms.occur_in(text) for terms in self.terms]


def profiles(tag_lists: Sequence[Sequence[str]], words: Sequence[str]) -> Floats:
    """Return how well each word suits each list of tags, as (list, word)."""
    return np.array(
        [[1 - FADING * tags.index(w) if w in tags else 0 for w in words] for tags in tag_lists]
    )


@cache
def load() -> Archetypes:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    phrases = [entry["like"].lower().split("; ") for entry in table.values()]
    return Archetypes(
        names=list(table),
        phrases=[phrase for some in phrases for phrase in some],
        starts=list(accumulate(map(len, phrases[:-1]), initial=0)),
        terms=[Terms(entry.get("words", "")) for entry in table.values()],
        all_terms=Terms(" ".join(entry.get("words", "") for entry in table.values())),
        tags=[entry["tags"].lower().split() for entry in table.values()],
        sensitivities=[entry.get("sensitivity", "none") for entry in table.values()],
        are_dated=[entry.get("dated", False) for entry in table.values()],
    )
