"""How strongly tracks and places have each word, and how close a track is to a place's mood."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Self

import numpy as np
from numpy.typing import NDArray

from apps.recommendations.scoring.groups import Flags, Indices
from apps.tagging.agreement import MIN_PERCENT, PREDICTION_VOTES, UNDECIDED, Evidence

Floats = NDArray[np.float32]

# Log-odds: of a person's yes and no, and of a tagger's yes that comes with no probability.
YES, NO, UNGRADED = 3.5, -2.0, 1.5
# Towards this, more certainty says ever less of how strongly a track has the word.
SATURATION = 4.0
LOG_ODDS_PER_SHARE = 12  # Of the votes, from the share at which a word is agreed.
UNGRADED_VOTES = 3  # A yes or no without a probability counts as this many taggers.
# A word on which the library hardly varies, or a track that is all but average, is not stretched.
LEAST_SPREAD, LEAST_DISTANCE = 1.0, 0.3
OPPOSED = 0.15  # What the opposite of a place's tag counts against a track, of its weightiest tag.
# Closeness to every track is summed in 16-bit integers, which takes half as long as in floats.
VALUE_STEPS, WEIGHT_STEPS, MOST_VALUE = 48, 120, 5
# The library's statistics are rounded to these steps, so that a few more tracks seldom move them.
LOG_ODDS_STEP, AGREEMENT_STEP = 1 / 8, 1 / 32
BLOCK = 4096  # Tracks whose working fits in the processor's cache.
FIRST_DEPTH, DEEPENING = 256, 8
SAMPLED = 32  # One track in so many shows how close the closest are.


def track_strengths(
    evidence: Evidence, probabilities: Floats, threshold: float | None = None
) -> Floats:
    """Return (track, tag) log-odds, above zero where the best evidence gives the track the tag.

    `probabilities` is NaN where the tagger gave none. Within what people settled, it still grades.
    Unless the tagger's threshold is given, it is found from these tracks.
    """
    if threshold is None:
        threshold = threshold_within(threshold_bounds(probabilities, evidence.predicted))
    odds = _log_odds(probabilities) - _log_odds(np.array(threshold, np.float32))
    odds = np.where(np.isnan(odds), np.where(evidence.predicted, UNGRADED, NO).astype("f4"), odds)

    is_decided = evidence.curator != UNDECIDED
    is_labelled = (evidence.demo != UNDECIDED) & ~is_decided
    np.maximum(odds, YES, out=odds, where=is_labelled & (evidence.demo > 0))
    np.minimum(odds, NO, out=odds, where=is_labelled & (evidence.demo < 0))

    voted = evidence.offered > 0
    offered, chosen = evidence.offered[voted], evidence.chosen[voted]
    votes = LOG_ODDS_PER_SHARE * (chosen - offered * MIN_PERCENT / 100)
    is_ungraded = np.isnan(probabilities[voted]) & ~is_labelled[voted]
    weights = np.where(is_ungraded, UNGRADED_VOTES, PREDICTION_VOTES)
    odds[voted] = (votes + weights * odds[voted]) / (offered + weights)

    np.maximum(odds, is_decided * np.float32(YES), out=odds, where=evidence.best)
    np.minimum(odds, is_decided * np.float32(NO), out=odds, where=~evidence.best)
    return odds


def threshold_bounds(probabilities: Floats, predicted: Flags) -> Floats:
    """Return each track's highest probability that gave no tag, and its lowest that gave one."""
    highest_no = np.fmax.reduce(np.where(predicted, 0, probabilities), axis=1, initial=0)
    lowest_yes = np.fmin.reduce(np.where(predicted, probabilities, 1), axis=1, initial=1)
    return np.stack([highest_no, lowest_yes], axis=1)


def threshold_within(bounds: Floats) -> float:
    """Return the tagger's threshold: of those that give these tags, the nearest to a half."""
    highest_no, lowest_yes = bounds[:, 0].max(initial=0), bounds[:, 1].min(initial=1)
    return float(np.clip(0.5, highest_no, lowest_yes)) if highest_no <= lowest_yes else 0.5


