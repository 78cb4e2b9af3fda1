"""Suggesting tags for places: the prior, what people's labels add, and the choice of a few."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from apps.tagging.agreement import Flags
from apps.tagging.places import archetypes, prior
from apps.tagging.places.facts import Facts
from apps.tagging.places.meanings import Meanings
from apps.tagging.places.prior import Floats, between, unit
from apps.tagging.places.remembrance import mentions_death
from apps.tagging.places.sensitivity import REMEMBRANCE, WORSHIP

# In taggers: labels of this weight move an identical place half way to them.
PENALTIES = 4.0 ** np.arange(1, 7)
NOISE = 1.5  # The variance of a label of weight 1, about what places like it would be given.
ERAS = [0, 1100, 1400, 1600, 1750, 1850, 1920, 2000]


def features_of(meaning: Floats, likeness: Floats, years: Floats) -> Floats:
    """Join what a place's texts mean, what it is like, and its era, at about unit length.

    There is no constant among them, so a label says nothing of a place with nothing in common.
    """
    return np.hstack([0.7 * meaning, 0.65 * unit(likeness), 0.3 * between(years, ERAS)])


def corrected(
    prior: Floats, features: Floats, shares: NDArray[np.float32], weights: NDArray[np.float32]
) -> Floats:
    """Return the prior plus its predicted error, from 0 to 1, as (place, word)."""
    result = prior.copy()
    # Words that were put to the same people about the same places share one decomposition.
    groups: dict[bytes, list[int]] = {}
    for word in np.flatnonzero(weights.any(axis=0)).tolist():
        groups.setdefault(weights[:, word].tobytes(), []).append(word)
    for words in groups.values():
        rows = np.flatnonzero(weights[:, words[0]])
        scale = np.sqrt(weights[rows, words[0], None], dtype=np.float64)
        errors = (shares[rows] - prior[rows])[:, words]
        result[:, words] += features @ _fit(scale * features[rows], scale * errors)
    return result.clip(0, 1)


def _fit(features: Floats, errors: Floats) -> Floats:
    """Return ridge coefficients as (feature, word), averaged over PENALTIES by their evidence.

    So labels that agree with each other are followed closely, while scattered ones leave the prior
    nearly alone. With l the eigenvalues of X'X and z the projections of X'y on its eigenvectors,
    twice the log marginal likelihood of penalty a is sum(z^2 / (l + a) / NOISE - log(1 + l / a)).
    """
    eigenvalues, eigenvectors = np.linalg.eigh(features.T @ features)
    projections = eigenvectors.T @ (features.T @ errors)
    inverses = 1 / (eigenvalues + PENALTIES[:, None])
    complexity = np.log1p(eigenvalues / PENALTIES[:, None]).sum(axis=1, keepdims=True)
    credence = softmax((inverses @ projections**2 / NOISE - complexity) / 2, axis=0)
    return eigenvectors @ (projections * (inverses.T @ credence))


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
    features = features_of(meanings.vectors, likeness, years)
    scores = corrected(expected, features, labels.shares, labels.weights)

    # No amount of learning may make light of the dead, so these rules come after it.
    word_is = np.array(words, str)
    sombre = np.array([mentions_death(place) for place in places])
    sombre |= (expected[:, word_is == MOURNFUL] >= SOMBRE_FROM).any(axis=1)
    scores[np.outer(sombre, word_is == FRIVOLOUS)] = 0
    scores[np.outer(mourns, np.isin(word_is, list(LIVELY)))] = 0
    required = np.outer(mourns, word_is == MOURNFUL)
    scores[required] = 1
    return scores, choose(scores + required, opposed, labels.held)
