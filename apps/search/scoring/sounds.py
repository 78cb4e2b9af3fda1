"""How strongly each quality is heard in each track, and which tracks have several at once.

A quality is a sound that musicnn has labels for, or a tag. Its strength runs from 0 to 1, and

    score = the geometric mean of the strengths that were asked for

so a track must have them all. Nothing depends on the other tracks: where no choir sings, "choir"
finds nothing, and not what comes nearest.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apps.core.arrays import Arrays, Texts, part, prefixed
from apps.tagging.taggers.listener_vector import LOGIT_SCALE, LOGITS

Floats = NDArray[np.float32]

# musicnn's probabilities are low, since the people whom it learnt from left most labels unsaid.
HEARD_FROM = 0.1

# A sound's name, then other words for it. It takes the strongest of the labels that are among them.
_SOUNDS = """\
piano; guitar; strings, orchestra; violin, fiddle; cello; harp; harpsichord; flute; sitar
drums, percussion; synthesizer, synth; beat, beats; solo; acoustic; instrumental
vocals, vocal, singing, voice, singer; choir, choral, chorus; opera
female voice, female, woman, female vocal, female vocalists; male voice, male, man, male vocal
slow; fast, quick; experimental, weird
classical, classic; rock; pop; jazz; blues; folk; country; soul; funk; punk; hip-hop, rap; indian
metal, heavy metal; hard rock; classic rock; progressive rock; indie, indie rock
alternative, alternative rock; electronic, electronica, electro; techno; house; dance; ambient
chillout; new age; oldies; 60s; 70s; 80s; 90s
"""
SOUNDS = {
    words.split(", ")[0]: words.split(", ")
    for line in _SOUNDS.splitlines()
    for words in line.split("; ")
}
VOICES = ["vocals", "choir", "opera", "female voice", "male voice"]
_COLUMNS = [
    [column for column, name in enumerate(LOGITS) if name.partition(":")[2] in words]
    for words in SOUNDS.values()
]


class Quality(NamedTuple):
    name: str
    tag_id: int | None = None
    is_wanted: bool = True  # Not after "without".

    def __str__(self) -> str:
        return self.name.lower() if self.is_wanted else f"no {self.name.lower()}"

    @property
    def key(self) -> str:
        return self.name if self.tag_id is None else str(self.tag_id)


def sound_strengths(vectors: Floats) -> Floats:
    """Turn the listener's (track, feature) vectors into (track, sound) strengths."""
    centre, spread = LOGIT_SCALE
    logits = np.stack([vectors[:, columns].max(axis=1) for columns in _COLUMNS], axis=1)
    chances = 1 / (1 + np.exp(-(logits * spread + centre)))
    return np.where(chances >= HEARD_FROM, chances, 0).astype(np.float32)


def mark_voice(strengths: Floats, tracks: NDArray[np.bool_], *, has_voice: bool) -> None:
    """Let a curator's word on these tracks outrank what the networks hear."""
    names = np.array(list(SOUNDS))
    said, denied = ("vocals", ["instrumental"]) if has_voice else ("instrumental", VOICES)
    strengths[np.ix_(tracks, np.isin(names, denied))] = 0
    strengths[np.ix_(tracks, names == said)] = 1


class SoundIndex:
    def __init__(self, arrays: Arrays) -> None:
        self._ids, self._strengths = arrays["ids"], arrays["strengths"]
        self._is_known = arrays["is_known"]
        self._row_of = {key: row for row, key in enumerate(Texts(part("keys", arrays)))}

    @staticmethod
    def pack(ids: Sequence[int], keys: Sequence[str], strengths: NDArray[np.float16]) -> Arrays:
        """Lay out (quality, track) strengths. The order of the ids breaks ties."""
        return {
            "ids": np.array(ids, np.int64),
            "strengths": strengths,
            "is_known": np.asarray(strengths.any(axis=0)),
            **prefixed("keys", Texts.pack(keys)),
        }

    def best(self, qualities: Sequence[Quality]) -> tuple[NDArray[np.int64], Floats]:
        """Return the ids of the tracks with all these qualities, best first, and their scores."""
        product = self._is_known.astype(np.float32)
        for quality in qualities:
            row = self._row_of.get(quality.key)
            strengths = np.zeros_like(product) if row is None else self._strengths[row]
            product *= strengths if quality.is_wanted else strengths == 0
        rows = np.flatnonzero(product)
        rows = rows[np.argsort(-product[rows], kind="stable")]
        return self._ids[rows], product[rows] ** (1 / len(qualities))
