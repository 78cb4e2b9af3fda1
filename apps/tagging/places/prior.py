"""A place's tags before anyone has labelled anything: those of the archetypes that it is like."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

TEMPERATURE = 0.06
MARGIN = 0.08  # A text that falls further short of every phrase says nothing at all.
UNDERSTOOD = (
    0.2  # With less likeness in all, a place would take the tags of what it is least unlike.
)
DOUBT = 0.1  # Weakens the tags of a place that is only just understood.

# What a date adds to a word's score, as (years, amounts) to interpolate. Text models read dates
# badly, so they are never shown one.
AGES = {
    "ancient": ([500, 1400, 1650, 1800, 1900], [1.0, 0.6, 0.1, -0.4, -1.0]),
    "modern": ([1800, 1890, 1930, 1970], [-1.0, 0.0, 0.35, 0.8]),
}
CONTRARIES = [("ancient", "modern"), ("bright", "dark"), ("heavy", "lightweight"), ("cold", "warm")]
# No music is both, so a place that asked for both would get music that is neither.
STILL = ["calm", "serene", "tender", "sentimental", "affectionate", "melancholic"]
STIRRING = ["strong", "thrilling", "energetic", "agitated", "animated", "bouncy"]


def likeness(texts: Floats, phrases: Floats, starts: Sequence[int], *, unrelated: float) -> Floats:
    """Return how much each text is like each archetype, as (text, archetype).

    Both arguments hold unit vectors; `starts` is each archetype's first row in `phrases`. With s
    the cosine to an archetype's nearest phrase, this is a softmax of s / TEMPERATURE that has one
    more, unreported, class at `unrelated`. So a row sums to less than 1.
    """
    nearest = np.maximum.reduceat(texts @ phrases.T, starts, axis=1)
    odds = np.exp((nearest - unrelated) / TEMPERATURE)
    odds[nearest.max(axis=1) < unrelated - MARGIN] = 0
    return odds / (1 + odds.sum(axis=1, keepdims=True))


def scores(likeness: Floats, profiles: Floats, years: Floats, words: Sequence[str]) -> Floats:
    """Return scores from 0 to 1 as (place, word), given `profiles` as (archetype, word).

    They are the mean of the profiles weighted by likeness, shifted by the year unless that is NaN.
    Of two contrary words only the stronger stays. A place that is like nothing has only zeros.
    """
    total = likeness.sum(axis=1, keepdims=True)
    result = likeness @ profiles / (DOUBT + total)
    column_of = {word: column for column, word in enumerate(words)}
    for word in AGES.keys() & column_of:
        result[:, column_of[word]] += np.nan_to_num(np.interp(years, *AGES[word]))
    for one, other in CONTRARIES:
        if one in column_of and other in column_of:
            first_wins = result[:, column_of[one]] >= result[:, column_of[other]]
            result[first_wins, column_of[other]] = 0
            result[~first_wins, column_of[one]] = 0
    return _coherent(result.clip(0, 1), words) * (total >= UNDERSTOOD)


def _coherent(scores: Floats, words: Sequence[str]) -> Floats:
    """Weaken the still words of a place that is more stirring than still, and the reverse."""
    sides = np.array([np.isin(words, STILL), np.isin(words, STIRRING)])
    strengths = np.sqrt(scores**2 @ sides.T)
    shortfalls = 1 - (strengths / strengths.max(axis=1, keepdims=True).clip(min=1e-9)) ** 3
    return scores * (1 - shortfalls @ sides)


def between(years: Floats, middles: Sequence[int]) -> Floats:
    """Share each year out between the two nearest middles, as (year, middle). NaN gets zeros."""
    position = np.interp(years, middles, range(len(middles)))
    return np.nan_to_num(1 - np.abs(position[:, None] - np.arange(len(middles)))).clip(min=0)


def unit(rows: Floats) -> Floats:
    """Scale to unit length, but leave a row that says next to nothing short."""
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(min=0.2)
