"""Suggesting tags for places: the prior, what people's labels add to it, and the choice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apps.tagging.agreement import Flags
from apps.tagging.places import archetypes, learning, prior
from apps.tagging.places.choosing import choose
from apps.tagging.places.mourning import Tone, tone_of

MAX_CHARACTERS = 1000  # More than the encoder reads.
# How much the name, the kind, the style and the description each say, and the cosine at which
# each begins to say it: a name is a little like everything, and a long text very like nothing.
TEXT_WEIGHTS = [0.8, 1.0, 0.8, 1.4]
UNRELATED = [0.6, 0.5, 0.5, 0.44]

MOURNFUL = "sad"
FRIVOLOUS = "bouncy"
LIVELY = {FRIVOLOUS, "animated", "energetic", "thrilling", "lightweight", "colorful"}
SOMBRE_FROM = 0.4  # A prior this sad bars the frivolous word, whatever the text's own words.


class Facts(NamedTuple):
    name: str
    kind: str = ""
    style: str = ""
    description: str = ""
    year: int | None = None

    @property
    def texts(self) -> list[str]:
        parts = (self.name, self.kind.replace("_", " "), self.style, self.description)
        return [" ".join(part[:MAX_CHARACTERS].lower().split()) for part in parts]


@dataclass(frozen=True)
class Labels:
    """What people have said. Every array is (place, tag)."""

    shares: NDArray[np.float32]
    weights: NDArray[np.float32]  # Zero where there is nothing to learn from.
    held: Flags  # The tags that a place has whatever is suggested.


def texts_of(places: Sequence[Facts]) -> list[str]:
    """Return the distinct texts whose vectors `suggest` needs."""
    texts = [*archetypes.load().phrases, *(text for place in places for text in place.texts)]
    return list(dict.fromkeys(filter(None, texts)))


def suggest(
    places: Sequence[Facts],
    vectors: Mapping[str, NDArray[np.floating]],
    words: Sequence[str],
    opposed: Flags,
    labels: Labels,
) -> tuple[NDArray[np.float64], Flags]:
    """Return each word's score from 0 to 1, and the words chosen, both as (place, word).

    `opposed` is (word, word). A place's row depends only on its own facts and the labelled places.
    """
    known = archetypes.load()
    words = [word.casefold() for word in words]
    phrases = np.array([vectors[phrase] for phrase in known.phrases], np.float64)
    centre = phrases.mean(axis=0)

    likeness = np.zeros((len(places), len(known.starts)))
    meaning = np.zeros((len(places), len(centre)))
    columns = zip(*(place.texts for place in places), strict=True)
    for weight, unrelated, texts in zip(TEXT_WEIGHTS, UNRELATED, columns, strict=True):
        row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        rows = [row_of[text] for text in texts]
        distinct = np.array([vectors[text] if text else centre for text in row_of], np.float64)
        weights = weight * np.array([[bool(text)] for text in row_of])
        alike = prior.likeness(distinct, phrases, known.starts, unrelated=unrelated)
        likeness += (weights * alike)[rows]
        meaning += (weights * (distinct - centre))[rows]

    tones = np.array([tone_of(p.name, p.kind, p.description) for p in places])
    mourns = tones == Tone.MOURNING
    likeness[mourns, known.mourning] += max(TEXT_WEIGHTS)
    years = np.array([place.year for place in places], np.float64)
    expected = prior.scores(likeness, known.profiles(words), years, words)

    features = learning.features(meaning, likeness, years)
    scores = learning.corrected(expected, features, labels.shares, labels.weights)

    # No amount of learning may make light of the dead, so these rules come after it.
    word_is = np.array(words, str)
    sombre = (tones >= Tone.SOMBRE) | (expected[:, word_is == MOURNFUL] >= SOMBRE_FROM).any(axis=1)
    scores[np.outer(sombre, word_is == FRIVOLOUS)] = 0
    scores[np.outer(mourns, np.isin(word_is, list(LIVELY)))] = 0
    required = np.outer(mourns, word_is == MOURNFUL)
    scores[required] = 1
    return scores, choose(scores + required, opposed, labels.held)
