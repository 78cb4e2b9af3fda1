"""The rule for every write: change only what the writer changed, and overrule nobody unseen.

A writer saw some values, and wants others. Meanwhile someone else may have changed the stored ones.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Comparison:
    """The wanted values' keys, by what to do with them. Those that need nothing are in neither."""

    changed: list[str]  # Only the writer changed these: write them.
    colliding: list[str]  # Someone else changed these too, in another way: a person must choose.


def compare(
    *, seen: Mapping[str, Any], wanted: Mapping[str, Any], stored: Mapping[str, Any]
) -> Comparison:
    """A key that `seen` or `stored` lacks counts as None there."""
    edited = [key for key, value in wanted.items() if value not in (seen.get(key), stored.get(key))]
    return Comparison(
        changed=[key for key in edited if stored.get(key) == seen.get(key)],
        colliding=[key for key in edited if stored.get(key) != seen.get(key)],
    )
