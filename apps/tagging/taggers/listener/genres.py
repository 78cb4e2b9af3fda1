"""Suggesting one of the paper's nine genres from the networks' own labels."""

from collections.abc import Mapping

from scipy.special import expit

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
