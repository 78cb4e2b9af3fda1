"""What the words of one person's games are like, and who played with whom."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

MOST_STOCK_WORDS = 10


class Typed(NamedTuple):
    track_id: int
    word: str


def variety(typed: Sequence[Typed]) -> float | None:
    """Return the chance that two of the words differ (Simpson).

    Unlike the share of distinct words, this does not fall just because more were typed.
    """
    if (total := len(typed)) < 2:
        return None
    counts = Counter(entry.word for entry in typed).values()
    return 1 - sum(count * (count - 1) for count in counts) / (total * (total - 1))


def stock_words(typed: Iterable[Typed]) -> list[str]:
    """Return the words given to most tracks: a tenth of all words, up to ten, and none unique."""
    tracks = Counter(entry.word for entry in set(typed))
    widest = sorted(tracks, key=lambda word: (-tracks[word], word))
    limit = min(max(len(tracks) // 10, 1), MOST_STOCK_WORDS)
    return [word for word in widest[:limit] if tracks[word] > 1]


def stock_share(typed: Sequence[Typed], stock: Collection[str]) -> float | None:
    return sum(entry.word in stock for entry in typed) / len(typed) if typed else None


def stock_reach(typed: Sequence[Typed], stock: Collection[str]) -> float | None:
    """Return the share of the described tracks that were given a stock word."""
    reached = {entry.track_id for entry in typed if entry.word in stock}
    return len(reached) / len({entry.track_id for entry in typed}) if typed else None


def circles(partners: Mapping[int, Iterable[int]]) -> list[set[int]]:
    """Group people who played with one another, directly or not: they share songs and habits."""
    groups = DisjointSet(partners)
    for person, others in partners.items():
        for other in others:
            groups.add(other)
            groups.merge(person, other)
    return [group & partners.keys() for group in groups.subsets()]
