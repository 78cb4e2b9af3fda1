"""The kinds, styles and moods of place that the prior knows, from archetypes.toml."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

import numpy as np

from apps.tagging.places.prior import Floats

FADING = 0.1  # Each of an archetype's tags counts this much less than the one before.


@dataclass(frozen=True)
class Archetypes:
    phrases: list[str]
    starts: list[int]  # Where each archetype's phrases begin.
    tags: list[list[str]]
    mourning: int  # The archetype of a place that `tone_of` finds to mourn.

    def profiles(self, words: Sequence[str]) -> Floats:
        """Return how well each word suits each archetype, as (archetype, word)."""
        return np.array(
            [[1 - FADING * tags.index(w) if w in tags else 0 for w in words] for tags in self.tags]
        )


@cache
def load() -> Archetypes:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    phrases = [entry["like"].lower().split("; ") for entry in table.values()]
    return Archetypes(
        phrases=[phrase for some in phrases for phrase in some],
        starts=list(accumulate(map(len, phrases[:-1]), initial=0)),
        tags=[entry["tags"].lower().split() for entry in table.values()],
        mourning=list(table).index("memorial"),
    )
