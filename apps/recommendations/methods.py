"""A place's tracks in order, with reasons: by the papers' five methods, or by `curated`."""

import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from django.utils.text import get_text_list

from apps.catalog.models import Place
from apps.core.batches import batches
from apps.core.lookups import Among
from apps.knowledge.graph import gazetteer
from apps.knowledge.mentions.words import usage
from apps.knowledge.relatedness import Related
from apps.recommendations.common_ground import NO_PLACE_TAGS, NO_TRACK_TAGS, TagReasons, explain
from apps.recommendations.curated import CuratedList, seed_of
from apps.recommendations.library import Library, current_library
from apps.recommendations.models import Feedback, Method, Ranking
from apps.recommendations.options import DEFAULT_OPTIONS, EVEN, RankingOptions
from apps.recommendations.policy import Policy
from apps.recommendations.reasons import Entry, Kind
from apps.recommendations.rules import Rules, Target, bans_everywhere, rules_for
from apps.recommendations.scoring.borda import Ballot, Count
from apps.recommendations.scoring.curated import leaned
from apps.recommendations.scoring.groups import Flags, Indices
from apps.recommendations.scoring.jaccard import Scores
from apps.recommendations.scoring.mood import Mood, place_moods
from apps.recommendations.scoring.order import best_first, leaning
from apps.recommendations.scoring.tag_match import shuffled
from apps.recommendations.tracks import Profile
from apps.tagging.models import Tag
from apps.tagging.profiles import load_probabilities, load_profiles

# The tracks' tags that each method compares, and the methods that use the graph.
PROFILES: dict[Method, Profile] = {
    Method.TAG: "human",
    Method.AUTO_TAG: "predicted",
    Method.COMBINED: "predicted",
    Method.CURATED: "best",
}
USE_KNOWLEDGE = {Method.KNOWLEDGE, Method.COMBINED, Method.CURATED}


