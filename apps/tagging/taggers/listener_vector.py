"""The layout of the listener's vector: two networks' logits, and then the descriptors.

Every feature is stored as (value - centre) / spread, with constants that belong to the version and
never to the library. The logits and the descriptors then vary about equally, and the Euclidean
distance between two vectors says how different the tracks sound.
"""

from collections.abc import Mapping

import numpy as np

from apps.tagging.taggers.base import Floats

# Last.fm's tags on the Million Song Dataset, and players' tags on MagnaTagATune, in output order.
MSD_LABELS = (
    "rock, pop, alternative, indie, electronic, female vocalists, dance, 00s, alternative rock, "
    "jazz, beautiful, metal, chillout, male vocalists, classic rock, soul, indie rock, mellow, "
    "electronica, 80s, folk, 90s, chill, instrumental, punk, oldies, blues, hard rock, ambient, "
    "acoustic, experimental, female vocalist, guitar, hip-hop, 70s, party, country, "
    "easy listening, sexy, catchy, funk, electro, heavy metal, progressive rock, 60s, rnb, "
    "indie pop, sad, house, happy"
)
MTT_LABELS = (
    "guitar, classical, slow, techno, strings, drums, electronic, rock, fast, piano, ambient, "
    "beat, violin, vocal, synth, female, indian, opera, male, singing, vocals, no vocals, "
    "harpsichord, loud, quiet, flute, woman, male vocal, no vocal, pop, soft, sitar, solo, man, "
    "classic, choir, voice, new age, dance, male voice, female vocal, beats, harp, cello, "
    "no voice, weird, country, metal, female voice, choral"
)
LOGITS = [
    *(f"msd:{label}" for label in MSD_LABELS.split(", ")),
    *(f"mtt:{label}" for label in MTT_LABELS.split(", ")),
]
LOGIT_SCALE = (-4.0, 2.7)

# Centre and spread on a mix of classical, electronic, pop and rock recordings.
DESCRIPTOR_SCALES = {
    "noisiness": (-4.8, 1.5),
    "crest": (1.4, 0.2),
    "brightness": (10.2, 0.56),
    "brightness range": (0.51, 0.24),
    "dynamics": (0.83, 0.6),
    "articulation": (1.28, 0.33),
    "attack": (1.31, 0.24),
    "flux": (-3.23, 0.4),
    "accents": (0.26, 0.35),
    "onset rate": (2.29, 0.27),
    "pulse": (0.38, 0.22),
    "fast pulse": (0.18, 0.18),
    "regularity": (0.107, 0.065),
    "tempo": (0.76, 0.43),
    "swell": (-4.77, 0.68),
    "beat": (-4.99, 0.55),
    "flutter": (-5.34, 0.6),
    "speed": (0.89, 0.48),
    "tonality": (0.166, 0.036),
    "contrast": (0.321, 0.088),
    "intonation": (0.41, 0.19),
    "register": (72.3, 3.0),
    "mode": (0.06, 0.18),
    "phrase mode": (0.06, 0.11),
    "chord mode": (0.042, 0.074),
    "key clarity": (0.79, 0.12),
    "phrase clarity": (0.768, 0.091),
    "chord clarity": (0.718, 0.077),
    "note change": (0.2, 0.11),
    "chord change": (0.28, 0.12),
    "phrase change": (0.55, 0.2),
    "diatonic": (0.66, 0.14),
    "density": (2.17, 0.13),
    "chord semitones": (-0.17, 0.12),
    "chord tones": (-0.123, 0.074),
    "chord minor thirds": (-0.093, 0.065),
    "chord major thirds": (-0.105, 0.067),
    "chord fourths": (0.13, 0.12),
    "chord tritones": (-0.29, 0.1),
    "scale semitones": (-0.35, 0.25),
    "scale tones": (0.09, 0.21),
    "scale minor thirds": (-0.07, 0.12),
    "scale major thirds": (-0.24, 0.17),
    "scale fourths": (0.37, 0.26),
    "scale tritones": (-0.59, 0.23),
}
# Test tones and noises can lie any number of spreads away.
FARTHEST = 4.0

NAMES = [*LOGITS, *DESCRIPTOR_SCALES]
_CENTRES, _SPREADS = np.transpose([LOGIT_SCALE] * len(LOGITS) + [*DESCRIPTOR_SCALES.values()])


def pack(features: Mapping[str, float]) -> Floats:
    values = np.array([features[name] for name in NAMES])
    return np.clip((values - _CENTRES) / _SPREADS, -FARTHEST, FARTHEST).astype(np.float32)


def unpack(vector: Floats) -> dict[str, float]:
    """Return the features by name, in their own units."""
    return dict(zip(NAMES, (vector * _SPREADS + _CENTRES).tolist(), strict=True))


def weighted_sum(vectors: Floats, weights: Mapping[str, float]) -> Floats:
    """Return the (...,) sums of some named features of (..., feature) vectors, as stored."""
    columns = [NAMES.index(name) for name in weights]
    return vectors[..., columns] @ np.array(list(weights.values()), np.float32)
