"""A random forest for each word, grown by scikit-learn and kept as plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeRegressor

from apps.tagging.taggers.base import Floats

TREES = 100
FEATURES_PER_SPLIT = 24
TRACKS_PER_LEAF = 4
MAX_TRACKS_PER_TREE = 1000  # Bounds the time to grow a tree, and its size.
THRESHOLD = 0.4
LEAF = -1
TRACKS_AT_ONCE = 64

Indices = NDArray[np.int32]


@dataclass(frozen=True)
class Forests:
    """Every tree's nodes, end to end. A leaf is its own child, so a walk may overstay on it."""

    words: Sequence[str]
    roots: Indices  # (word, tree)
    children: Indices  # (node, 2): where to go at or below the cut, and above it.
    features: Indices
    cuts: NDArray[np.float64]
    values: Floats

    @property
    def threshold(self) -> float:
        return THRESHOLD

    @classmethod
    def from_trees(cls, forests: Mapping[str, Sequence[DecisionTreeRegressor]]) -> Self:
        trees = [tree.tree_ for forest in forests.values() for tree in forest]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])

        def joined(attribute: str) -> NDArray[Any]:
            return np.concatenate([getattr(tree, attribute) for tree in trees])

        children = np.column_stack([joined("children_left"), joined("children_right")])
        themselves = np.arange(len(children))[:, None]
        children = np.where(children == LEAF, themselves, children + roots.repeat(sizes)[:, None])
        return cls(
            words=list(forests),
            roots=roots.reshape(len(forests), -1).astype(np.int32),
            children=children.astype(np.int32),
            features=joined("feature").clip(min=0).astype(np.int32),
            cuts=joined("threshold"),
            values=joined("value").ravel().astype(np.float32),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        state: dict[str, Any] = {field.name: arrays[field.name] for field in fields(cls)}
        return cls(**state | {"words": state["words"].tolist()})

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}

    def predict(self, vectors: Floats) -> Floats:
        """Return (track, word) probabilities: the mean of the leaves that each track reaches."""
        probabilities = np.empty((len(vectors), len(self.words)), np.float32)
        for start in range(0, len(vectors), TRACKS_AT_ONCE):
            part = slice(start, start + TRACKS_AT_ONCE)
            probabilities[part] = self.values[self._leaves(vectors[part])].mean(axis=-1)
        return probabilities

    def _leaves(self, vectors: Floats) -> Indices:
        """Walk every track down every tree at once, a level at a time."""
        row_starts = np.arange(len(vectors))[:, None, None] * vectors.shape[1]
        nodes = np.tile(self.roots, (len(vectors), 1, 1))
        while True:
            above = vectors.take(row_starts + self.features.take(nodes)) > self.cuts.take(nodes)
            below = self.children.take(2 * nodes + above)
            if np.array_equal(below, nodes):
                return nodes
            nodes = below


def grow(vectors: Floats, targets: Floats, weights: Floats) -> list[DecisionTreeRegressor]:
    """Grow one word's trees, each on a bootstrap sample drawn in proportion to the weights.

    `RandomForestRegressor` would do the same, but at this size its checks cost as much as its
    trees, and the unlabelled rows would have to be left out of a copy of the vectors.
    """
    random = np.random.RandomState(0)
    known = int(np.count_nonzero(weights))
    chances = weights / weights.sum(dtype=np.float64)
    trees = []
    with sklearn.config_context(skip_parameter_validation=True):
        for _ in range(TREES):
            draws = random.choice(len(vectors), min(known, MAX_TRACKS_PER_TREE), p=chances)
            tree = DecisionTreeRegressor(
                max_features=min(FEATURES_PER_SPLIT, vectors.shape[1]),
                min_samples_leaf=int(np.clip(known // 20, 1, TRACKS_PER_LEAF)),
                random_state=random,
            )
            repeats = np.bincount(draws, minlength=len(vectors))
            trees.append(tree.fit(vectors, targets, repeats, check_input=False))
    return trees
