"""Putting a walk's tracks in order, on its clock.

A visit opens with its pins, or else with its place's best track. Every other track is the cheapest
of the place's best few that are left, by the costs below: so each way and visit leads from the last
mood towards the one that the next visit opens with, and ends on time.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice
from math import inf
from typing import NamedTuple

from apps.guides.planning.allocation import Candidate, Stage, share_out

CHOICE = 20
SLACK_S = 20  # No track starts with less than this left, and such a pause is no lack of music.
MAX_LATE_S = 60  # How long a visit's music may wait for the last track to end.

# A change of mood costs its square, at most 1: two small steps are cheaper than one jump.
LAST_CHOICE_COST = 0.1
MINUTE_OFF_COST = 0.1
CUT_COST = 0.6
SAME_MUSICIAN_COST = 1  # For their third track in ten.


class Slot(NamedTuple):
    track_id: int
    start_s: float
    play_s: float  # Less than the track's duration if it has to make way.


@dataclass
class Filling:
    """The tracks that start on the way or in a visit, and how much of that time is left silent."""

    slots: list[Slot] = field(default_factory=list)
    silence_s: float = 0.0


def mood_change(one: frozenset[int], other: frozenset[int]) -> float:
    """Return the Jaccard distance of two moods: 0 for the same, 1 for nothing in common."""
    return 1 - len(one & other) / (len(one | other) or 1)


def sequence(stages: Sequence[Stage]) -> list[tuple[Filling, Filling]]:
    """Return the music for each stage's way and visit. No track plays twice."""
    return list(_Sequencer(stages).fillings())


class _Sequencer:
    def __init__(self, stages: Sequence[Stage]) -> None:
        self.stages = stages
        self.starts_s = [0.0, *accumulate(stage.duration_s for stage in stages)]
        self.shares = share_out(stages)
        # Played, or kept for a stage that is still to come.
        self.taken = {candidate.track_id for share in self.shares for candidate in share}
        self.played: list[Candidate] = []
        self.clock_s = 0.0

    def fillings(self) -> Iterator[tuple[Filling, Filling]]:
        for number, (stage, share) in enumerate(zip(self.stages, self.shares, strict=True)):
            start_s, end_s = self.starts_s[number : number + 2]
            arrival_s = start_s + stage.way_s
            opening = _opening(stage, share)
            self.taken -= {candidate.track_id for candidate in share if candidate not in opening}
            self.clock_s = max(self.clock_s, start_s + stage.hush_s)
            onward = self.shares[number + 1][:1] if number + 1 < len(self.stages) else []
            if stage.visit_s:
                way = self._fill(number, start_s, arrival_s, [], opening[:1])
                self.clock_s = max(self.clock_s, arrival_s if way.silence_s else 0)
                yield way, self._fill(number, arrival_s, end_s, opening, onward, is_visit=True)
            else:
                yield self._fill(number, start_s, end_s, opening, onward), Filling()

    def _fill(
        self,
        number: int,
        start_s: float,
        end_s: float,
        opening: Sequence[Candidate],
        towards: Sequence[Candidate],
        *,
        is_visit: bool = False,
    ) -> Filling:
        filling, first = Filling(), list(opening)
        deadline_s = self._deadline_s(number + is_visit)
        while end_s - self.clock_s > (0 if first and not filling.slots else SLACK_S):
            if not (choices := [first.pop(0)] if first else self._choices(number)):
                filling.silence_s = end_s - max(self.clock_s, start_s)
                break
            plays_s = [self._play_s(candidate, number, deadline_s) for candidate in choices]
            costs = list(self._costs(choices, plays_s, start_s, end_s, towards))
            best = costs.index(min(costs))
            filling.slots.append(Slot(choices[best].track_id, self.clock_s, plays_s[best]))
            self.taken.add(choices[best].track_id)
            self.played.append(choices[best])
            self.clock_s += plays_s[best]
        self.taken -= {candidate.track_id for candidate in first}
        return filling

    def _choices(self, number: int) -> list[Candidate]:
        stage = self.stages[number]
        free = (c for c in stage.candidates if c.track_id not in self.taken)
        is_early = self.clock_s < self.starts_s[number] + stage.way_s / 2
        bridges = [c for c in stage.bridges if is_early and c.track_id not in self.taken]
        return [*islice(free, CHOICE), *bridges]

    def _deadline_s(self, number: int) -> float:
        """Return when music must make way for the first visit from this stage on."""
        for stage, start_s in zip(self.stages[number:], self.starts_s[number:], strict=False):
            if stage.visit_s:
                return start_s + stage.way_s + min(MAX_LATE_S, stage.visit_s / 2)
        return inf

    def _play_s(self, candidate: Candidate, number: int, deadline_s: float) -> float:
        """A track runs on into later stages, unless it is barred there or would hold up a visit."""
        play_s = min(candidate.duration_s, deadline_s - self.clock_s)
        for later in range(number + 1, len(self.stages)):
            if (left_s := self.starts_s[later] - self.clock_s) >= play_s:
                break
            if candidate.track_id in self.stages[later].barred:
                return left_s
        return play_s

    def _costs(
        self,
        choices: Sequence[Candidate],
        plays_s: Sequence[float],
        start_s: float,
        end_s: float,
        towards: Sequence[Candidate],
    ) -> Iterator[float]:
        heard = Counter(pk for recent in self.played[-9:] for pk in recent.musicians)
        for rank, (candidate, play_s) in enumerate(zip(choices, plays_s, strict=True)):
            left_s = end_s - self.clock_s - play_s
            pull = (1 - max(left_s, 0) / (end_s - start_s)) ** 3  # Weak until near the end.
            yield (
                sum(mood_change(last.mood, candidate.mood) ** 2 for last in self.played[-1:])
                + sum(pull * mood_change(candidate.mood, goal.mood) ** 2 for goal in towards)
                + LAST_CHOICE_COST * rank / CHOICE
                + MINUTE_OFF_COST * min(_misfit_s(left_s, candidate, choices) / 60, 2)
                + CUT_COST * (play_s < candidate.duration_s)
                + SAME_MUSICIAN_COST * any(heard[pk] >= 2 for pk in candidate.musicians)
            )


def _opening(stage: Stage, share: Sequence[Candidate]) -> list[Candidate]:
    pins = [candidate for candidate in share if candidate.is_pinned]
    # Pins beyond what the visit holds are free to play on the way.
    starts_s = accumulate((pin.duration_s for pin in pins), initial=0.0)
    fitting = [pin for pin, at_s in zip(pins, starts_s, strict=False) if at_s <= stage.visit_s]
    return fitting or list(share[: 1 if stage.visit_s else 0])


def _misfit_s(left_s: float, candidate: Candidate, choices: Sequence[Candidate]) -> float:
    """Return how far off the end will be, looking one track ahead."""
    durations_s = [other.duration_s for other in choices if other is not candidate]
    if left_s <= SLACK_S:
        return abs(left_s)
    if left_s >= max(durations_s, default=0):
        return 0
    return min(abs(left_s - duration_s) for duration_s in durations_s)
