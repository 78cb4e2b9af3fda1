"""The six methods: each gives a place's tracks in order, with reasons."""

import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from django.utils.text import get_text_list

from apps.catalog.models import Genre, Place
from apps.knowledge.relatedness import Related
from apps.recommendations.library import Library, Profile
from apps.recommendations.models import Method
from apps.recommendations.rules import Rules, rules_for
from apps.recommendations.scoring.groups import Flags, clashing_tags
from apps.recommendations.scoring.jaccard import Scores
from apps.recommendations.scoring.matching import Match, lifted, shuffled
from apps.recommendations.scoring.ordering import best_first
from apps.tagging.profiles import load_profiles

# The tracks' tags that each method compares, and the methods that use the graph.
PROFILES: dict[Method, Profile] = {
    Method.TAG: "human",
    Method.AUTO_TAG: "predicted",
    Method.COMBINED: "predicted",
    Method.CURATED: "best",
}
USE_KNOWLEDGE = {Method.KNOWLEDGE, Method.COMBINED, Method.CURATED}

MAX_FACTS = 3
NO_PLACE_TAGS = "This place has no tags yet: tag it, or describe it and run the auto-tagger."
NO_TRACK_TAGS = {
    "human": "No track has tags that people agreed on: import judgements, or share the survey.",
    "predicted": "No track has predicted tags yet: run the auto-tagger.",
    "best": "No track has tags yet: run the auto-tagger.",
}


class Entry(NamedTuple):
    track_id: int
    score: float
    reasons: list[str]


class PlaceRanker:
    def __init__(
        self, library: Library, place: Place, profile: Flags, related: Related, rules: Rules
    ) -> None:
        self.library, self.tracks = library, library.tracks
        self.place, self.profile, self.related, self.rules = place, profile, related, rules
        self._pins = [self.tracks.named_by(pin) for pin in rules.pins]
        self._banned = [self.tracks.named_by(ban) for ban in rules.bans]
        self.match = Match(profile, related.scores, self.tracks.credits)
        self._own_tags = np.flatnonzero(profile).tolist()
        self._clashing = np.flatnonzero(clashing_tags(profile, self.tracks.opposed)).tolist()
        self._facts: dict[int, list[str]] = {}

    def top(
        self, method: Method, limit: int, genres: Sequence[Genre] = (), seed: int = 0
    ) -> list[Entry]:
        """Return the best tracks. Genres and rules leave the scores as they are among all."""
        if method == Method.GENRE:
            return self._shuffle(limit, genres, seed)
        if method == Method.KNOWLEDGE:
            scores = self.match.knowledge()
        else:
            space = self.library.spaces[PROFILES[method]]
            scores = self.match.borda(space) if method in USE_KNOWLEDGE else self.match.tags(space)
        if method == Method.CURATED:
            allowed = self._allowed(lifted(scores, self._pins), genres)
            order = self.match.curated_order(allowed, space, self.tracks.opposed, self._pinned)
        else:
            order = best_first(self._allowed(scores.copy(), genres))
        return [
            Entry(self.tracks.ids[track], float(scores[track]), [*self._reasons(method, track)])
            for track in islice(order, limit)
        ]

    def missing(self, method: Method, genres: Sequence[Genre] = ()) -> str:
        """Say why a method found nothing."""
        if not self.tracks.ids:
            return "The catalogue has no music yet: import some tracks."
        if self._banned and self._without_rules().top(method, 1, genres):
            return "Every track that suits this place is banned."
        if genres and (method == Method.GENRE or self.top(method, 1)):
            return f"No {get_text_list([genre.name for genre in genres])} track suits this place."
        causes = [self.related.missing] if method in USE_KNOWLEDGE else []
        if profile := PROFILES.get(method):
            if not self._own_tags:
                causes.insert(0, NO_PLACE_TAGS)
            elif not self.tracks.profiles[profile].tracks.any():
                causes.insert(0, NO_TRACK_TAGS[profile])
            else:
                causes.insert(0, "No track shares a tag with it, other than tags that all have.")
        return " ".join(causes)

    def _without_rules(self) -> "PlaceRanker":
        rules = Rules(pins=[], bans=frozenset())
        return PlaceRanker(self.library, self.place, self.profile, self.related, rules)

    def _shuffle(self, limit: int, genres: Sequence[Genre], seed: int) -> list[Entry]:
        allowed = self._allowed(np.ones(len(self.tracks.ids)), genres) > 0
        scores = shuffled(allowed, zlib.crc32(f"{seed} {self.place.name}".encode()))
        names = {genre.pk: genre.name for genre in genres}
        return [
            Entry(
                self.tracks.ids[track],
                float(scores[track]),
                [f"picked at random from {names.get(self.tracks.genre_ids[track], 'all genres')}"],
            )
            for track in islice(best_first(scores), limit)
        ]

    def _allowed(self, scores: Scores, genres: Sequence[Genre]) -> Scores:
        """Zero, in place, the scores of banned tracks and of those in other genres."""
        for tracks in self._banned:
            scores[tracks] = 0
        if genres:
            scores *= np.isin(self.tracks.genre_ids, [genre.pk for genre in genres])
        return scores

    @cached_property
    def _pinned(self) -> set[int]:
        """The tracks that are pinned by name."""
        pins = zip(self.rules.pins, self._pins, strict=True)
        return {int(track) for (kind, _), tracks in pins if kind == "track" for track in tracks}

    def _reasons(self, method: Method, track: int) -> Iterator[str]:
        if method == Method.CURATED and any(track in tracks for tracks in self._pins):
            yield "chosen by a curator"
        if method in USE_KNOWLEDGE:
            yield from self._facts_about(track)
        if method not in PROFILES:
            return
        space = self.library.spaces[PROFILES[method]]
        has = space.groups.tracks[track]
        if shared := [tag for tag in self._own_tags if has[tag]]:
            yield f"shares {self._names(sorted(shared, key=lambda tag: -space.weights[tag]))}"
        clashes = [tag for tag in self._clashing if has[tag]]
        if method == Method.CURATED and clashes and track not in self._pinned:
            against = [tag for tag in self._own_tags if self.tracks.opposed[tag, clashes].any()]
            yield f"comes last: it is {self._names(clashes)}, and the place {self._names(against)}"

    def _facts_about(self, track: int) -> list[str]:
        """Return what ties the track's best-related musician to the place."""
        scores = self.related.scores
        musician = max(self.tracks.credits.tracks[track], key=scores.__getitem__, default=None)
        if musician is None or not scores[musician]:
            return []
        if musician not in self._facts:
            self._facts[musician] = self.related.reasons(musician)[:MAX_FACTS]
        return self._facts[musician]

    def _names(self, tags: list[int]) -> str:
        *others, last = [self.tracks.tags[tag].name for tag in tags]
        return f"{', '.join(others)} and {last}" if others else last


def rankers(library: Library, places: Sequence[Place]) -> Iterator[PlaceRanker]:
    profiles = load_profiles("place", [place.pk for place in places], library.tracks.tags)
    related = library.tracks.relatedness.for_places(places)
    for inputs in zip(places, profiles.evidence.best, related, rules_for(places), strict=True):
        yield PlaceRanker(library, *inputs)
