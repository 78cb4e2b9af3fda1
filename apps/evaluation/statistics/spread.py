"""How widely one method's lists draw on a catalogue. Nobody need listen for these figures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

FEW_MUSICIANS = 5


@dataclass(frozen=True)
class Spread:
    """Each figure is a share, from 0 to 1, or None where it has no meaning."""

    places_served: float
    tracks_used: float
    musicians_used: float | None
    within_lists: float | None  # The chance that two tracks of a list share no musician.
    between_lists: float | None  # The share of a list that another place's list lacks.
    gini: float | None  # Of the entries over all musicians: 0 is even.
    few_musicians_share: float | None
    few_musicians: list[int]


def spread(lists: Sequence[Sequence[int]], musicians_of: Mapping[int, frozenset[int]]) -> Spread:
    """Measure a list for each place. `musicians_of` has every track of the catalogue."""
    served = [tracks for tracks in lists if tracks]
    entries = Counter(track for tracks in served for track in tracks)
    credit: dict[int, float] = dict.fromkeys(sorted(frozenset().union(*musicians_of.values())), 0)
    for track, count in entries.items():
        for musician in musicians_of[track]:  # They share the entry.
            credit[musician] += count / len(musicians_of[track])
    used = sorted(filter(credit.__getitem__, credit), key=lambda musician: -credit[musician])
    few = used[:FEW_MUSICIANS]
    varieties = [_unrelated([musicians_of[t] for t in tracks]) for tracks in served if tracks[1:]]
    return Spread(
        places_served=len(served) / len(lists),
        tracks_used=len(entries) / len(musicians_of),
        musicians_used=len(used) / len(credit) if credit else None,
        within_lists=fmean(varieties) if varieties else None,
        between_lists=_unshared(entries, len(served)),
        gini=gini(list(credit.values())),
        few_musicians_share=sum(credit[m] for m in few) / entries.total() if few else None,
        few_musicians=few,
    )


def gini(amounts: Sequence[float]) -> float | None:
    """Return half the mean difference between two amounts, over the mean amount."""
    if not (total := sum(amounts)):
        return None
    count = len(amounts)
    return float(np.sort(amounts) @ np.arange(1 - count, count, 2)) / (count * total)


def _unrelated(credits: Sequence[frozenset[int]]) -> float:
    return fmean(one.isdisjoint(other) for n, one in enumerate(credits) for other in credits[:n])


def _unshared(entries: Counter[int], lists: int) -> float | None:
    if lists < 2:
        return None
    shared = sum(count * (count - 1) for count in entries.values())
    return 1 - shared / (entries.total() * (lists - 1))
