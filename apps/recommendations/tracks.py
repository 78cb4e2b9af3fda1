"""All that ranking knows of the tracks, in arrays. A refresh reads them, or only what changed."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, reduce
from io import BytesIO
from itertools import chain
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from django.utils import timezone
from numpy.typing import NDArray

from apps.catalog.models import Credit, Genre, OtherGenre, Track
from apps.catalog.policies import Sensitivity
from apps.core.array_tables import Directory, Ids, RowIndex, from_arrays, to_arrays
from apps.core.batch_work import collection_paused
from apps.core.lookups import Among
from apps.jobs.chunks import ChunkedWork, spread
from apps.jobs.progress import Progress
from apps.knowledge.mentions.musicians import NameIndex
from apps.knowledge.mentions.texts import Texts, read_names
from apps.knowledge.mentions.titles import TitleIndex
from apps.knowledge.relatedness import Relatedness
from apps.knowledge.roster import Roster
from apps.recommendations.options import RankingOptions
from apps.recommendations.restraints import TRAITS, fitness
from apps.recommendations.rules import Restraint, Target
from apps.recommendations.scoring.curated import seeds
from apps.recommendations.scoring.groups import Credits, Flags, Indices, ProfileGroups
from apps.recommendations.scoring.mood import (
    Floats,
    MoodSpace,
    threshold_bounds,
    threshold_within,
    track_strengths,
)
from apps.tagging.models import Tag
from apps.tagging.profiles import load_opposed, load_probabilities, load_profiles

Profile = Literal["human", "predicted", "best"]

READ_AT_ONCE = 10_000
REMEMBERED_BANS = 8


class Word(NamedTuple):
    """A tag, as it was called when the tracks were read."""

    pk: int
    name: str
    installed_as: str


class Columns(NamedTuple):
    """A row for each track, which depends on no other track."""

    ids: Ids
    audio_hashes: NDArray[np.bytes_]
    seeds: NDArray[np.uint32]
    genre_ids: Ids
    durations_s: NDArray[np.float64]
    cleared_until: NDArray[np.int32]  # The ordinal of the last day on which it may be played.
    human: Flags
    predicted: Flags
    best: Flags
    strengths: Floats
    threshold_bounds: Floats
    is_instrumental: Flags
    fit_for_worship: Flags
    fit_for_remembrance: Flags

    def flags(self, profile: Profile) -> Flags:
        return {"human": self.human, "predicted": self.predicted, "best": self.best}[profile]


class Part(NamedTuple):
    """What is read of some tracks."""

    columns: Columns
    titles: Directory
    credits: Ids  # The ids of a track and a musician in each row, also for what is not music.
    other_genres: Ids  # A row of tracks' ids, in order, above a row of genres' ids.


@dataclass(frozen=True, eq=False)
class Tracks:
    """The music, in the order of its audio hashes, so that import order breaks no tie."""

    columns: Columns
    credit_ids: Ids
    other_genres: Ids
    words: list[Word]
    threshold: float  # The tagger's.
    moods: MoodSpace
    profiles: dict[Profile, ProfileGroups]  # Those that the papers' methods compare.
    credits: Credits
    relatedness: Relatedness

    @classmethod
    def read(cls, threshold: float = 0.5, progress: Progress | None = None) -> Self:
        tags = list(Tag.objects.active())
        ids = list(Track.objects.order_by("pk").values_list("pk", flat=True))
        arguments: dict[str, Any] = {"words": _words(tags), "threshold": threshold}
        reader, stage = PartReader(**arguments), "Reading the tracks"
        spread(reader, ids, progress or Progress(), stage=stage, size=READ_AT_ONCE, **arguments)
        whole = reader.whole()
        if (found := threshold_within(whole.columns.threshold_bounds)) != threshold:
            return cls.read(found, progress)
        roster = Roster.read(np.unique(whole.credits[:, 1]).tolist())
        names = read_names(Credit.objects.all())
        return cls._of(whole, tags, threshold, load_opposed(tags), roster, names)

    def updated(self, track_ids: Collection[int], musician_ids: Collection[int]) -> Self:
        """Return what `read` would now. `musician_ids` has all who were or are on these tracks."""
        old, changed = self.relatedness, np.fromiter(track_ids, np.int64)
        kept = Part(
            self.columns,
            old.texts.titles.directory.without(track_ids),
            self.credit_ids[~np.isin(self.credit_ids[:, 0], changed)],
            self.other_genres[:, ~np.isin(self.other_genres[0], changed)],
        )
        fresh = _read(track_ids, self.tags, self.threshold)
        whole = _joined([kept, fresh], without=self.row_of.among(track_ids))
        if (found := threshold_within(whole.columns.threshold_bounds)) != self.threshold:
            return self.read(found)
        roster = old.roster.updated(np.unique(whole.credits[:, 1]), musician_ids)
        others = old.texts.names.directory.without(musician_ids)
        named = read_names(Credit.objects.filter(Among("musician", musician_ids))).directory
        index = NameIndex(Directory.joined([others, named]))
        return self._of(whole, self.tags, self.threshold, self.moods.opposed, roster, index)

    @classmethod
    def _of(
        cls,
        whole: Part,
        tags: Sequence[Tag],
        threshold: float,
        opposed: Flags,
        roster: Roster,
        names: NameIndex,
    ) -> Self:
        columns, row_of = whole.columns, RowIndex.of(whole.columns.ids)
        rows, musicians = row_of.find(whole.credits[:, 0]), roster.index.find(whole.credits[:, 1])
        return cls(
            columns,
            whole.credits,
            whole.other_genres,
            _words(tags),
            threshold,
            MoodSpace.of(columns.strengths, columns.best, opposed),
            {
                "human": ProfileGroups.of(columns.human),
                "predicted": ProfileGroups.of(columns.predicted),
            },
            Credits.of(rows[rows >= 0], musicians[rows >= 0], len(row_of), len(roster.ids)),
            Relatedness(roster, Texts(names, TitleIndex(whole.titles)), row_of),
        )

    @property
    def ids(self) -> Ids:
        return self.columns.ids

    @property
    def row_of(self) -> RowIndex:
        return self.relatedness.track_index

    @property
    def balance(self) -> float:
        return self.relatedness.roster.weights.balance

    @cached_property
    def tags(self) -> list[Tag]:
        return [Tag(**word._asdict()) for word in self.words]

    @cached_property
    def word_names(self) -> NDArray[np.object_]:
        return np.array([word.name for word in self.words], object)

    def musician_ids_on(self, track_ids: Collection[int]) -> set[int]:
        on_them = np.isin(self.credit_ids[:, 0], list(track_ids))
        return set(self.credit_ids[on_them, 1].tolist())

    def genres_of(self, row: int) -> list[int]:
        """Return the ids of a track's genres, the main one first."""
        pk = self.ids.item(row)
        others = self.other_genres[1, slice(*self.other_genres[0].searchsorted([pk, pk + 1]))]
        return list(filter(None, [self.columns.genre_ids.item(row), *others.tolist()]))

    def targets_of(self, row: int) -> list[Target]:
        """Return all by which a rule may name this track."""
        musicians = self.relatedness.roster.ids[list(self.credits.on(row))].tolist()
        return [
            ("track", self.ids.item(row)),
            *(("genre", pk) for pk in self.genres_of(row)),
            *(("musician", pk) for pk in musicians),
            *(("tag", self.words[n].pk) for n in np.flatnonzero(self.columns.best[row])),
        ]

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
            if len(self._spared) >= REMEMBERED_BANS:
                self._spared.clear()
            self._spared[bans] = spared
        return spared

    def fit_for(self, policy: Restraint) -> Flags:
        """A track that is pinned there by name is fit for a sensitive place: a person said so."""
        if policy.is_sensitive:
            is_worship = policy.sensitivity_in_force == Sensitivity.WORSHIP
            columns = self.columns
            fit = (columns.fit_for_worship if is_worship else columns.fit_for_remembrance).copy()
            fit[self.row_of.among(policy.rules.chosen_ids)] = True
        else:
            fit = self.spared_by(frozenset())
        return fit & self.columns.is_instrumental if policy.is_instrumental else fit

    def in_genres(self, genres: Sequence[Genre]) -> Flags:
        return self._in_genres([genre.pk for genre in genres])

    def _in_genres(self, genre_ids: list[int]) -> Flags:
        found = np.isin(self.columns.genre_ids, genre_ids, kind="sort")
        track_ids = self.other_genres[0, np.isin(self.other_genres[1], genre_ids, kind="sort")]
        found[self.row_of.find(track_ids)] = True
        return found

    def meeting(self, options: RankingOptions, permitted: Flags) -> Flags:
        """Return those of the permitted tracks that the options leave, without a needless copy."""
        return reduce(np.logical_and, self._filters(options), permitted)

    def _filters(self, options: RankingOptions) -> Iterator[Flags]:
        columns = self.columns
        if options.among is not None:
            yield self._with_ids(options.among)
        if options.genres and not options.lean:
            yield self.in_genres(options.genres)
        if options.min_duration_s is not None:
            yield columns.durations_s >= options.min_duration_s
        if options.max_duration_s is not None:
            yield columns.durations_s <= options.max_duration_s
        if options.playable:
            yield columns.cleared_until >= timezone.localdate().toordinal()
        if options.instrumental:
            yield columns.is_instrumental
        if options.exclude:
            yield ~self._with_ids(options.exclude)

    def _with_ids(self, track_ids: Collection[int]) -> Flags:
        found = np.zeros(len(self.ids), bool)
        found[self.row_of.among(track_ids)] = True
        return found

    def _find(self, target: Target) -> Indices:
        match target:
            case "track", track_id:
                return self.row_of.among([track_id])
            case "musician", musician_id:
                return self.credits.tracks_of(self.relatedness.roster.index.among([musician_id]))[0]
            case "genre", genre_id:
                return np.flatnonzero(self._in_genres([genre_id]))
        return np.flatnonzero(self.columns.best[:, [word.pk == target[1] for word in self.words]])

    @cached_property
    def _named(self) -> dict[Target, Indices]:
        return {}

    @cached_property
    def _spared(self) -> dict[frozenset[Target], Flags]:
        return {}


