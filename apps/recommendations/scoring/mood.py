"""How strongly tracks and places have each word, and how close a track is to a place's mood."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np
from numpy.typing import NDArray

from apps.recommendations.scoring.groups import Flags, Indices
from apps.tagging.agreement import MIN_PERCENT, Basis, Evidence

Floats = NDArray[np.float32]

# Log-odds: of a person's yes and no, and of a tagger's yes that comes with no probability.
YES, NO, UNGRADED = 3.5, -2.0, 1.5
# Towards this, more certainty says ever less of how strongly a track has the word.
SATURATION = 4.0
LOG_ODDS_PER_SHARE = 12  # Of the votes, from the share at which a word is agreed.
PREDICTION_VOTES = 3  # A prediction counts as this many taggers.
# A word on which the library hardly varies, or a track that is all but average, is not stretched.
LEAST_SPREAD, LEAST_DISTANCE = 1.0, 0.3
OPPOSED = 0.15  # What the opposite of a place's tag counts against a track, of its weightiest tag.
# Closeness to every track is summed in 16-bit integers, which takes half as long as in floats.
VALUE_STEPS, WEIGHT_STEPS, MOST_VALUE = 48, 120, 5
FIRST_DEPTH, DEEPENING = 256, 8
SAMPLED = 32  # One track in so many shows how close the closest are.


def track_strengths(evidence: Evidence, probabilities: Floats) -> Floats:
    """Return (track, tag) log-odds, above zero where the best evidence gives the track the tag.

    `probabilities` is NaN where the tagger gave none. Within what people settled, it still grades.
    """
    odds = _log_odds(probabilities) - _log_odds(_threshold(probabilities, evidence.predicted))
    odds = np.where(np.isnan(odds), np.where(evidence.predicted, UNGRADED, NO).astype("f4"), odds)

    voted = evidence.offered > 0
    offered, chosen = evidence.offered[voted], evidence.chosen[voted]
    votes = LOG_ODDS_PER_SHARE * (chosen - offered * MIN_PERCENT / 100)
    odds[voted] = (votes + PREDICTION_VOTES * odds[voted]) / (offered + PREDICTION_VOTES)

    is_decided = (evidence.basis == Basis.CURATOR) | (evidence.basis == Basis.DEMO)
    np.maximum(odds, is_decided * np.float32(YES), out=odds, where=evidence.best)
    np.minimum(odds, is_decided * np.float32(NO), out=odds, where=~evidence.best)
    return odds


def place_strengths(evidence: Evidence, probabilities: Floats) -> Floats:
    """Return (place, tag) strengths: from 0.5 to 1 for a place's tags, and else 0."""
    shares = evidence.chosen / np.maximum(evidence.offered, 1)
    grades = np.where(evidence.basis == Basis.CROWD, shares, 1)
    grades = np.where(evidence.basis == Basis.PREDICTION, probabilities, grades)
    return (evidence.best * (1 + np.nan_to_num(grades, nan=1)) / 2).astype(np.float32)


def chances(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-log_odds))


@dataclass(frozen=True)
class Mood:
    """What a place feels like."""

    strengths: Floats  # By tag.
    suggested: Flags | np.bool_ = np.False_  # Those of its tags that only a machine gave it.

    @property
    def doubt(self) -> float:
        """The share of its tags that are only suggested."""
        return np.count_nonzero(self.suggested) / max(self.words.size, 1)

    @cached_property
    def tags(self) -> Flags:
        return self.strengths > 0

    @cached_property
    def words(self) -> Indices:
        return np.flatnonzero(self.strengths)


def place_moods(evidence: Evidence, probabilities: Floats) -> list[Mood]:
    suggested = evidence.best & ~evidence.human
    return list(map(Mood, place_strengths(evidence, probabilities), suggested))


