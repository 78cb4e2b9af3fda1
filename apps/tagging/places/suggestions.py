"""Suggesting tags for places: the prior, what people's labels add, and the choice of a few."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from apps.tagging.agreement import Flags
from apps.tagging.places import archetypes, learner, prior
from apps.tagging.places.facts import Facts
from apps.tagging.places.meanings import Meanings
from apps.tagging.places.prior import Floats
from apps.tagging.places.remembrance import mentions_death
from apps.tagging.places.sensitivity import REMEMBRANCE, WORSHIP

# The score that a place's first, second, ... tag needs. There is no seventh.
NEEDED = np.array([0.3, 0.15, 0.15, 0.15, 0.3, 0.55, np.inf])


def choose(scores: Floats, opposed: Flags, held: Flags) -> Flags:
    """Take each place's best words in turn, but none opposed to one that it holds or has taken.

    `opposed` is (word, word) and symmetrical; the other arrays are (place, word).
    """
    places = np.arange(len(scores))
    chosen = np.zeros(scores.shape, bool)
    barred = held @ opposed
    for words in np.argsort(-scores, axis=1, kind="stable").T:
        taken = (scores[places, words] >= NEEDED[chosen.sum(axis=1)]) & ~barred[places, words]
        chosen[places, words] = taken
        barred[taken] |= opposed[words[taken]]
    return chosen


MOURNFUL = "sad"
FRIVOLOUS = "bouncy"
LIVELY = {FRIVOLOUS, "animated", "energetic", "thrilling", "lightweight", "colorful"}
SOMBRE_FROM = 0.4  # A prior this sad bars the frivolous word, whatever the text's own words.
# What a sensitivity adds to the likeness of an archetype. Remembrance outweighs all the texts.
MEMORIAL, SANCTUARY = 4.0, 1.0
PERIOD = 1.0  # How much its year says of a dated building, beside what it is.


@dataclass(frozen=True)
class Labels:
    """What people have said. Every array is (place, tag)."""

    shares: NDArray[np.float32]
    weights: NDArray[np.float32]  # Zero where there is nothing to learn from.
    held: Flags  # The tags that a place has whatever is suggested.


def suggest(
    places: Sequence[Facts],
    meanings: Meanings,
    sensitivities: Sequence[str],
    words: Sequence[str],
    opposed: Flags,
    labels: Labels,
) -> tuple[Floats, Flags]:
    """Return each word's score from 0 to 1, and the words chosen, both as (place, word).

    `opposed` is (word, word). A place's row depends only on its own facts and the labelled places.
    """
    known = archetypes.load()
    words = [word.casefold() for word in words]
    mourns, worships = (np.equal(sensitivities, value) for value in (REMEMBRANCE, WORSHIP))
    likeness = meanings.likeness.copy()
    likeness[mourns, known.names.index("memorial")] += MEMORIAL
    likeness[worships, known.names.index("sanctuary")] += SANCTUARY

    years = np.array([place.year for place in places], np.float64)
    dated = PERIOD * (likeness @ known.are_dated) * ~mourns
    periods = dated[:, None] * prior.between(years, list(archetypes.PERIODS))
    profiles = archetypes.profiles(
        [*known.tags, *map(str.split, archetypes.PERIODS.values())], words
    )
    expected = prior.scores(np.hstack([likeness, periods]), profiles, years, words)
    features = learner.features(meanings.vectors, likeness, years)
    scores = learner.corrected(expected, features, labels.shares, labels.weights)

    # No amount of learning may make light of the dead, so these rules come after it.
    word_is = np.array(words, str)
    sombre = np.array([mentions_death(place) for place in places])
    sombre |= (expected[:, word_is == MOURNFUL] >= SOMBRE_FROM).any(axis=1)
    scores[np.outer(sombre, word_is == FRIVOLOUS)] = 0
    scores[np.outer(mourns, np.isin(word_is, list(LIVELY)))] = 0
    required = np.outer(mourns, word_is == MOURNFUL)
    scores[required] = 1
    return scores, choose(scores + required, opposed, labels.held)