class PartReader(ChunkedWork):
    """Reads tracks by their ids, a part for each chunk."""

    def __init__(self, words: Sequence[Sequence[Any]], threshold: float) -> None:
        self._tags = [Tag(**Word(*word)._asdict()) for word in words]
        self._threshold = threshold
        self._parts: dict[int, Part] = {}  # By their first ids.

    def do(self, items: list[int], progress: Progress) -> None:
        self._parts[items[0]] = _read(items, self._tags, self._threshold)

    def hand_over(self) -> bytes:
        np.savez(file := BytesIO(), allow_pickle=False, **to_arrays(self._parts))
        self._parts = {}
        return file.getvalue()

    def take_over(self, result: bytes) -> None:
        self._parts |= from_arrays(dict[int, Part], np.load(BytesIO(result)))

    def whole(self) -> Part:
        """Join the parts in the order of their ids, whoever read them, and let go of them."""
        parts, self._parts = self._parts or {0: _read([], self._tags, self._threshold)}, {}
        return _joined([parts[first] for first in sorted(parts)])


def _words(tags: Sequence[Tag]) -> list[Word]:
    return [Word(tag.pk, tag.name, tag.installed_as) for tag in tags]


@collection_paused()
def _read(track_ids: Collection[int], tags: Sequence[Tag], threshold: float) -> Part:
    tracks = Track.objects.filter(Among("pk", track_ids)).order_by("pk")
    fields = "pk", "title", "audio_hash", "genre", "duration_s", *TRAITS
    rows = list(tracks.music().values_list(*fields))
    ids, titles, hashes, genre_ids, durations_s = ([row[n] for row in rows] for n in range(5))
    ends = tracks.cleared().values_list("pk", "rights_until")
    cleared_until = {pk: (last_day or date.max).toordinal() for pk, last_day in ends}
    others = list(OtherGenre.objects.filter(Among("track", ids)).values_list("track", "genre"))

    evidence = load_profiles("track", ids, tags).evidence
    probabilities = load_probabilities("track", ids, tags)
    strengths = track_strengths(evidence, probabilities, threshold)
    columns = Columns(
        np.array(ids, np.int64),
        np.array(hashes, np.bytes_),
        seeds(hashes),
        np.array([pk or 0 for pk in genre_ids], np.int64),
        np.array(durations_s, float),
        np.array([cleared_until.get(pk, 0) for pk in ids], np.int32),
        evidence.human,
        evidence.predicted,
        evidence.best,
        strengths,
        threshold_bounds(probabilities, evidence.predicted),
        *fitness({row[0]: row[5:] for row in rows}, others, tags, strengths),
    )
    credits = Credit.objects.filter(Among("track", track_ids)).order_by("track_id", "role", "pk")
    pairs = dict.fromkeys(credits.values_list("track", "musician"))  # One may have both roles.
    filed = TitleIndex.of(dict(zip(ids, titles, strict=True))).directory
    credited, genres = (
        np.fromiter(chain.from_iterable(some), np.int64).reshape(-1, 2) for some in (pairs, others)
    )
    return Part(columns, filed, credited, genres.T)


def _joined(parts: Sequence[Part], without: Indices | None = None) -> Part:
    """`without` has rows to leave out of the first part's columns."""
    order = np.concatenate([part.columns.audio_hashes for part in parts]).argsort(kind="stable")
    if without is not None:
        order = order[~np.isin(order, without)]
    columns = zip(*(part.columns for part in parts), strict=True)
    genres = np.concatenate([part.other_genres for part in parts], axis=1)
    return Part(
        Columns._make(np.concatenate(column).take(order, axis=0) for column in columns),
        Directory.joined([part.titles for part in parts]),
        np.concatenate([part.credits for part in parts]),
        genres.take(genres[0].argsort(kind="stable"), axis=1),
    )
