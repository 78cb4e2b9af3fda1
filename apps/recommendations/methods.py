"""The six methods: each gives a place's tracks in order, with reasons."""

import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from django.utils.text import get_text_list

from apps.catalog.models import Place
from apps.jobs.batches import batches
from apps.knowledge.relatedness import Related
from apps.recommendations.answers import Entry
from apps.recommendations.explaining import NO_PLACE_TAGS, NO_TRACK_TAGS, TagReasons, explain
from apps.recommendations.library import Library, Profile
from apps.recommendations.models import Feedback, Method, Ranking
from apps.recommendations.reasons import Kind, Reason
from apps.recommendations.rules import Rules, bans_everywhere, rules_for
from apps.recommendations.scoring.borda import Count, Standing
from apps.recommendations.scoring.groups import Flags, Indices
from apps.recommendations.scoring.jaccard import Scores
from apps.recommendations.scoring.matching import overruled, shifted, shuffled
from apps.recommendations.scoring.ordering import best_first, leaning, varied
from apps.recommendations.wishes import EVEN, NO_WISHES, Wishes
from apps.tagging.models import Tag
from apps.tagging.profiles import load_profiles

# The tracks' tags that each method compares, and the methods that use the graph.
PROFILES: dict[Method, Profile] = {
    Method.TAG: "human",
    Method.AUTO_TAG: "predicted",
    Method.COMBINED: "predicted",
    Method.CURATED: "best",
}
USE_KNOWLEDGE = {Method.KNOWLEDGE, Method.COMBINED, Method.CURATED}

Keep = Callable[[Indices], Flags]


