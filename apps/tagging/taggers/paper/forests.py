"""One of scikit-learn's random forests for each word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self
from zipfile import ZIP_DEFLATED

import numpy as np
import sklearn
import skops.io
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from apps.tagging.taggers.base import Floats

TREES = 100
FEATURES_PER_SPLIT = 24
TRACKS_PER_LEAF = 4
MAX_TRACKS_PER_TREE = 1000  # Bounds the time to grow a tree, and its size.
THRESHOLD = 0.4
# skops leaves this type to its caller, since prediction follows a tree's indices unchecked.
TREE_TYPE = "sklearn.tree._tree.Tree"


@dataclass(frozen=True)
class Forests:
    words: Sequence[str]
    forests: Sequence[RandomForestRegressor]

    @property
    def threshold(self) -> float:
        return THRESHOLD

    def predict(self, vectors: Floats) -> Floats:
        """Return (track, word) probabilities: the mean of the leaves that each track reaches."""
        if not len(vectors):
            return np.empty((0, len(self.words)), np.float32)
        return np.column_stack([one.predict(vectors) for one in self.forests]).astype(np.float32)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Unlike a pickle, what skops writes can run no code when it is loaded."""
        stored = skops.io.dumps(list(self.forests), compression=ZIP_DEFLATED)
        return {
            "words": np.array(self.words),
            "forests": np.frombuffer(stored, np.uint8),
            "scikit_learn": np.array(sklearn.__version__),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Raises ValueError for anything but sound forests of this version of scikit-learn."""
        if arrays["scikit_learn"] != sklearn.__version__:
            raise ValueError("Another version of scikit-learn grew these forests.")
        try:
            forests = skops.io.loads(arrays["forests"].tobytes(), trusted=[TREE_TYPE])
            if all(_is_sound(tree, one.n_features_in_) for one in forests for tree in one):
                return cls(arrays["words"].tolist(), forests)
        except (TypeError, AttributeError) as error:
            raise ValueError("These are no forests.") from error
        raise ValueError("A tree is damaged.")


def grow(vectors: Floats, targets: Floats, weights: Floats) -> RandomForestRegressor:
    """Grow one word's forest. Each tree's tracks are drawn in proportion to the weights."""
    known = int(np.count_nonzero(weights))
    return RandomForestRegressor(
        TREES,
        max_features=min(FEATURES_PER_SPLIT, vectors.shape[1]),
        min_samples_leaf=int(np.clip(known // 20, 1, TRACKS_PER_LEAF)),
        max_samples=min(known, MAX_TRACKS_PER_TREE),
        random_state=0,
    ).fit(vectors, targets, sample_weight=weights)


def _is_sound(estimator: DecisionTreeRegressor, features: int) -> bool:
    """Whether every split reads a feature that exists, and leads on to later nodes."""
    tree = estimator.tree_
    splits = np.flatnonzero(tree.children_left != -1)
    children = np.stack([tree.children_left, tree.children_right])[:, splits]
    return bool(
        tree.node_count
        and ((splits < children) & (children < tree.node_count)).all()
        and ((tree.feature[splits] >= 0) & (tree.feature[splits] < features)).all()
    )