class Closeness:
    """Of every track to one mood: about 0 for an average track, and 1 or more for the best."""

    def __init__(self, steps: NDArray[np.int16], unit: float) -> None:
        self._steps, self._unit = steps, unit
        self._heads: dict[int, tuple[Indices, float]] = {}

    def of(self, tracks: Indices) -> Floats:
        return self._steps.take(tracks) * np.float32(self._unit)

    def closest(self) -> Iterator[tuple[Indices, float]]:
        """Yield ever more of the closest tracks, each time with a closeness that no other has."""
        depth, steps = FIRST_DEPTH, self._steps
        while 2 * depth < len(steps):
            if depth not in self._heads:
                cut = np.partition(steps[::SAMPLED], -depth // SAMPLED).item(-depth // SAMPLED)
                self._heads[depth] = np.flatnonzero(steps >= cut), cut * self._unit
            yield self._heads[depth]
            depth *= DEEPENING
        yield np.arange(len(steps)), -inf


class MoodSpace:
    """The tracks' strengths, set against those of the whole library.

    Each word is standardised. Each track is then divided by the root of its distance from the
    average one. So what it has beyond a place's mood counts against it, and the most extreme tracks
    are not the closest to every mood on their side.
    """

    def __init__(self, strengths: Floats, tags: Flags, opposed: Flags) -> None:
        """`opposed` is (tag, tag), and the others (track, tag)."""
        self.opposed, self.is_blank = opposed, not tags.any()
        self._tags, self._chances = tags, chances(strengths)

        known = _saturated(strengths[(strengths != NO).any(axis=1)])
        count = max(len(known), 1)
        self._centre = (known.sum(axis=0, dtype=float) / count).astype(np.float32)
        known -= self._centre
        covariances = known.T @ known / count
        self._spread = np.maximum(np.sqrt(covariances.diagonal()), LEAST_SPREAD)
        self._agreement = (1 + covariances / np.outer(self._spread, self._spread)) / 2
        np.fill_diagonal(self._agreement, 1)
        vectors = self.vectors(strengths).T.clip(-MOST_VALUE, MOST_VALUE)
        self._vectors = np.rint(vectors * VALUE_STEPS).astype(np.int16, order="C")

    def vectors(self, strengths: Floats) -> Floats:
        """Take and return (track, tag). A vector times a place's weights is their closeness."""
        scores = (_saturated(strengths) - self._centre) / self._spread
        squares = np.einsum("ij,ij->i", scores, scores)[:, None] / max(scores.shape[1], 1)
        scores /= np.maximum(squares, LEAST_DISTANCE**2) ** 0.25
        return scores

    def weights(self, strengths: Floats) -> Floats:
        """Return what each word counts for or against a track, for one place or for a row each.

        A word counts more, the more it goes with the place's other words in this library.
        """
        has = strengths > 0
        weights = strengths * (strengths @ self._agreement)
        weights -= OPPOSED * weights.max(axis=-1, keepdims=True, initial=0) * self.clashing(has)
        return weights / np.maximum(np.sum(weights * has, axis=-1, keepdims=True), 1e-9)

    def clashing(self, tags: Flags) -> Flags:
        """Return the tags that are opposed to one of a place's, and that the place lacks."""
        return tags @ self.opposed & ~tags

    def closeness(self, mood: Mood) -> Closeness:
        weights = self.weights(mood.strengths)
        steps = WEIGHT_STEPS / max(np.abs(weights).sum(), 1)
        total = np.zeros(self._vectors.shape[1], np.int16)
        for vector, weight in zip(self._vectors, (weights * steps).tolist(), strict=True):
            if weight:
                total += round(weight) * vector
        return Closeness(total, 1 / float(steps * VALUE_STEPS))

    def most_telling(self, mood: Mood, tracks: Indices) -> Indices:
        """Return the mood's words for each track, from the one that most sets it apart."""
        parts = self._vectors[mood.words[None], tracks[:, None]] * mood.strengths[mood.words]
        return mood.words[np.argsort(-parts, kind="stable")]

    def having(self, tracks: Indices, sets: Floats) -> Flags:
        """Return, as (set, track), who has a tag of each of these sets, given as (tag, set)."""
        return (self._tags.take(tracks, axis=0).astype(np.float32) @ sets).T > 0

    def chances(self, tracks: Indices) -> Floats:
        """Return how surely these tracks have each word, as (track, tag)."""
        return self._chances.take(tracks, axis=0)

    def fit(self, mood: Mood, tracks: Indices) -> Floats:
        return fit(mood.strengths, self.chances(tracks).T)


def fit(strengths: Floats, chances: Floats) -> Floats:
    """Return how much of a place's mood a track has, from 0 to 1, whatever other tracks have."""
    return strengths @ chances / np.maximum(strengths.sum(axis=-1), 0.5)


def _saturated(log_odds: Floats) -> Floats:
    return SATURATION * np.tanh(log_odds / SATURATION)


def _log_odds(probabilities: Floats) -> Floats:
    clipped = probabilities.clip(0.001, 0.999)
    return np.log(clipped / (1 - clipped))


def _threshold(probabilities: Floats, predicted: Flags) -> Floats:
    """Return the tagger's threshold: of those that give these tags, the nearest to a half."""
    highest_no = np.fmax.reduce(probabilities, axis=None, where=~predicted, initial=0)
    lowest_yes = np.fmin.reduce(probabilities, axis=None, where=predicted, initial=1)
    threshold = np.clip(0.5, highest_no, lowest_yes) if highest_no <= lowest_yes else 0.5
    return np.array(threshold, np.float32)