@dataclass
class PlaceRanker:
    library: Library
    name: str
    profile: Flags
    related: Related | None  # None for a list of tags, or if no method will use the graph.
    rules: Rules
    shifts: Mapping[int, float] = field(default_factory=dict)  # By the track's row.

    def __post_init__(self) -> None:
        self.tracks = self.library.tracks
        self._pins = [self.tracks.named_by(pin) for pin in self.rules.pins]
        pins = zip(self.rules.pins, self._pins, strict=True)
        self._pinned = {int(row) for (kind, _), rows in pins if kind == "track" for row in rows}
        self._tags = TagReasons(self.profile, self.tracks.tags, self.tracks.opposed)

    def ranked(self, method: Method, wishes: Wishes = NO_WISHES) -> Iterator[Entry]:
        """Yield the tracks, best first. Filters and rules change no score."""
        if method == Method.GENRE:
            yield from self._shuffle(wishes)
            return
        profile, related = self._evidence(method, wishes)
        count = self._count(profile, related, wishes.balance)
        for rows in batches(self._order(count, method, wishes), Ranking.DEPTH):
            scores = self._scores(count, method, np.array(rows)).tolist()
            for row, score in zip(rows, scores, strict=True):
                yield self.tracks.ids[row], score, self._why(method, row, profile, related)

    def missing(self, method: Method, wishes: Wishes = NO_WISHES) -> str:
        """Say why a method found nothing."""
        if not self.tracks.ids:
            return "The catalogue has no music yet: import some tracks."
        if self.rules.bans and any(replace(self, rules=Rules()).ranked(method, wishes)):
            return "Every track that suits this place is banned."
        genres = get_text_list([genre.name for genre in wishes.genres])
        for relaxed, cause in [
            ({"playable": False}, "No track that suits this place is cleared for playing."),
            ({"exclude": ()}, "Every track that suits this place was left out."),
            (
                {"min_duration_s": None, "max_duration_s": None},
                "No track of that length suits this place.",
            ),
            ({"genres": ()}, f"No {genres} track suits this place."),
        ]:
            before, wishes = wishes, replace(wishes, **relaxed)  # type: ignore[arg-type]
            if wishes != before and any(self.ranked(method, wishes)):
                return cause
        return self._missing_evidence(*self._evidence(method, wishes))

    def _missing_evidence(self, profile: Profile | None, related: Related | None) -> str:
        causes = [related.missing] if related else []
        if profile and not self.profile.any():
            causes.insert(0, NO_PLACE_TAGS)
        elif profile and not self.tracks.profiles(profile).tracks.any():
            causes.insert(0, NO_TRACK_TAGS[profile])
        elif profile:
            causes.insert(0, "No track shares a tag with it, other than tags that all have.")
        return " ".join(causes).strip() or "Every track that suits this place is banned."

    def _evidence(self, method: Method, wishes: Wishes) -> tuple[Profile | None, Related | None]:
        profile, related = PROFILES.get(method), self.related if method in USE_KNOWLEDGE else None
        if profile and related and wishes.balance in (0, 1):
            return (None, related) if wishes.balance else (profile, None)
        return profile, related

    def _count(self, profile: Profile | None, related: Related | None, balance: float) -> Count:
        facts = balance if profile and related else EVEN
        standings = []
        if profile:
            space = self.library.space(profile)
            feeling = Standing(space.similarity(self.profile), space.groups)
            standings.append((feeling, 2 * (1 - facts)))
        if related:
            credits = self.tracks.credits
            standings.append((Standing(credits.best(related.scores), credits), 2 * facts))
        return Count(standings)

    def _scores(self, count: Count, method: Method, rows: Indices) -> Scores:
        if len(count.standings) == 1:  # Its own scores say more than its points.
            standing = count.standings[0][0]
            return standing.scores[standing.groups.of_track[rows]]
        points = count.points(rows)
        if method == Method.CURATED and self.shifts:
            return shifted(points, rows, self.shifts)
        return points

    def _order(self, count: Count, method: Method, wishes: Wishes) -> Iterator[int]:
        allowed = self._allowed(wishes)
        is_curated = method == Method.CURATED
        if is_curated:
            count = overruled(count, self._pins, self.shifts, len(allowed))

        def tier(keep: Keep) -> Iterator[int]:
            if not (wishes.lean and wishes.genres):
                return count.best_first(keep)
            favoured = self.tracks.in_genres(wishes.genres)
            for rows in self._pins if is_curated else ():
                favoured[rows] = True
            favourites = count.best_first(lambda rows: keep(rows) & favoured[rows])
            return leaning(favourites, count.best_first(keep))

        if not is_curated:
            return tier(allowed.take)
        tiers = [
            tier(lambda rows: allowed[rows] & ~self._clash(rows)),
            tier(lambda rows: allowed[rows] & self._clash(rows)),
        ]
        return varied(tiers, self.tracks.credits.tracks.__getitem__, self._pinned)

    def _shuffle(self, wishes: Wishes) -> Iterator[Entry]:
        allowed = self._allowed(wishes)
        scores = shuffled(allowed, zlib.crc32(f"{wishes.seed} {self.name}".encode()))
        order = best_first(scores)
        if wishes.lean:
            order = leaning(best_first(scores * self.tracks.in_genres(wishes.genres)), order)
        names = {genre.pk: genre.name for genre in wishes.genres}
        for row in order:
            genre = names.get(self.tracks.genre_ids[row], "")
            yield self.tracks.ids[row], float(scores[row]), [(Kind.RANDOM, genre)]

    def _allowed(self, wishes: Wishes) -> Flags:
        return self.tracks.meeting(wishes) & self.tracks.spared_by(self.rules.bans)

    def _clash(self, rows: Indices) -> Flags:
        """A track that is pinned by name never clashes."""
        clashes = self._best.take(rows, axis=0) @ self._tags.clashing
        return clashes & ~np.isin(rows, list(self._pinned)) if self._pinned else clashes

    @cached_property
    def _best(self) -> Flags:
        return self.tracks.profiles("best").tracks

    def why(self, row: int) -> list[Reason]:
        """Return the reasons that `curated` has for any track, on its list or not."""
        return self._why(Method.CURATED, row, *self._evidence(Method.CURATED, NO_WISHES))

    def _why(
        self, method: Method, row: int, profile: Profile | None, related: Related | None
    ) -> list[Reason]:
        musicians, moods = self.tracks.credits.tracks[row], []
        if profile:
            space = self.library.space(profile)
            moods = self._tags.shared(space.groups.tracks[row], space.weights)
        if method != Method.CURATED:
            return explain(related, musicians, row, moods=moods)
        return explain(
            related,
            musicians,
            row,
            moods=moods,
            is_pinned=any(row in rows for rows in self._pins),
            shift=self.shifts.get(row, 0),
            clash=((), ()) if row in self._pinned else self._tags.clash(self._best[row]),
        )


def rankers(
    library: Library, places: Sequence[Place], *, with_graph: bool = True
) -> Iterator[PlaceRanker]:
    tracks, place_ids = library.tracks, [place.pk for place in places]
    profiles = load_profiles("place", place_ids, tracks.tags).evidence.best
    shifts: dict[int, dict[int, float]] = {pk: {} for pk in place_ids}
    feedback = Feedback.objects.filter(place__in=place_ids).exclude(shift=0)
    for place_id, track_id, shift in feedback.values_list("place", "track", "shift"):
        if track_id in tracks.row_of:
            shifts[place_id][tracks.row_of[track_id]] = shift
    spread = tracks.relatedness.for_places(places) if with_graph else [None] * len(places)
    for place, profile, related, rules in zip(
        places, profiles, spread, rules_for(place_ids), strict=True
    ):
        yield PlaceRanker(library, place.name, profile, related, rules, shifts[place.pk])


def ranker_for_tags(library: Library, tags: Collection[Tag]) -> PlaceRanker:
    profile = np.array([tag in tags for tag in library.tracks.tags], bool)
    return PlaceRanker(library, "", profile, None, bans_everywhere())
