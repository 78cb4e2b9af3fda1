"""What may play at a place unattended: cleared tracks that suit it, and none that clash."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from apps.guides.planning.sharing import Candidate, Stage, share_out
from apps.jobs.batches import batches
from apps.recommendations.answers import Recommendation, answers_for
from apps.recommendations.models import Method, Ranking
from apps.recommendations.rules import rules_for
from apps.recommendations.scoring.groups import clashing_tags
from apps.recommendations.wishes import NO_WISHES, Wishes
from apps.tagging.profiles import MAX_IDS_IN_QUERY, load_opposed, load_profiles

PLENTY = 2  # With twice the music that it needs, a stop has a choice of moods.
MAX_DEPTH = 1600
PINNED = "chosen by a curator"  # The reason that a pinned track is given.


class Repertoire:
    """Some places' music, read as far down their rankings as it is asked for."""

    def __init__(self, place_ids: Iterable[int], wishes: Wishes = NO_WISHES) -> None:
        place_ids = list(dict.fromkeys(place_ids))
        profiles = load_profiles("place", place_ids)
        opposed = load_opposed(profiles.tags)
        self.at: dict[int, dict[int, Recommendation]] = {}  # By place and track, best first.
        self._wishes, self._tags = replace(wishes, playable=True), profiles.tags
        self._rules = dict(zip(place_ids, rules_for(place_ids), strict=True))
        self._moods: dict[int, frozenset[int]] = {}
        self._clashing_tags = {
            place_id: frozenset(clashing_tags(profile, opposed).nonzero()[0].tolist())
            for place_id, profile in zip(place_ids, profiles.evidence.best, strict=True)
        }

    def read(self, place_ids: Sequence[int], depth: int) -> set[int]:
        """Read these places' lists down to a depth. Return the places that may have more."""
        answers = answers_for(place_ids, Method.CURATED, depth, self._wishes)
        self._read_moods({result.track.pk for answer in answers for result in answer.results})
        for place_id, answer in zip(place_ids, answers, strict=True):
            found = {result.track.pk: result for result in answer.results}
            clashing = self._clashing(place_id, found)
            self.at[place_id] = {pk: found[pk] for pk in found if pk not in clashing}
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

        tracks = {pk: result.track for found in self.at.values() for pk, result in found.items()}
        distinct = {rules.bans: rules for rules in self._rules.values()}
        banned = {bans: rules.banned_among(tracks.values()) for bans, rules in distinct.items()}
        return [
            replace(stage, barred=self._clashing(pk, tracks) | banned[self._rules[pk].bans])
            for pk, stage in zip(place_ids, stages, strict=True)
        ]

    def _read_moods(self, track_ids: set[int]) -> None:
        for batch in batches(track_ids - self._moods.keys(), MAX_IDS_IN_QUERY):
            rows = load_profiles("track", batch, self._tags).evidence.best
            for track_id, row in zip(batch, rows, strict=True):
                self._moods[track_id] = frozenset(row.nonzero()[0].tolist())

    def _clashing(self, place_id: int, track_ids: Collection[int]) -> frozenset[int]:
        """A ranking puts these last, and a long walk would get that far. A pin by name stays."""
        tags, pins = self._clashing_tags[place_id], self._rules[place_id].pins
        clashing = (pk for pk in track_ids if not tags.isdisjoint(self._moods[pk]))
        return frozenset(clashing) - {pk for kind, pk in pins if kind == "track"}

    def _candidates(self, place_id: int) -> list[Candidate]:
        return [
            Candidate(
                track_id,
                result.track.duration_s,
                self._moods[track_id],
                frozenset(result.track.musicians),
                is_pinned=PINNED in result.reasons,
            )
            for track_id, result in self.at[place_id].items()
        ]
