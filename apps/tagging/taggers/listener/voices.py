"""Telling songs from instrumental music, by the networks' own labels."""

from collections.abc import Mapping

from apps.tagging.taggers.base import Voice

# The strongest of these counts: a choir or an opera singer is seldom labelled "vocals".
VOCAL_LABELS = (
    *("vocal", "vocals", "singing", "voice", "male", "female", "man", "woman"),
    *("opera", "choir", "choral"),
)
# A song taken for instrumental is played where no words should be, so the doubt is wide.
INSTRUMENTAL_BELOW = -3.5
VOICE_ABOVE = -1.0


def suggest_voice(features: Mapping[str, float]) -> Voice | None:
    """Weigh one network's logits for a voice against the other's for none. None is "unsure"."""
    vocal = max(features[f"mtt:{label}"] for label in VOCAL_LABELS)
    # Last.fm's listeners seldom call dance music instrumental, so that label says less.
    evidence = vocal - features["msd:instrumental"] / 2
    if evidence > VOICE_ABOVE:
        return "voice"
    return "instrumental" if evidence < INSTRUMENTAL_BELOW else None
