"""Everything that ranking needs to know of the catalogue, read once and kept in memory."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from typing import Literal

import numpy as np
from django.utils import timezone

from apps.catalog.models import Credit, Genre, Place, Track
from apps.core.versioned_cache import versioned
from apps.knowledge.models import Weighting
from apps.knowledge.relatedness import Relatedness, places_by_area
from apps.recommendations.options import RankingOptions
from apps.recommendations.restraints import TRAITS, Restraints
from apps.recommendations.rules import Restraint, Target
from apps.recommendations.scoring.curated import seeds
from apps.recommendations.scoring.groups import CreditGroups, Flags, Indices, ProfileGroups
from apps.recommendations.scoring.mood import Floats, MoodSpace, place_strengths, track_strengths
from apps.recommendations.scoring.tag_match import TagSpace
from apps.tagging.models import Tag
from apps.tagging.profiles import load_opposed, load_probabilities, load_profiles

Profile = Literal["human", "predicted", "best"]

REMEMBERED_BANS = 8


class Tracks:
    """The tracks, in the order of their audio hashes, so that import order breaks no tie."""

    def __init__(self) -> None:
        music = Track.objects.music().order_by()
        rows = sorted(music.values_list("audio_hash", "pk", "genre", "duration_s", *TRAITS))
        self.ids = ids = [row[1] for row in rows]
        self.row_of = {track_id: row for row, track_id in enumerate(self.ids)}
        self._id_array = np.array(ids, np.int64)
        self.genre_ids = np.array([row[2] or 0 for row in rows], np.int64)
        self.seeds = seeds(row[0] for row in rows)
        self._durations_s = np.array([row[3] for row in rows])
        # No cache refers to `self`, so that an outdated library is freed at once.
        self._cleared_on = lru_cache(maxsize=1)(lambda day: _cleared(ids))

        self.balance = Weighting.current().balance
        self.tags = list(Tag.objects.active())
        self.opposed = load_opposed(self.tags)
        evidence = load_profiles("track", self.ids, self.tags).evidence
        flags = {"human": evidence.human, "predicted": evidence.predicted, "best": evidence.best}
        self.flags: dict[str, Flags] = flags
        self.profiles = cache(lambda profile: ProfileGroups(flags[profile]))
        probabilities = load_probabilities("track", self.ids, self.tags)
        strengths = track_strengths(evidence, probabilities)
        self.moods = MoodSpace(strengths, evidence.best, self.opposed)
        self._restraints = Restraints([row[4:] for row in rows], self.tags, strengths)

        index_of: dict[int, int] = {}
        credited: list[tuple[int, ...]] = [()] * len(self.ids)
        self._rows_of_musician: dict[int, list[int]] = defaultdict(list)
        for track_id, musician_id in Credit.objects.values_list("track", "musician"):
            index = index_of.setdefault(musician_id, len(index_of))
            if (row := self.row_of.get(track_id)) is not None and index not in credited[row]:
                credited[row] += (index,)
                self._rows_of_musician[musician_id].append(row)
        self.credits = CreditGroups(credited, len(index_of))
        self._musician_ids = list(index_of)
        self._named: dict[Target, Indices] = {}
        self._spared: dict[frozenset[Target], Flags] = {}

    @cached_property
    def relatedness(self) -> Relatedness:
        """Read when first asked for, as the methods that compare only tags do without it."""
        return Relatedness(self._musician_ids, track_ids=self.ids)

    def named_by(self, target: Target) -> Indices:
        """Return the rows of the tracks that a rule is about, in order."""
        if target not in self._named:
            self._named[target] = self._find(target)
        return self._named[target]

    def spared_by(self, bans: frozenset[Target]) -> Flags:
        """Remember the last few answers, as most places have only the bans for every place."""
        if (spared := self._spared.get(bans)) is None:
            spared = np.ones(len(self.ids), bool)
            for ban in bans:
                spared[self.named_by(ban)] = False
            self._spared = dict([*self._spared.items(), (bans, spared)][-REMEMBERED_BANS:])
        return spared

    def fit_for(self, policy: Restraint) -> Flags:
        return self._restraints.fit_for(policy, self.row_of)

    def _find(self, target: Target) -> Indices:
        match target:
            case "track", track_id if track_id in self.row_of:
                return np.array([self.row_of[track_id]], np.intp)
            case "musician", musician_id:
                return np.array(sorted(self._rows_of_musician.get(musician_id, [])), np.intp)
            case "genre", genre_id:
                return np.flatnonzero(self.genre_ids == genre_id)
            case "tag", tag_id:
                column = [tag.pk == tag_id for tag in self.tags]
                return np.flatnonzero(self.flags["best"][:, column])
        return np.empty(0, np.intp)

    def in_genres(self, genres: Sequence[Genre]) -> Flags:
        return np.isin(self.genre_ids, [genre.pk for genre in genres], kind="sort")

    def meeting(self, options: RankingOptions) -> Flags:
        if options.genres and not options.lean:
            allowed = self.in_genres(options.genres)
        else:
            allowed = np.ones(len(self.ids), bool)
        if options.min_duration_s is not None:
            allowed &= self._durations_s >= options.min_duration_s
        if options.max_duration_s is not None:
            allowed &= self._durations_s <= options.max_duration_s
        if options.playable:
            allowed &= self._cleared_on(timezone.localdate())
        if options.instrumental:
            allowed &= self._restraints.is_instrumental
        if options.among is not None:
            allowed &= np.isin(self._id_array, list(options.among))
        if options.exclude:
            allowed[[self.row_of[pk] for pk in options.exclude if pk in self.row_of]] = False
        return allowed


def _cleared(track_ids: Sequence[int]) -> Flags:
    return np.isin(track_ids, list(Track.objects.cleared().order_by().values_list("pk", flat=True)))


class Library:
    """The tracks and the places, with tag weights that count both."""

    def __init__(self, tracks: Tracks) -> None:
        self.tracks = tracks
        self.place_ids = list(Place.objects.order_by("pk").values_list("pk", flat=True))
        self._evidence = load_profiles("place", self.place_ids, tracks.tags).evidence
        self.places = places = self._evidence.best
        self.space = cache(lambda profile: TagSpace(tracks.profiles(profile), places))

    @cached_property
    def place_strengths(self) -> Floats:
        probabilities = load_probabilities("place", self.place_ids, self.tracks.tags)
        return place_strengths(self._evidence, probabilities)

    @cached_property
    def place_weights(self) -> Floats:
        return self.tracks.moods.weights(self.place_strengths)

    @cached_property
    def places_by_area(self) -> dict[str, list[int]]:
        return places_by_area()


@versioned("ranked tracks", "ranked places")
def current_library() -> Library:
    return Library(_tracks())


@versioned("ranked tracks")
def _tracks() -> Tracks:
    return Tracks()