def place_strengths(evidence: Evidence, probabilities: Floats) -> Floats:
    """Return (place, tag) strengths: from 0.5 to 1 for a place's tags, and else 0."""
    is_ungraded = np.isnan(probabilities)
    grades = np.where(is_ungraded, evidence.predicted, probabilities)
    grades = np.where(evidence.demo == UNDECIDED, grades, evidence.demo > 0)
    weights = np.where(is_ungraded & (evidence.demo == UNDECIDED), UNGRADED_VOTES, PREDICTION_VOTES)
    shifted = (evidence.chosen + weights * grades) / (evidence.offered + weights)
    grades = np.where(evidence.offered > 0, shifted, grades)
    grades = np.where(evidence.curator == UNDECIDED, grades, 1)
    return (evidence.best * (1 + grades) / 2).astype(np.float32)


def chances(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-log_odds))


@dataclass(frozen=True)
class Mood:
    """What a place feels like."""

    strengths: Floats  # By tag.
    suggested: Flags | np.bool_ = np.False_  # Those of its tags that only a machine gave it.
    by_paper: Flags | None = None  # A place's tags by the paper's rule for votes.

    @property
    def doubt(self) -> float:
        """The share of its tags that are only suggested."""
        return int(np.count_nonzero(self.suggested)) / max(self.words.size, 1)

    @cached_property
    def tags(self) -> Flags:
        return self.strengths > 0

    @cached_property
    def words(self) -> Indices:
        return np.flatnonzero(self.strengths)


def place_moods(evidence: Evidence, probabilities: Floats) -> list[Mood]:
    suggested = evidence.best & ~evidence.human
    return list(map(Mood, place_strengths(evidence, probabilities), suggested, evidence.by_paper))


