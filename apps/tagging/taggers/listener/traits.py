"""Plain qualities of music, such as pace or gentleness, from which the prior builds its words."""

from dataclasses import dataclass

from apps.tagging.taggers.base import Floats
from apps.tagging.taggers.listener.features import weighted_sum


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
