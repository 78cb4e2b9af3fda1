"""What a curator's corrections can teach. Labels are (track, word) arrays.

Corrections are no fair sample: the many tracks on which the prior was right go unlabelled, and a
regression on its mistakes alone learns its opposite. So they count as evidence only as far as there
are confirmations too. What is left of each moves just the tracks that sound much the same.
"""

import numpy as np

from apps.tagging.agreement import CURATOR_WEIGHT
from apps.tagging.taggers.listener.calibration import DEFAULT_CURVE, THRESHOLD, probabilities

# About one pair of tracks in 500 is this similar. Below it, a mistake says little of its neighbour.
ALIKE = 0.6


def beliefs(prior: np.ndarray, shares: np.ndarray, taggers: np.ndarray) -> np.ndarray:
    """Return how far each label counts, from 0 to 1.

    A word's decisions count in full once there is a confirmation for each correction, or two where
    corrections all go one way. Short of that they lose weight steeply, as a few stray confirmations
    make no sample fair.
    """
    is_decision = (taggers == CURATOR_WEIGHT) & (shares % 1 == 0)
    is_predicted = probabilities(prior, np.array(DEFAULT_CURVE)) >= THRESHOLD
    added = (is_decision & (shares > is_predicted)).sum(axis=0)
    removed = (is_decision & (shares < is_predicted)).sum(axis=0)
    confirmed = is_decision.sum(axis=0) - added - removed
    needed = 2 * np.maximum(added, removed)
    fairness = np.minimum(confirmed / needed.clip(1), 1) ** 5
    return np.where(is_decision, fairness, 1)


def nearby_shifts(similarities: np.ndarray, pulls: np.ndarray) -> np.ndarray:
    """Return (track, word) shifts, from (track, landmark) similarities and (landmark, word) pulls.

    Only the strongest pull up and the strongest down count, so that corrections do not add up.
    """
    shifts = np.zeros((len(similarities), pulls.shape[1]))
    for column in np.flatnonzero(pulls.any(axis=0)):
        pulling = np.flatnonzero(pulls[:, column])
        nearness = (similarities[:, pulling] - ALIKE).clip(0) / (1 - ALIKE)
        felt = nearness * pulls[pulling, column]
        shifts[:, column] = felt.max(axis=1, initial=0) + felt.min(axis=1, initial=0)
    return shifts
