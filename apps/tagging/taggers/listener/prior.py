"""What share of listeners would choose a word, guessed from the sound before anyone has said.

A word's score is a weighted sum of traits, scaled to spread by about 1 on varied music, and

    share = sigmoid(logit(usual share) + STEEPNESS * score)
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from apps.tagging.taggers.base import Floats
from apps.tagging.taggers.listener.traits import TRAITS

RECIPES: dict[str, dict[str, int]] = {
    "Affectionate": {"gentle": 2, "soulful": 2, "major": 1, "strange": -1, "harsh": -1},
    "Agitated": {"strange": 2, "harsh": 1, "force": 1, "gentle": -2, "major": -1, "consonant": -1},
    "Animated": {"pace": 2, "busy": 2, "cheer": 1, "space": -1},
    "Bouncy": {"pace": 2, "cheer": 2, "busy": 2, "dance": 1, "major": 1, "space": -1},
    "Calm": {"gentle": 1, "space": 1, "pace": -2, "force": -2, "treble": -1, "busy": -1},
    "Energetic": {"pace": 2, "force": 2, "dance": 1, "busy": 1},
    "Melancholic": {"gentle": 2, "cheer": -2, "major": -2, "pace": -1},
    "Sad": {"gentle": 1, "cheer": -2, "pace": -2, "major": -2, "busy": -1, "dance": -1},
    "Sentimental": {"gentle": 3, "pace": -1, "dance": -1, "synthetic": -1, "strange": -1},
    "Serene": {"space": 1, "major": 1, "consonant": 1, "force": -2, "busy": -2, "pace": -1},
    "Spiritual": {"sacred": 2, "classical": 1, "space": 1, "major": -1, "cheer": -1, "dance": -1},
    "Strong": {"force": 3, "harsh": 1, "pace": 1, "gentle": -1},
    "Tender": {"gentle": 3, "major": 1, "force": -2, "strange": -1, "pace": -1},
    "Thrilling": {"force": 2, "pace": 2, "dynamic": 1, "major": -1, "gentle": -1},
    "Ancient": {"classical": 3, "sacred": 1, "synthetic": -1, "dance": -1},
    "Modern": {"synthetic": 3, "dance": 1, "classical": -2},
    "Bright": {"major": 2, "high": 2, "treble": 1, "cheer": 1, "harsh": -1},
    "Dark": {"strange": 1, "harsh": 1, "major": -2, "cheer": -1, "high": -1, "treble": -1},
    "Colorful": {"varied": 2, "cheer": 1, "busy": 1, "major": 1, "harsh": -1},
    "Heavy": {"harsh": 3, "force": 2, "high": -1, "major": -1},
    "Lightweight": {"major": 1, "high": 1, "cheer": 1, "force": -2, "harsh": -1, "space": -1},
    "Open": {"space": 2, "major": 1, "consonant": 1, "dynamic": 1, "busy": -1},
    "Cold": {"synthetic": 2, "strange": 2, "space": 1, "soulful": -1, "major": -1},
    "Warm": {"soulful": 2, "gentle": 1, "major": 1, "synthetic": -1, "treble": -1, "strange": -1},
}
STEEPNESS = 0.65

# The share that an average track gets. These eight are measured, on listeners to Emotify.
USUAL_SHARES = {
    "Agitated": 0.22,
    "Bouncy": 0.24,
    "Calm": 0.28,
    "Sad": 0.17,
    "Sentimental": 0.24,
    "Spiritual": 0.18,
    "Strong": 0.17,
    "Tender": 0.16,
}
# For the other words, the share that brings varied music to five tags a track.
USUAL_SHARE = 0.19
# A word with no recipe starts out as true of nothing.
UNKNOWN_WORD_SHARE = 0.05


def prior_shares(vectors: Floats, words: Sequence[str]) -> np.ndarray:
    """Return (track, word) shares for (track, feature) vectors."""
    traits = {name: trait(vectors) for name, trait in TRAITS.items()}
    shares = np.full((len(vectors), len(words)), UNKNOWN_WORD_SHARE)
    for column, word in enumerate(words):
        if recipe := RECIPES.get(word):
            score = sum(weight * traits[name] for name, weight in recipe.items()) / _spread(recipe)
            usual = USUAL_SHARES.get(word, USUAL_SHARE)
            shares[:, column] = expit(logit(usual) + STEEPNESS * score)
    return shares


def _spread(recipe: dict[str, int]) -> float:
    """Take the geometric mean of the spreads for independent and for identical traits."""
    return math.sqrt(math.hypot(*recipe.values()) * sum(map(abs, recipe.values())))
