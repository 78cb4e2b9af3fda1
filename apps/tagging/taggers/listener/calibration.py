"""From an expected share of the votes to the probability that a word is agreed."""

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from apps.tagging.agreement import MIN_PERCENT

AGREED_SHARE = MIN_PERCENT / 100
THRESHOLD = 0.5  # A word is predicted from this probability up.
# Slope and intercept of the log-odds against (share - AGREED_SHARE), for when no label can tell.
DEFAULT_CURVE = (12.0, -0.1)
# With fewer taggers, whether a share reaches AGREED_SHARE is mostly chance.
LEAST_TAGGERS = 5
# The default curve counts as this many tracks, so a few labels move it little.
DEFAULT_CURVE_TRACKS = 300
# Labels that contradict the prior can make the model look worse than chance.
LEAST_SLOPE = 4.0


def probabilities(expected_shares: np.ndarray, curves: np.ndarray) -> np.ndarray:
    """Apply (word, 2) curves to (track, word) shares."""
    slopes, intercepts = curves.T
    return expit(slopes * (expected_shares - AGREED_SHARE) + intercepts)


def share_of_ticks(shares: np.ndarray, taggers: np.ndarray) -> float:
    """Return how many of one word's labels are a curator's yes, from 0 to 1."""
    return float(((taggers >= LEAST_TAGGERS) & (shares == 1)).sum() / np.count_nonzero(taggers))


def shifted_default(shift: float) -> np.ndarray:
    """Return the default curve, for expected shares that are all too high by `shift`."""
    slope, intercept = DEFAULT_CURVE
    return np.array([slope, intercept - slope * shift])


def fit_curve(
    expected: np.ndarray, shares: np.ndarray, taggers: np.ndarray, belief: np.ndarray | float = 1
) -> tuple[float, float]:
    """Fit one word's curve to shares that were expected without sight of the tracks' own labels."""
    sure = taggers >= LEAST_TAGGERS
    if not sure.any():
        return DEFAULT_CURVE
    grid = np.linspace(0.05, 0.5, 10)
    default = probabilities(grid, np.array(DEFAULT_CURVE))
    imagined = np.r_[default, 1 - default] * DEFAULT_CURVE_TRACKS / len(grid)
    regression = LogisticRegression(C=np.inf, solver="newton-cholesky").fit(
        np.r_[expected[sure], grid, grid][:, None] - AGREED_SHARE,
        np.r_[shares[sure] >= AGREED_SHARE, np.repeat([True, False], len(grid))],
        sample_weight=np.r_[(belief * sure)[sure], imagined],
    )
    return max(regression.coef_.item(), LEAST_SLOPE), regression.intercept_.item()
