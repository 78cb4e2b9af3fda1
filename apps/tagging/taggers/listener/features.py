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
    "brightness": (10.2, 0.56),
    "brightness range": (0.5, 0.24),
    "dynamics": (0.83, 0.61),
    "articulation": (1.29, 0.33),
    "attack": (1.34, 0.22),
    "flux": (-3.23, 0.4),
    "accents": (0.26, 0.35),
    "onset rate": (2.29, 0.27),
    "pulse": (0.38, 0.22),
    "fast pulse": (0.18, 0.18),
    "regularity": (0.107, 0.065),
    "swell": (-4.77, 0.68),
    "beat": (-4.99, 0.55),
    "flutter": (-5.34, 0.6),
    "speed": (0.89, 0.48),
    "tonality": (0.166, 0.036),
    "intonation": (0.39, 0.18),
    "register": (72.9, 2.8),
    "mode": (0.06, 0.17),
    "phrase mode": (0.06, 0.11),
    "chord mode": (0.043, 0.076),
    "key clarity": (0.78, 0.12),
    "phrase clarity": (0.767, 0.093),
    "chord clarity": (0.719, 0.077),
    "note change": (0.2, 0.11),
    "chord change": (0.28, 0.12),
    "phrase change": (0.54, 0.19),
    "semitones": (-0.18, 0.12),
    "tones": (-0.116, 0.076),
    "minor thirds": (-0.089, 0.065),
    "major thirds": (-0.107, 0.068),
    "fourths": (0.14, 0.12),
    "tritones": (-0.3, 0.1),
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