class Closeness:
    """Of every track to one mood: about 0 for an average track, and 1 or more for the best."""

    def __init__(self, steps: NDArray[np.int16], unit: float, weights: Floats) -> None:
        self._steps, self._unit = steps, unit
        self.weights = weights  # Times a column of `MoodSpace.values`, they give its closeness.
        self._heads: dict[int, tuple[Indices, float]] = {}

    def of(self, tracks: Indices) -> Floats:
        return self._steps.take(tracks) * np.float32(self._unit)

    def reaching(self, closeness: float, tracks: Indices) -> Indices:
        """Return the positions of those tracks that are this close, or all but."""
        return (self._steps.take(tracks) >= int(closeness / self._unit) - 1).nonzero()[0]

    def closest(self) -> Iterator[tuple[Indices, float]]:
        """Yield ever more of the closest tracks, each time with a closeness that no other has."""
        depth, steps = FIRST_DEPTH, self._steps
        while 2 * depth < len(steps):
            if depth not in self._heads:
                cut = np.partition(steps[::SAMPLED], -depth // SAMPLED).item(-depth // SAMPLED)
                self._heads[depth] = (steps >= cut).nonzero()[0], cut * self._unit
            yield self._heads[depth]
            depth *= DEEPENING
        yield np.arange(len(steps)), -inf


@dataclass(frozen=True, eq=False)
class MoodSpace:
    """The tracks' strengths, set against those of the whole library.

    Each word is standardised. Each track is then divided by the root of its distance from the
    average one. So what it has beyond a place's mood counts against it, and the most extreme tracks
    are not the closest to every mood on their side.
    """

    strengths: Floats  # (track, tag)
    tags: Flags  # (track, tag)
    opposed: Flags  # (tag, tag)
    is_blank: bool
    centre: Floats
    spread: Floats
    agreement: Floats  # (tag, tag)
    values: NDArray[np.int16]  # The vectors in whole steps, as (tag, track).

    @classmethod
    def of(cls, strengths: Floats, tags: Flags, opposed: Flags) -> Self:
        width = len(opposed)
        blocks = [slice(start, start + BLOCK) for start in range(0, len(strengths), BLOCK)]
        count, sums, products = 0, np.zeros(width), np.zeros((width, width))
        for block in blocks:
            known = _saturated(strengths[block][(strengths[block] != NO).any(axis=1)]).astype(float)
            count += len(known)
            sums += known.sum(axis=0)
            products += known.T @ known
        means = sums / max(count, 1)
        covariances = products / max(count, 1) - np.outer(means, means)
        spreads = np.sqrt(np.maximum(covariances.diagonal(), LEAST_SPREAD**2))
        agreement = _rounded((1 + covariances / np.outer(spreads, spreads)) / 2, AGREEMENT_STEP)
        np.fill_diagonal(agreement, 1)

        centre, spread = _rounded(means, LOG_ODDS_STEP), _rounded(spreads, LOG_ODDS_STEP)
        values = np.empty((width, len(strengths)), np.int16)
        space = cls(strengths, tags, opposed, not tags.any(), centre, spread, agreement, values)
        for block in blocks:
            vectors = space.vectors(strengths[block]).clip(-MOST_VALUE, MOST_VALUE)
            values[:, block] = np.rint(vectors * VALUE_STEPS).T
        return space

    def has_scale_of(self, other: Self) -> bool:
        """Do the two give any one track the same vector?"""
        scales = ((space.is_blank, *space.centre, *space.spread) for space in (self, other))
        return len(set(scales)) == 1

    def vectors(self, strengths: Floats) -> Floats:
        """Take and return (track, tag). A vector times a place's weights is their closeness."""
        scores = (_saturated(strengths) - self.centre) / self.spread
        squares = np.einsum("ij,ij->i", scores, scores)[:, None] / max(scores.shape[1], 1)
        scores /= np.sqrt(np.sqrt(np.maximum(squares, LEAST_DISTANCE**2)))
        return scores

    def weights(self, strengths: Floats) -> Floats:
        """Return what each word counts for or against a track, for one place or for a row each.

        A word counts more, the more it goes with the place's other words in this library.
        """
        has = strengths > 0
        weights = strengths * (strengths @ self.agreement)
        weights -= OPPOSED * weights.max(axis=-1, keepdims=True, initial=0) * self.clashing(has)
        return weights / np.maximum((weights * has).sum(axis=-1, keepdims=True), 1e-9)

    def clashing(self, tags: Flags) -> Flags:
        """Return the tags that are opposed to one of a place's, and that the place lacks."""
        return tags @ self.opposed & ~tags

    def closeness(self, mood: Mood) -> Closeness:
        weights = self.weights(mood.strengths) if mood.words.size else mood.strengths
        steps = WEIGHT_STEPS / max(np.abs(weights).sum(), 1)
        whole, unit = np.rint(weights * steps), 1 / float(steps * VALUE_STEPS)
        terms = [(self.values[n], int(weight)) for n, weight in enumerate(whole.tolist()) if weight]
        total = np.multiply(*terms.pop()) if terms else np.zeros(self.values.shape[1], np.int16)
        part = np.empty_like(total)
        for values, weight in terms:
            total += np.multiply(values, weight, out=part)
        return Closeness(total, unit, whole * unit)

    def most_telling(self, mood: Mood, tracks: Indices) -> Indices:
        """Return the mood's words for each track, from the one that most sets it apart."""
        parts = self.values[mood.words[None], tracks[:, None]] * mood.strengths.take(mood.words)
        return mood.words[np.argsort(-parts, kind="stable")]

    def having(self, tracks: Indices, sets: Floats) -> Flags:
        """Return, as (set, track), who has a tag of each of these sets, given as (tag, set)."""
        return (self.tags.take(tracks, axis=0).astype(np.float32) @ sets).T > 0

    def chances(self, tracks: Indices) -> Floats:
        """Return how surely these tracks have each word, as (track, tag)."""
        return chances(self.strengths.take(tracks, axis=0))

    def fit(self, mood: Mood, tracks: Indices) -> Floats:
        theirs = chances(self.strengths.take(tracks, axis=0).take(mood.words, axis=1))
        return fit(mood.strengths.take(mood.words), theirs)


def fit(strengths: Floats, chances: Floats) -> Floats:
    """Return how much of a place's mood a track has, from 0 to 1, whatever other tracks have."""
    # No matrix product, whose last bits would depend on which other tracks are in it.
    return (strengths * chances).sum(axis=-1) / np.maximum(strengths.sum(axis=-1), 0.5)


def _saturated(log_odds: Floats) -> Floats:
    return SATURATION * np.tanh(log_odds / SATURATION)


def _log_odds(probabilities: Floats) -> Floats:
    clipped = probabilities.clip(0.001, 0.999)
    return np.log(clipped / (1 - clipped))


def _rounded(values: NDArray[np.float64], step: float) -> Floats:
    return (np.rint(values / step) * step).astype(np.float32)
