"""What share of listeners would choose a word, guessed from the sound before anyone has said.

A word's score is a weighted sum of traits, which are plain qualities such as pace or gentleness.
It is scaled to spread by about 1 on varied music, and

    share = sigmoid(logit(usual share) + STEEPNESS * score)
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from apps.tagging.taggers.base import Floats
from apps.tagging.taggers.listener_vector import weighted_sum


@dataclass(frozen=True)
class Trait:
    """A sum of features less some others, with its centre and spread on varied music."""

    more: str
    less: str = ""
    centre: float = 0
    spread: float = 1

    def __call__(self, vectors: Floats) -> Floats:
        weights = dict.fromkeys(self.more.split(", "), 1)
        weights |= dict.fromkeys(filter(None, self.less.split(", ")), -1)
        return (weighted_sum(vectors, weights) - self.centre) / self.spread


TRAITS = {
    "pace": Trait("mtt:fast", less="mtt:slow", centre=-0.3, spread=0.86),
    "force": Trait("mtt:loud, msd:hard rock", less="mtt:soft, msd:mellow", centre=-0.9, spread=1.1),
    "dance": Trait("msd:dance, msd:party, mtt:dance, mtt:beat", centre=-1.6, spread=2.3),
    "cheer": Trait(
        "msd:happy, msd:catchy", less="msd:sad, msd:beautiful", centre=-1.1, spread=0.67
    ),
    "gentle": Trait(
        "msd:beautiful, msd:mellow, msd:sad, msd:easy listening, msd:acoustic",
        centre=-0.7,
        spread=1.5,
    ),
    "harsh": Trait("msd:metal, msd:heavy metal, msd:punk, mtt:metal", centre=-3.0, spread=1.8),
    "strange": Trait("msd:experimental, mtt:weird", centre=-0.2, spread=0.86),
    "sacred": Trait("mtt:choir, mtt:choral, mtt:opera", centre=-3.2, spread=1.9),
    "classical": Trait("mtt:classical, mtt:strings, mtt:harpsichord", centre=-0.4, spread=2.4),
    "space": Trait("msd:ambient, mtt:ambient, mtt:new age", centre=-0.5, spread=1.9),
    "synthetic": Trait(
        "msd:electronic, mtt:electronic, mtt:synth", less="msd:acoustic", centre=0.5, spread=2.6
    ),
    "soulful": Trait("msd:soul, msd:jazz, msd:oldies, msd:folk", centre=0.2, spread=1.6),
    "major": Trait("mode, phrase mode, chord mode", spread=2.7),
    "consonant": Trait("chord clarity, phrase clarity", spread=1.9),
    "busy": Trait("flux, onset rate", spread=1.7),
    "varied": Trait("chord change, brightness range", spread=1.4),
    "treble": Trait("brightness"),
    "high": Trait("register"),
    "dynamic": Trait("dynamics"),
}


class Recipe:
    """Weights of traits, and the spread of their sum on varied music."""

    def __init__(self, spread: float, **weights: int) -> None:
        self.spread, self.weights = spread, weights

    def score(self, traits: Mapping[str, Floats]) -> Floats:
        return np.sum([w * traits[name] for name, w in self.weights.items()], axis=0) / self.spread


RECIPES = {
    "Affectionate": Recipe(4.6, gentle=2, soulful=2, major=1, strange=-1, harsh=-1),
    "Agitated": Recipe(5.0, strange=2, harsh=1, force=1, gentle=-2, major=-1, consonant=-1),
    "Animated": Recipe(4.7, pace=2, busy=2, cheer=1, space=-1),
    "Bouncy": Recipe(6.1, pace=2, cheer=2, busy=2, dance=1, major=1, space=-1),
    "Calm": Recipe(5.9, gentle=1, space=1, pace=-2, force=-2, treble=-1, busy=-1),
    "Energetic": Recipe(5.0, pace=2, force=2, dance=1, busy=1),
    "Melancholic": Recipe(4.6, gentle=2, cheer=-2, major=-2, pace=-1),
    "Sad": Recipe(5.9, gentle=1, cheer=-2, pace=-2, major=-2, busy=-1, dance=-1),
    "Sentimental": Recipe(5.7, gentle=3, pace=-1, dance=-1, synthetic=-1, strange=-1),
    "Serene": Recipe(5.0, space=1, major=1, consonant=1, force=-2, busy=-2, pace=-1),
    "Spiritual": Recipe(3.7, sacred=2, classical=1, space=1, major=-1, cheer=-1, dance=-1),
    "Strong": Recipe(4.9, force=3, harsh=1, pace=1, gentle=-1),
    "Tender": Recipe(5.7, gentle=3, major=1, force=-2, strange=-1, pace=-1),
    "Thrilling": Recipe(4.2, force=2, pace=2, dynamic=1, major=-1, gentle=-1),
    "Ancient": Recipe(4.8, classical=3, sacred=1, synthetic=-1, dance=-1),
    "Modern": Recipe(5.3, synthetic=3, dance=1, classical=-2),
    "Bright": Recipe(3.5, major=2, high=2, treble=1, cheer=1, harsh=-1),
    "Dark": Recipe(3.3, strange=1, harsh=1, major=-2, cheer=-1, high=-1, treble=-1),
    "Colorful": Recipe(3.1, varied=2, cheer=1, busy=1, major=1, harsh=-1),
    "Heavy": Recipe(4.5, harsh=3, force=2, high=-1, major=-1),
    "Lightweight": Recipe(2.7, major=1, high=1, cheer=1, force=-2, harsh=-1, space=-1),
    "Open": Recipe(2.9, space=2, major=1, consonant=1, dynamic=1, busy=-1),
    "Cold": Recipe(5.7, synthetic=2, strange=2, space=1, soulful=-1, major=-1),
    "Warm": Recipe(4.7, soulful=2, gentle=1, major=1, synthetic=-1, treble=-1, strange=-1),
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
USUAL_SHARE = 0.205
# A word with no recipe starts out as true of nothing.
UNKNOWN_WORD_SHARE = 0.05


def prior_shares(vectors: Floats, words: Sequence[str]) -> np.ndarray:
    """Return (track, word) shares for (track, feature) vectors."""
    traits = {name: trait(vectors) for name, trait in TRAITS.items()}
    shares = np.full((len(vectors), len(words)), UNKNOWN_WORD_SHARE)
    for column, word in enumerate(words):
        if recipe := RECIPES.get(word):
            usual = USUAL_SHARES.get(word, USUAL_SHARE)
            shares[:, column] = expit(logit(usual) + STEEPNESS * recipe.score(traits))
    return shares
