"""Telling places of remembrance and of worship from the rest, by their words and their meaning."""

import math
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apps.core.batches import batches
from apps.tagging.places import archetypes, worship
from apps.tagging.places.facts import Facts, Verdict, passages, passages_of
from apps.tagging.places.meanings import Meanings, Vectors
from apps.tagging.places.prior import DOUBT, Floats
from apps.tagging.places.remembrance import mourning_words

NONE, WORSHIP, REMEMBRANCE = "none", "worship", "remembrance"
GRAVITY = [NONE, WORSHIP, REMEMBRANCE]
MAX_CUES = 5

SHARPNESS, PENALTY = 2.0, 0.3  # Of the kernel ridge regression.
# The scores from which a text shows remembrance. A miss costs far more than a false alarm, but a
# name is easily misread, and each further sentence is one more chance to be.
BY_SENTENCE, PER_DOUBLING, BY_KIND, BY_NAME = 0.27, 0.12, 0.45, 0.55
IN_A_CHURCH = 0.1  # More is needed there, as most old ones hold graves.
WORSHIP_FROM = 0.52

# A decided place begins to teach another at the first cosine, and does so fully at the second.
ALIKE = [0.45, 0.75]
# How many teachers the machine's own verdict is worth.
OWN_WEIGHTS = {NONE: 1.2, WORSHIP: 1.2, REMEMBRANCE: 2.2}
CROWD = 50  # So many undecided places of its kind halve what a place teaches.


def by_words(place: Facts) -> Verdict:
    """Return the least that a place is, whatever the text model and other places suggest."""
    if words := [word for version in place.versions for word in mourning_words(version)]:
        return Verdict(REMEMBRANCE, _distinct(words))
    if words := [word for version in place.versions for word in worship.worship_words(version)]:
        return Verdict(WORSHIP, _distinct(words))
    return Verdict(NONE, [])


@cache
def examples() -> dict[str, str]:
    """Return the sensitivity of each passage that the classifier learns from."""
    table = tomllib.loads(Path(__file__).with_name("examples.toml").read_text(encoding="utf-8"))
    known = archetypes.load()
    ends = [*known.starts[1:], len(known.phrases)]
    return {
        **dict.fromkeys(archetypes.NONSENSE, NONE),
        **{
            phrase: sensitivity
            for sensitivity, start, end in zip(known.sensitivities, known.starts, ends, strict=True)
            for phrase in known.phrases[start:end]
        },
        **{line: value for value, lines in table.items() for line in lines.lower().splitlines()},
    }


def judge(places: Sequence[Facts], vectors: Vectors, meanings: Meanings) -> list[Verdict]:
    """Return each place's verdict by its own texts alone: the gravest in any language."""
    scores = _scores(passages_of(places), vectors)
    is_sacred = np.equal(archetypes.load().sensitivities, WORSHIP)
    shares = meanings.likeness @ is_sacred / (DOUBT + meanings.likeness.sum(axis=1))
    return [
        max(
            (_verdict(version, scores, share) for version in place.versions),
            key=lambda verdict: (GRAVITY.index(verdict.sensitivity), verdict.grief),
        )
        for place, share in zip(places, shares, strict=True)
    ]


class Scores(NamedTuple):
    """How much a passage speaks of each, from about 0 to about 1."""

    worship: float
    remembrance: float


def _scores(texts: Sequence[str], vectors: Vectors) -> dict[str, Scores]:
    """Score the texts by a kernel ridge regression on the examples.

    That hardly tells a poet's death from a killing. So remembrance also gains the cosine to its
    nearest example, and loses that to the nearest other one.
    """
    known = np.array([vectors[text] for text in examples()], float)
    targets = np.equal.outer(list(examples().values()), [WORSHIP, REMEMBRANCE])
    gram = np.exp(SHARPNESS * (known @ known.T - 1))
    weights = np.linalg.solve(gram + PENALTY * np.eye(len(known)), targets)
    mournful = targets[:, 1]

    found: dict[str, Scores] = {}
    for batch in batches(texts):
        cosines = np.array([vectors[text] for text in batch], float) @ known.T
        scores = np.exp(SHARPNESS * (cosines - 1)) @ weights
        scores[:, 1] += cosines[:, mournful].max(axis=1) - cosines[:, ~mournful].max(axis=1)
        found.update(zip(batch, map(Scores._make, scores.tolist()), strict=True))
    return found


