"""The rule for every write: change only what the writer changed, and overrule nobody unseen.

A writer saw some values, and wants others. Meanwhile someone else may have changed the stored ones.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

Key = TypeVar("Key")


@dataclass(frozen=True)
class Comparison(Generic[Key]):
    """The wanted values' keys, by what to do with them. Those that need nothing are in neither."""

    changed: list[Key]  # Only the writer changed these: write them.
    colliding: list[Key]  # Someone else changed these too, in another way: a person must choose.


def compare(
    *, seen: Mapping[Key, Any], wanted: Mapping[Key, Any], stored: Mapping[Key, Any]
) -> Comparison[Key]:
    """A key that `seen` or `stored` lacks counts as None there."""
    edited = [key for key, value in wanted.items() if value not in (seen.get(key), stored.get(key))]
    return Comparison(
        changed=[key for key in edited if stored.get(key) == seen.get(key)],
        colliding=[key for key in edited if stored.get(key) != seen.get(key)],
    )
