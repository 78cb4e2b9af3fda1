"""Getting more from few votes, by reading the words together. Arrays are (track, word).

Both steps fade as votes accumulate. Neither touches a word that has no recipe.
"""

from collections.abc import Sequence

import numpy as np

from apps.tagging.taggers.listener.prior import RECIPES, TRAITS

# Against a word's own votes, those for related words count as about this many.
BORROWED_VOTES = 100
OWN_PART = 0.1  # Of the prior's error in a word, which no other word shares.


def with_related_words(
    residuals: np.ndarray, weights: np.ndarray, words: Sequence[str], votes: np.ndarray
) -> np.ndarray:
    """Add to each residual what the same track's other residuals say of it.

    Words that are made of the same traits go wrong together: a track that is calmer than the prior
    thought is also less strong. `votes` is each word's total.
    """
    recipes = np.array([_direction(word) for word in words]) * (votes > 0)[:, None]
    relatedness = (1 - OWN_PART) * recipes @ recipes.T
    np.fill_diagonal(relatedness, 1)
    noise = BORROWED_VOTES / (votes + BORROWED_VOTES)
    mixing = np.linalg.solve(relatedness + np.diag(noise), relatedness)
    mixed = (weights * residuals) @ (mixing / mixing.diagonal())
    return np.divide(mixed, weights, out=np.zeros_like(mixed), where=weights > 0)


def chance_levels(residuals: np.ndarray, weights: np.ndarray, variance: float) -> np.ndarray:
    """Return the part of each word's mean residual that is put down to chance.

    A residual of weight 1 has this variance. How far the words' true levels lie from the prior's
    is estimated from all of them together, as James and Stein do.
    """
    totals = weights.sum(axis=0)
    if not (known := totals > 0).any():
        return np.zeros_like(totals)
    means = (weights * residuals).sum(axis=0)[known] / totals[known]
    noise = variance / totals[known]
    spread = max(np.average(means**2 - noise, weights=noise**-2), 0)
    levels = np.zeros_like(totals)
    levels[known] = means * noise / (noise + spread)
    return levels


def _direction(word: str) -> np.ndarray:
    if word not in RECIPES:
        return np.zeros(len(TRAITS))
    weights = np.array([RECIPES[word].weights.get(trait, 0) for trait in TRAITS])
    return weights / np.linalg.norm(weights)
