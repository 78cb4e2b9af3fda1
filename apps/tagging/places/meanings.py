"""What places' texts say: which archetypes each place is like, and a vector that stands for it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apps.tagging.places import archetypes, prior
from apps.tagging.places.facts import Facts, passages
from apps.tagging.places.prior import Floats, unit

Vectors = Mapping[str, NDArray[np.floating]]  # By passage, in lower case.


class Role(NamedTuple):
    weight: float  # How much this text says of a place.
    unrelated: float  # The cosine at which it begins to say it.
    is_label: bool = True  # An archetype's own word in it settles what it means.


# Of `Facts.texts`. A name is a little like everything, and a long text very like nothing.
ROLES = [Role(0.8, 0.55), Role(1.0, 0.5), Role(0.8, 0.5), Role(1.4, 0.42, is_label=False)]


class Meanings(NamedTuple):
    likeness: Floats  # (place, archetype)
    vectors: Floats  # (place, dimension)


def meanings_of(places: Sequence[Facts], vectors: Vectors) -> Meanings:
    """A place's rows depend on its own texts alone. Each of its languages counts alike."""
    versions = [place.versions for place in places]
    found = _meanings_of([version for told in versions for version in told], vectors)
    counts = np.array([len(told) for told in versions])
    likeness, meaning = (np.add.reduceat(rows, counts.cumsum() - counts) for rows in found)
    return Meanings(likeness / counts[:, None], unit(meaning))


def _meanings_of(places: Sequence[Facts], vectors: Vectors) -> Meanings:
    known = archetypes.load()
    nonsense = unit(np.mean([vectors[name] for name in archetypes.NONSENSE], axis=0, dtype=float))

    def sense(texts: Sequence[str]) -> Floats:
        """Leave out what texts share with nonsense, so that little is left of an unknown word."""
        rows = np.array([_vector(text, vectors, len(nonsense)) for text in texts])
        return rows - np.outer(rows @ nonsense, nonsense)

    phrases = unit(sense(known.phrases))
    centre = unit(phrases.mean(axis=0))
    likeness = np.zeros((len(places), len(known.names)))
    meaning = np.zeros((len(places), len(centre)))
    columns = zip(*(place.texts for place in places), strict=True)
    for role, texts in zip(ROLES, columns, strict=True):
        row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        rows = [row_of[text] for text in texts]
        distinct = sense(list(row_of))
        alike = prior.likeness(distinct, phrases, known.starts, unrelated=role.unrelated)
        if role.is_label:
            named = np.array([known.named_in(text) for text in row_of])
            counts = named.sum(axis=1, keepdims=True)
            np.divide(named, counts, out=alike, where=counts > 0)
        likeness += role.weight * alike[rows]
        meaning += role.weight * (distinct - np.outer(distinct @ centre, centre))[rows]
    likeness[:, known.names.index("vague")] = 0
    return Meanings(likeness, unit(meaning))


def _vector(text: str, vectors: Vectors, dimensions: int) -> Floats:
    """Return the mean of the passages' vectors, in which a longer one counts for more."""
    parts = (len(part) ** 0.5 * vectors[part.lower()].astype(float) for part in passages(text))
    return unit(sum(parts, np.zeros(dimensions)))