@dataclass
class PlaceRanker:
    library: Library
    name: str
    mood: Mood
    related: Related | None  # None for a list of tags, or if no method will use the graph.
    policy: Policy
    shifts: Mapping[int, float] = field(default_factory=dict)  # By the track's row.
    balance: float = EVEN  # As curators stored it.
    seed: str = ""

    def __post_init__(self) -> None:
        self.tracks, self.profile = self.library.tracks, self.mood.tags
        self.rules = self.policy.rules
        self._curated: dict[float, CuratedList] = {}

    def ranked(self, method: Method, options: RankingOptions = DEFAULT_OPTIONS) -> Iterator[Entry]:
        """Yield the tracks, best first. Filters change no score."""
        if method == Method.GENRE:
            return self._shuffle(options)
        favoured = (
            self.tracks.in_genres(options.genres) if options.lean and options.genres else None
        )
        if method == Method.CURATED:
            allowed = self.tracks.meeting(options, self._permitted)
            return self.curated(options).entries(allowed, favoured)
        return self._counted(method, options, favoured)

    def curated(self, options: RankingOptions = DEFAULT_OPTIONS) -> CuratedList:
        if options.balance not in self._curated:
            self._curated[options.balance] = CuratedList(
                self.tracks,
                self.mood,
                self.related,
                pins=self.rules.pins,
                banned_ids=self.rules.banned_track_ids,
                shifts=self.shifts,
                permitted=self._permitted,
                balance=leaned(self.balance, options.balance),
                seed=self.seed,
            )
        return self._curated[options.balance]

    def missing(self, method: Method, options: RankingOptions = DEFAULT_OPTIONS) -> str:
        """Say why a method found nothing."""
        if not len(self.tracks.ids):
            return "The catalogue has no music yet: import some tracks."
        unbanned = replace(self, policy=replace(self.policy, rules=Rules()))
        if self.rules.bans and any(unbanned.ranked(method, options)):
            return "Every track that suits this place is banned."
        genres = get_text_list([genre.name for genre in options.genres])
        for relaxed, cause in [
            ({"playable": False}, "No track that suits this place is cleared for playing."),
            ({"instrumental": False}, "No track that suits this place is known as instrumental."),
            ({"exclude": ()}, "Every track that suits this place was left out."),
            (
                {"min_duration_s": None, "max_duration_s": None},
                "No track of that length suits this place.",
            ),
            ({"genres": ()}, f"No {genres} track suits this place."),
            ({"among": None}, "This method ranks none of the tracks that are approved here."),
        ]:
            before, options = options, replace(options, **relaxed)  # type: ignore[arg-type]
            if options != before and any(self.ranked(method, options)):
                return cause
        if self.policy.is_restrained and any(
            replace(self, policy=Policy()).ranked(method, options)
        ):
            return self.policy.nothing_fits
        if method == Method.CURATED and self.curated(options).has_clashes:
            return "Every track that shares a tag or a tie with this place also clashes with it."
        cause = self._missing_evidence(*self._evidence(method, options))
        if method == Method.CURATED and self.balance == 1:
            return f"{cause} Its stored balance counts ties alone."
        return cause

    def _missing_evidence(self, profile: Profile | None, related: Related | None) -> str:
        causes = [related.missing] if related else []
        if profile and not self._tags_for(profile).any():
            causes.insert(0, NO_PLACE_TAGS)
        elif profile and not self.tracks.columns.flags(profile).any():
            causes.insert(0, NO_TRACK_TAGS[profile])
        elif profile:
            but = "" if profile == "best" else ", other than tags that all have"
            causes.insert(0, f"No track shares a tag with it{but}.")
        return " ".join(causes).strip() or "No musician has a close tie to this place."

    def _tags_for(self, profile: Profile | None) -> Flags:
        """`tag` keeps the paper's rule for votes, for the place as for the tracks."""
        by_paper = self.mood.by_paper
        return by_paper if profile == "human" and by_paper is not None else self.profile

    def _evidence(
        self, method: Method, options: RankingOptions
    ) -> tuple[Profile | None, Related | None]:
        profile, related = PROFILES.get(method), self.related if method in USE_KNOWLEDGE else None
        balance = leaned(self.balance if method == Method.CURATED else EVEN, options.balance)
        if profile and related and balance in (0, 1):
            return (None, related) if balance else (profile, None)
        return profile, related

    def _counted(
        self, method: Method, options: RankingOptions, favoured: Flags | None
    ) -> Iterator[Entry]:
        profile, related = self._evidence(method, options)
        count, allowed = self._count(profile, related, options.balance), self._allowed(options)
        order = count.best_first(allowed.take)
        if favoured is not None:
            order = leaning(count.best_first((allowed & favoured).take), order)
        words = TagReasons(self._tags_for(profile), self.tracks.tags, self.tracks.moods.opposed)
        space = self.library.places.space(profile) if profile else None
        for rows in batches(order, Ranking.DEPTH):
            for row, score in zip(rows, self._scores(count, np.array(rows)).tolist(), strict=True):
                moods = words.shared(space.tracks[row], space.weights) if space else []
                why = explain(
                    related, self.tracks.credits.on(row), row, with_words=False, moods=moods
                )
                yield self.tracks.ids.item(row), score, why

    def _count(self, profile: Profile | None, related: Related | None, balance: float) -> Count:
        facts = balance if profile and related else EVEN
        ballots = []
        if profile:
            space = self.library.places.space(profile)
            feeling = Ballot(space.similarity(self._tags_for(profile)), space.groups)
            ballots.append((feeling, 2 * (1 - facts)))
        if related:
            credits = self.tracks.credits
            ballots.append((Ballot(credits.best(related.scores), credits.alike), 2 * facts))
        return Count(ballots)

    def _scores(self, count: Count, rows: Indices) -> Scores:
        if len(count.ballots) == 1:  # Its own scores say more than its points.
            ballot = count.ballots[0][0]
            return ballot.scores[ballot.groups.of_track[rows]]
        return count.points(rows)

    def _shuffle(self, options: RankingOptions) -> Iterator[Entry]:
        allowed = self._allowed(options)
        scores = shuffled(allowed, zlib.crc32(f"{options.seed} {self.name}".encode()))
        order = best_first(scores)
        if options.lean:
            order = leaning(best_first(scores * self.tracks.in_genres(options.genres)), order)
        names = {genre.pk: genre.name for genre in options.genres}
        for row in order:
            genre = next((names[pk] for pk in self.tracks.genres_of(row) if pk in names), "")
            yield self.tracks.ids.item(row), float(scores[row]), [(Kind.RANDOM, genre)]

    @cached_property
    def _permitted(self) -> Flags:
        return self._left_by(self.rules.wide_bans)

    def _allowed(self, options: RankingOptions) -> Flags:
        return self.tracks.meeting(options, self._left_by(self.rules.bans))

    def _left_by(self, bans: frozenset[Target]) -> Flags:
        """Most places share one array, so nobody may write to it."""
        spared = self.tracks.spared_by(bans)
        return spared & self.tracks.fit_for(self.policy) if self.policy.is_restrained else spared


def rankers(
    library: Library, places: Sequence[Place], *, with_graph: bool = True
) -> Iterator[PlaceRanker]:
    tracks, place_ids = library.tracks, [place.pk for place in places]
    evidence = load_profiles("place", place_ids, tracks.tags).evidence
    moods = place_moods(evidence, load_probabilities("place", place_ids, tracks.tags))
    shifts: dict[int, dict[int, float]] = {pk: {} for pk in place_ids}
    feedback = Feedback.objects.filter(Among("place", place_ids)).exclude(shift=0)
    for place_id, track_id, shift in feedback.values_list("place", "track", "shift"):
        if track_id in tracks.row_of:
            shifts[place_id][tracks.row_of[track_id]] = shift
    spread = tracks.relatedness.for_places(places) if with_graph else [None] * len(places)
    for place, mood, related, rules in zip(
        places, moods, spread, rules_for(place_ids), strict=True
    ):
        yield PlaceRanker(
            library,
            place.name,
            mood,
            related,
            Policy.for_proposals(place, rules),
            shifts[place.pk],
            tracks.balance if place.balance is None else place.balance,
            seed_of(place),
        )


def rehearse() -> None:
    """Load now what the first requests for computed lists would."""
    usage("music")  # These two tell names from ordinary words.
    gazetteer.usual_city("Vienna")
    for ranker in rankers(current_library(), list(Place.objects.order_by("pk")[:1])):
        for method in Method:
            next(ranker.ranked(method), None)


def ranker_for_tags(library: Library, tags: Collection[Tag]) -> PlaceRanker:
    mood = Mood(np.array([tag in tags for tag in library.tracks.tags], np.float32))
    return PlaceRanker(library, "", mood, None, Policy(rules=bans_everywhere()))