def _verdict(place: Facts, scores: Mapping[str, Scores], sacred_share: float) -> Verdict:
    """`sacred_share` is how much of what the place is like is some place of worship."""
    floor = by_words(place)
    if floor.sensitivity == REMEMBRANCE:
        return floor._replace(grief=math.inf)
    name, kinds, sentences = (
        {passage: scores[passage.lower()] for passage in passages(text)}
        for text in (place.name, place.kinds, place.description)
    )
    grief, cue = _grief(name, kinds, sentences)
    if (grief := grief - IN_A_CHURCH * (floor.sensitivity == WORSHIP)) >= 0:
        return Verdict(REMEMBRANCE, [cue], grief)
    if floor.sensitivity == WORSHIP:
        return floor
    cues = [] if worship.is_disused(place) else _devotion(place, kinds, sentences, sacred_share)
    return Verdict(WORSHIP if cues else NONE, cues)


def _grief(
    name: Mapping[str, Scores], kinds: Mapping[str, Scores], sentences: Mapping[str, Scores]
) -> tuple[float, str]:
    """Return the passage that is furthest past the score that it needs, and how far."""
    by_sentence = BY_SENTENCE + PER_DOUBLING * math.log2(len(sentences) or 1)
    # A description that knows of no death outweighs a name such as Death Valley.
    told = max((scores.remembrance for scores in sentences.values()), default=None)
    by_name = BY_NAME if told is None else BY_NAME + BY_SENTENCE - told
    margins = (
        (scores.remembrance - needed, passage)
        for texts, needed in ((name, by_name), (kinds, BY_KIND), (sentences, by_sentence))
        for passage, scores in texts.items()
    )
    return max(margins, default=(-1, ""))


def _devotion(
    place: Facts, kinds: Mapping[str, Scores], sentences: Mapping[str, Scores], sacred_share: float
) -> list[str]:
    """Return the words that show a place of worship, if any do."""
    if cues := [kind for kind, scores in kinds.items() if scores.worship >= WORSHIP_FROM]:
        return cues
    if sacred_share >= 0.2 and (words := worship.words_in_title(place)):
        return _distinct(words)
    # An old town has a sentence about its churches too, so all the sentences count.
    told = {sentence: scores.worship for sentence, scores in sentences.items()}
    if (
        told
        and (max(told.values()) + fmean(told.values())) / 2 + 0.2 * sacred_share >= WORSHIP_FROM
    ):
        return [max(told, key=told.__getitem__)]
    return [place.name] if sacred_share >= 0.7 and not worship.is_namesake(place) else []


@dataclass(frozen=True)
class Lessons:
    """The places whose sensitivity a curator has decided. Each sequence has an entry for each."""

    names: Sequence[str]
    decisions: Sequence[str]
    verdicts: Sequence[Verdict]  # What `judge` made of them.
    vectors: Floats
    crowds: Sequence[int]  # How many undecided places are of the same kind.

    def apply(self, place: Facts, vector: Floats, verdict: Verdict) -> Verdict:
        """Let the places that are like this one, and were judged like it, outvote its verdict.

        A false alarm says nothing about a place whose text is graver than its own.
        """
        judged, decided, griefs, weights = self._arrays
        peers = (judged == verdict.sensitivity) & (griefs + 0.1 >= verdict.grief)
        if (decided[peers] == verdict.sensitivity).all():
            return verdict
        votes = np.interp(self.vectors @ vector, ALIKE, [0, 1]) * weights * peers
        support = {value: votes[decided == value].sum() for value in GRAVITY}
        support[verdict.sensitivity] += OWN_WEIGHTS[verdict.sensitivity]
        winner = max(support, key=support.__getitem__)
        if winner == verdict.sensitivity:
            return verdict
        if GRAVITY.index(winner) < GRAVITY.index(by_words(place).sensitivity):
            return verdict
        teachers = np.flatnonzero(votes * (decided == winner)).tolist()
        names = [name for _, name in sorted((-votes[row], self.names[row]) for row in teachers)]
        return Verdict(winner, [] if winner == NONE else [f"like {name}" for name in names[:3]])

    @cached_property
    def _arrays(self) -> tuple[NDArray[np.str_], NDArray[np.str_], Floats, Floats]:
        return (
            np.array([verdict.sensitivity for verdict in self.verdicts], str),
            np.array(self.decisions, str),
            np.array([verdict.grief for verdict in self.verdicts]),
            # Three castles that were prisons do not make a thousand others so.
            1 / (1 + np.array(self.crowds) / CROWD),
        )


def _distinct(words: Sequence[str]) -> list[str]:
    return list({word.casefold(): word for word in words}.values())[:MAX_CUES]
