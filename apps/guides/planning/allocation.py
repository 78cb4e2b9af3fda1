"""Sharing tracks out between the stops, so that an early stop cannot use up a later one's music."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Candidate:
    track_id: int
    duration_s: float
    mood: frozenset[int] = frozenset()  # For each word, a member for each grade that it reaches.
    musicians: frozenset[int] = frozenset()
    is_pinned: bool = False


@dataclass(frozen=True)
class Stage:
    """The way to a place and the visit there, with the tracks that may play, best first."""

    way_s: float
    visit_s: float
    candidates: Sequence[Candidate]
    barred: frozenset[int] = frozenset()  # Tracks of earlier stages that must end before it.
    bridges: Sequence[Candidate] = ()  # Between two moods, for the first half of the way.
    hush_s: float = 0  # No track starts for so long, on purpose.

    @property
    def duration_s(self) -> float:
        return self.way_s + self.visit_s


def share_out(stages: Sequence[Stage], plenty: float = 1) -> list[list[Candidate]]:
    """Give each stage its own tracks, best first, until it has `plenty` times its duration.

    The stages take one track each in turn. They take their pins first, as many as a visit holds.
    """
    shares: list[list[Candidate]] = [[] for _ in stages]
    held_s = [0.0] * len(stages)
    taken: set[int] = set()
    for pins_only in (True, False):
        turns = {number: iter(stage.candidates) for number, stage in enumerate(stages)}
        while turns:
            for number, left in list(turns.items()):
                stage = stages[number]
                wanted_s = min(stage.visit_s or 1, stage.duration_s)
                if not pins_only:
                    wanted_s = plenty * stage.duration_s
                free = (c for c in left if c.track_id not in taken and c.is_pinned >= pins_only)
                if held_s[number] < wanted_s and (candidate := next(free, None)):
                    shares[number].append(candidate)
                    taken.add(candidate.track_id)
                    held_s[number] += candidate.duration_s
                else:
                    del turns[number]
    return shares
