"""What may play at a place with nobody choosing: cleared tracks that suit it, and none that clash."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from apps.catalog.models import Place
from apps.guides.planning.sharing import Candidate, Stage, share_out
from apps.recommendations.answers import Recommendation, recommend
from apps.recommendations.models import Ranking
from apps.recommendations.rules import rules_for
from apps.recommendations.wishes import Wishes

Repertoire = dict[int, Recommendation]  # By track id, best first.

PLENTY = 2  # With twice the music that it needs, a stop has a choice of moods.
MAX_DEPTH = 1600


class Screen:
    """Keeps tracks from the places that they clash with. Only a pin by name overrules it."""

    def __init__(self, places: Sequence[Place]) -> None:
        # Here, to keep numpy out of start-up.
        from apps.recommendations.scoring.groups import clashing_tags
        from apps.tagging.profiles import load_opposed, load_profiles

        place_ids = [place.pk for place in places]
        profiles = load_profiles("place", place_ids)
        opposed = load_opposed(profiles.tags)
        self.rules = dict(zip(place_ids, rules_for(places), strict=True))
        self.moods: dict[int, frozenset[int]] = {}
        self._tags = profiles.tags
        self._clashing = {
            place_id: frozenset(clashing_tags(profile, opposed).nonzero()[0].tolist())
            for place_id, profile in zip(place_ids, profiles.evidence.best, strict=True)
        }

    def learn(self, track_ids: Iterable[int]) -> None:
        """Read the tags of these tracks, as the other methods need."""
        from apps.jobs.batches import batches
        from apps.tagging.profiles import MAX_IDS_IN_QUERY, load_profiles

        for batch in batches(set(track_ids) - self.moods.keys(), MAX_IDS_IN_QUERY):
            rows = load_profiles("track", batch, self._tags).evidence.best
            for track_id, row in zip(batch, rows, strict=True):
                self.moods[track_id] = frozenset(row.nonzero()[0].tolist())

    def clashing(self, place_id: int, track_ids: Collection[int]) -> set[int]:
        tags, pins = self._clashing[place_id], self.rules[place_id].pins
        return {pk for pk in track_ids if tags & self.moods[pk] and ("track", pk) not in pins}


def stages_for(
    places: Sequence[Place], ways_s: Sequence[float], visits_s: Sequence[float], wishes: Wishes
) -> tuple[list[Stage], list[Repertoire]]:
    """Go as far down each place's ranking as its time, and the other stops' wants, call for."""
    screen, wishes = Screen(places), replace(wishes, playable=True)
    repertoires: dict[int, Repertoire] = {}
    wanting, depth = {place.pk: place for place in places}, Ranking.DEPTH
    while True:
        answers = {pk: recommend(p, limit=depth, wishes=wishes) for pk, p in wanting.items()}
        screen.learn(result.track.pk for answer in answers.values() for result in answer.results)
        for place_id, answer in answers.items():
            found = {result.track.pk: result for result in answer.results}
            clashing = screen.clashing(place_id, found)
            repertoires[place_id] = {pk: found[pk] for pk in found if pk not in clashing}
        stages = [
            Stage(way_s, visit_s, _candidates(repertoires[place.pk], screen))
            for place, way_s, visit_s in zip(places, ways_s, visits_s, strict=True)
        ]
        wanting = {
            place.pk: place
            for place, stage, share in zip(places, stages, share_out(stages, PLENTY), strict=True)
            if sum(candidate.duration_s for candidate in share) < PLENTY * stage.duration_s
            and place.pk in answers
            and len(answers[place.pk].results) == depth
        }
        depth *= 4
        if not wanting or depth > MAX_DEPTH:
            break
    stages = [
        replace(stage, barred=frozenset(screen.clashing(place.pk, screen.moods)))
        for place, stage in zip(places, stages, strict=True)
    ]
    return stages, [repertoires[place.pk] for place in places]


def _candidates(repertoire: Repertoire, screen: Screen) -> list[Candidate]:
    return [
        Candidate(
            track_id,
            result.track.duration_s,
            screen.moods[track_id],
            frozenset(result.track.musician_names),
            is_pinned="chosen by a curator" in result.reasons,
        )
        for track_id, result in repertoire.items()
    ]
