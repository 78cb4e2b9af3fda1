"""What may play at a place unattended: cleared tracks that suit it, and none that clash."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from apps.guides.planning.allocation import Candidate, Stage, share_out
from apps.guides.planning.sequence import SLACK_S, mood_change
from apps.recommendations.models import Method, Ranking
from apps.recommendations.options import DEFAULT_OPTIONS, EVEN, RankingOptions
from apps.recommendations.policy import barred_at, policies_for
from apps.recommendations.reasons import Kind
from apps.recommendations.results import Recommendation, lists_for, match, worded
from apps.recommendations.rules import Rules
from apps.recommendations.scoring.groups import Flags, clashing_tags
from apps.recommendations.scoring.mood import chances, track_strengths
from apps.tagging.profiles import load_opposed, load_probabilities, load_profiles

PLENTY = 2  # With twice the music that it needs, a stop has a choice of moods.
MAX_DEPTH = 1600
JUMP = 0.6  # A larger change of mood between two stops' best tracks gets a bridge.
BRIDGES = 8
GRADES = [0.3, 0.5, 0.7, 0.9]  # Of how surely a track has a word.


class Repertoire:
    """Some places' music, read as far down their rankings as it is asked for."""

    def __init__(self, place_ids: Iterable[int], options: RankingOptions = DEFAULT_OPTIONS) -> None:
        place_ids = list(dict.fromkeys(place_ids))
        profiles = load_profiles("place", place_ids)
        opposed = load_opposed(profiles.tags)
        self.at: dict[int, dict[int, Recommendation]] = {}  # By place and track, best first.
        self._options, self._tags = replace(options, playable=True), profiles.tags
        self.missing: dict[int, str | None] = {}  # By place: why its list is empty.
        self.policies = policies_for(place_ids)
        self._track_tags: dict[int, frozenset[int]] = {}
        self._moods: dict[int, frozenset[int]] = {}
        rows = dict(zip(place_ids, profiles.evidence.best, strict=True))
        self._own_tags = {pk: _columns(row) for pk, row in rows.items()}
        self._clashing_tags = {
            pk: _columns(clashing_tags(row, opposed)) for pk, row in rows.items()
        }

    def read(self, place_ids: Sequence[int], depth: int) -> set[int]:
        """Read these places' lists down to a depth. Return the places that may have more."""
        answers = lists_for(place_ids, Method.CURATED, depth, self._options)
        self._read_moods({result.track.pk for answer in answers for result in answer.results})
        for place_id, answer in zip(place_ids, answers, strict=True):
            self.at[place_id] = {result.track.pk: result for result in answer.results}
            self.missing[place_id] = answer.missing
        return {pk for pk, a in zip(place_ids, answers, strict=True) if len(a.results) == depth}

    def stages(
        self, place_ids: Sequence[int], ways_s: Sequence[float], visits_s: Sequence[float]
    ) -> list[Stage]:
        """Go as far down each ranking as its stop's time, and the other stops' wants, call for."""
        wanting, depth = set(place_ids), Ranking.DEPTH
        while wanting and depth <= MAX_DEPTH:
            have_more = self.read(sorted(wanting), depth)
            stages = list(map(Stage, ways_s, visits_s, map(self._candidates, place_ids)))
            shares = share_out(stages, PLENTY)
            wanting = have_more & {
                place_id
                for place_id, stage, share in zip(place_ids, stages, shares, strict=True)
                if sum(candidate.duration_s for candidate in share) < PLENTY * stage.duration_s
            }
            depth *= 4

        for number, (before, stage) in enumerate(pairwise(stages.copy()), start=1):
            if self.policies[place_ids[number]].approved_ids is None and _is_a_jump(before, stage):
                bridges = self._bridges(place_ids[number - 1], place_ids[number])
                stages[number] = replace(stage, bridges=bridges)

        tracks = {pk: result.track for found in self.at.values() for pk, result in found.items()}
        barred = barred_at(self.policies, dict.fromkeys(place_ids, tracks.values()))
        return [
            replace(stage, barred=self._clashing(pk, tracks) | barred[pk])
            for pk, stage in zip(place_ids, stages, strict=True)
        ]

    def _bridges(self, from_id: int, to_id: int) -> list[Candidate]:
        """In a large catalogue, a place's best tracks are all alike. Find some like both places."""
        here, there = self._own_tags[from_id] - self._clashing_tags[to_id], self._own_tags[to_id]
        if not (here - there and there):
            return []
        tags, options = [self._tags[n] for n in here | there], replace(self._options, balance=EVEN)
        found = {r.track.pk: r for r in match(tags, limit=BRIDGES, options=options).results}
        self._read_moods(set(found))
        barred = self.policies[to_id].barred_among([result.track for result in found.values()])
        barred |= self._clashing(to_id, found)
        track_ids = [pk for pk in found if pk not in barred and self._track_tags[pk] & there]
        for bridge in worded(
            [found[pk]._replace(why=[(Kind.BRIDGE,)]) for pk in track_ids], Rules()
        ):
            self.at[to_id].setdefault(bridge.track.pk, bridge)
        return [self._candidate(self.at[to_id][pk]) for pk in track_ids]

    def _read_moods(self, track_ids: set[int]) -> None:
        if batch := list(track_ids - self._moods.keys()):
            evidence = load_profiles("track", batch, self._tags).evidence
            strengths = track_strengths(evidence, load_probabilities("track", batch, self._tags))
            reached = chances(strengths)[..., None] >= GRADES
            for track_id, tags, grades in zip(batch, evidence.best, reached, strict=True):
                self._track_tags[track_id] = _columns(tags)
                self._moods[track_id] = _columns(grades.ravel())

    def _clashing(self, place_id: int, track_ids: Collection[int]) -> frozenset[int]:
        """Those of other places must not run on here. What its own list has stays."""
        tags = self._clashing_tags[place_id]
        clashing = (pk for pk in track_ids if not tags.isdisjoint(self._track_tags[pk]))
        return frozenset(clashing).difference(self.at[place_id])

    def _candidates(self, place_id: int) -> list[Candidate]:
        return [self._candidate(result) for result in self.at[place_id].values()]

    def _candidate(self, result: Recommendation) -> Candidate:
        track, is_pinned = result.track, result.is_pinned
        musicians = frozenset(track.musicians)
        return Candidate(track.pk, track.duration_s, self._moods[track.pk], musicians, is_pinned)


def _is_a_jump(before: Stage, stage: Stage) -> bool:
    if not (before.candidates and stage.candidates and stage.way_s > SLACK_S):
        return False
    return mood_change(before.candidates[0].mood, stage.candidates[0].mood) > JUMP


def _columns(flags: Flags) -> frozenset[int]:
    return frozenset(flags.nonzero()[0].tolist())
