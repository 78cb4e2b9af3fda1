"""A place's tags before anyone has labelled anything: those of the archetypes that it is like."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

TEMPERATURE = 0.055
DOUBT = 0.1  # Keeps a place that is like nothing from taking the tags of what it is least unlike.

# What a date adds to a word's score, as (years, amounts) to interpolate. Text models read dates
# badly, so they are never shown one.
AGES = {
    "ancient": ([500, 1400, 1650, 1800, 1900], [1.0, 0.6, 0.1, -0.4, -1.0]),
    "modern": ([1800, 1890, 1930, 1970], [-1.0, 0.0, 0.35, 0.8]),
}
CONTRARIES = [("ancient", "modern"), ("bright", "dark"), ("heavy", "lightweight"), ("cold", "warm")]


def likeness(texts: Floats, phrases: Floats, starts: Sequence[int], *, unrelated: float) -> Floats:
    """Return how much each text is like each archetype, as (text, archetype).

    Both arguments hold unit vectors; `starts` is each archetype's first row in `phrases`. With s
    the cosine to an archetype's nearest phrase, this is a softmax of s / TEMPERATURE that has one
    more, unreported, class at `unrelated`. So a row sums to less than 1.
    """
    nearest = np.maximum.reduceat(texts @ phrases.T, starts, axis=1)
    odds = np.exp((nearest - unrelated) / TEMPERATURE)
    return odds / (1 + odds.sum(axis=1, keepdims=True))


def scores(likeness: Floats, profiles: Floats, years: Floats, words: Sequence[str]) -> Floats:
    """Return scores from 0 to 1 as (place, word), given `profiles` as (archetype, word).

    They are the mean of the profiles weighted by likeness, shifted by the year unless that is NaN.
    Of two contrary words only the stronger stays.
    """
    result = likeness @ profiles / (DOUBT + likeness.sum(axis=1, keepdims=True))
    column_of = {word: column for column, word in enumerate(words)}
    for word in AGES.keys() & column_of:
        result[:, column_of[word]] += np.nan_to_num(np.interp(years, *AGES[word]))
    for one, other in CONTRARIES:
        if one in column_of and other in column_of:
            first_wins = result[:, column_of[one]] >= result[:, column_of[other]]
            result[first_wins, column_of[other]] = 0
            result[~first_wins, column_of[one]] = 0
    return result.clip(0, 1)
