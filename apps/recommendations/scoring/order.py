"""From scores to a list of tracks."""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import chain, cycle

import numpy as np
from numpy.typing import NDArray

from apps.recommendations.scoring.jaccard import Scores

WINDOW = 10
MAX_PER_MUSICIAN = 2

Musicians = Sequence[int]
Turn = tuple[int, int]  # A position in the order, and the track there.


def best_first(scores: Scores) -> Iterator[int]:
    """Yield the indices that score above zero, best first; of equals, the lowest index first."""
    for lot in in_lots(scores, np.flatnonzero(scores > 0)):
        yield from lot[np.argsort(-scores[lot], kind="stable")].tolist()


def in_lots(scores: Scores, left: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    """Split these indices into ever larger lots of ever lower scores, to sort only what is read."""
    size = 128
    while len(left) > size:
        values = scores[left]
        best = values >= np.partition(values, -size)[-size]
        yield left[best]
        left, size = left[~best], size * 8
    yield left


def leaning(favourites: Iterator[int], everyone: Iterator[int]) -> Iterator[int]:
    """Yield everyone, with two turns in three going to the best favourite while any is left."""
    seen = set()
    for source in cycle([favourites, favourites, everyone]):
        if (track := next((track for track in source if track not in seen), None)) is not None:
            seen.add(track)
            yield track
        elif source is everyone:
            return


def varied(
    order: Iterable[int],
    musicians_of: Callable[[int], Musicians],
    pinned: Container[int] = (),
) -> Iterator[int]:
    """Yield the tracks in order, with at most 2 of one musician in any 10 while others are left.

    A pinned track is never held back.
    """
    recent: deque[Musicians] = deque()
    heard: dict[int, int] = defaultdict(int)
    full: set[int] = set()
    upcoming = enumerate(order)
    # Tracks that were passed over, each under a musician for whom it waits: a step then costs
    # little, however many there are.
    waiting: dict[int, list[Turn]] = {}
    while True:
        for turn in chain(_earliest_first(waiting, full), upcoming) if waiting else upcoming:
            musicians = musicians_of(turn[1])
            if full.isdisjoint(musicians) or turn[1] in pinned:
                break
            heappush(waiting.setdefault(min(full.intersection(musicians)), []), turn)
        else:
            if not waiting:
                break
            turn = next(_earliest_first(waiting))
            musicians = musicians_of(turn[1])
        yield turn[1]
        recent.append(musicians)
        for musician in musicians:
            heard[musician] += 1
            if heard[musician] >= MAX_PER_MUSICIAN:
                full.add(musician)
        for musician in recent.popleft() if len(recent) == WINDOW else ():
            heard[musician] -= 1
            if heard[musician] < MAX_PER_MUSICIAN:
                full.discard(musician)


def _earliest_first(heaps: dict[int, list[Turn]], but_for: Container[int] = ()) -> Iterator[Turn]:
    while keys := [key for key in heaps if key not in but_for]:
        key = min(keys, key=lambda key: heaps[key][0])
        turn = heappop(heaps[key])
        if not heaps[key]:
            del heaps[key]
        yield turn
