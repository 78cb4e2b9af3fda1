"""What the networks' own labels say of a track: speech or music, voice or none, and its genre."""

from collections.abc import Mapping

from scipy.special import expit

from apps.tagging.taggers.base import Voice


def is_speech(features: Mapping[str, float]) -> bool:
    has_voice = features["msd:instrumental"] < -4
    pauses_between_words = features["articulation"] > 1.8
    keeps_no_scale = features["intonation"] < 0.15
    holds_no_note = features["note change"] > 0.4
    keeps_no_beat = features["pulse"] < 0.3
    return has_voice and pauses_between_words and keeps_no_scale and holds_no_note and keeps_no_beat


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


# A genre's evidence is a weighted sum of probabilities. The MSD network has no classical label and
# hears such music as jazz or folk, which the negative weights undo. Neither network knows
# Medieval, so choirs and harps stand in for it.
EVIDENCE: dict[str, dict[str, float]] = {
    "Classical": {"mtt:classical": 1, "mtt:strings": 0.3, "mtt:piano": 0.2, "mtt:harpsichord": 0.3},
    "Medieval": {"mtt:choir": 1, "mtt:choral": 1, "mtt:harp": 0.5},
    "Opera": {"mtt:opera": 1.2},
    "Folk": {"msd:folk": 1, "msd:country": 0.5, "mtt:country": 0.5, "mtt:classical": -0.5},
    "Electronic": {"msd:electronic": 1, "mtt:electronic": 0.5, "mtt:techno": 0.3},
    "Hip Hop": {"msd:hip-hop": 1.5},
    "Jazz": {"msd:jazz": 1, "msd:blues": 0.3, "mtt:classical": -0.5},
    "Pop": {"msd:pop": 1.5, "mtt:pop": 1, "msd:female vocalists": 0.3, "msd:soul": 0.5},
    "Rock": {"msd:rock": 1, "mtt:rock": 0.5, "msd:metal": 0.5, "msd:punk": 0.5},
}
LEAST_EVIDENCE = 0.2


def suggest_genre(features: Mapping[str, float]) -> str | None:
    """Return the genre with the most evidence, unless there is little for any."""
    totals = {
        genre: sum(weight * expit(features[label]) for label, weight in weights.items())
        for genre, weights in EVIDENCE.items()
    }
    best = max(totals, key=totals.__getitem__)
    return best if totals[best] >= LEAST_EVIDENCE else None
