"""`curated`'s score, from mood and ties, and how places share out the tracks that fit alike."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from math import exp, inf
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apps.knowledge.spreading.strengths import Ties
from apps.recommendations.scoring.groups import CreditGroups, Flags, Indices
from apps.recommendations.scoring.jaccard import Scores
from apps.recommendations.scoring.mood import DEEPENING, FIRST_DEPTH, Floats, Mood, MoodSpace

# Tracks within this share of the best closeness count as equals: where people gave the place its
# tags, and where they are only suggested, so that fine differences between tracks mean less.
SURE_MARGIN, DOUBTFUL_MARGIN = 0.11, 0.3
MAX_EQUALS = 50
FADE = 1.5  # A track this much less close than those has 1/e of their feeling.
LUCK = 0.03  # The most that a place's draw adds to a track's feeling, as a share of it.

STRONG = 0.5  # From here, a tie to the place itself counts whatever the mood.
# What a tie of full strength adds to a feeling of at most 1.
STRONG_LIFT, OWN_LIFT, CITY_LIFT, DISTANT_LIFT = 3.0, 0.75, 0.3, 0.03
# Other ties count for nothing up to the first fit, and fully from the second.
UNFIT, FIT = 0.4, 0.5
TIE_BREAK = 1e-4  # Where ties alone count, the closer of two tracks still comes first.

OPENING = (3, 2, 1)  # How much each of a list's first tracks says of its fit.

RATED_AT_ONCE = 16
TOP = 0.93  # Of the highest key that a track can have without a tie: just below the equals.

Amounts = Floats | float
Keep = Callable[[Indices], Flags]


def seeds(names: Iterable[str]) -> NDArray[np.uint32]:
    digests = b"".join(hashlib.blake2s(name.encode(), digest_size=4).digest() for name in names)
    return np.frombuffer(digests, "<u4") | 1


def draw(track_seeds: NDArray[np.uint32], place_seed: NDArray[np.uint32]) -> Floats:
    """Return a number from 0 to 1 for each track, which depends on it and the place alone."""
    return np.multiply(track_seeds * place_seed, 2.0**-32, dtype=np.float32)


def equal_from(rivals: Floats, margin: float) -> float:
    """Return the closeness from which a track is an equal of the closest of these rivals."""
    if not rivals.size:
        return 0
    closest = np.sort(rivals)[-MAX_EQUALS:]
    level = closest.item(-1) - margin * max(closest.item(-1), 0)
    return max(level, closest.item(0)) if len(rivals) > MAX_EQUALS else level


def feelings(closeness: Floats, level: float) -> Floats:
    """Return 1 from this closeness up, and ever less below it."""
    return np.exp(np.minimum(closeness - np.float32(level), 0) / FADE)


def facts(own: Floats, city: Floats, fits: Amounts, balance: Amounts) -> Floats:
    """Return what ties of these strengths add to tracks of these fits.

    Past an even balance, the mood has ever less say in whether a tie counts.
    """
    counts = np.clip((fits - UNFIT) / (FIT - UNFIT), np.maximum(2 * balance - 1, 0), 1)
    return np.where(own >= STRONG, STRONG_LIFT * own, counts * (OWN_LIFT * own + CITY_LIFT * city))


def blend(feeling: Amounts, facts: Amounts, balance: Amounts) -> Floats:
    return np.add(2 * (1 - balance) * feeling, 2 * balance * facts)


def leaned(stored: float, asked: float) -> float:
    """Return the balance for a request, whose 0.5 is the one that curators stored."""
    return 2 * asked * stored if asked <= 0.5 else stored + (2 * asked - 1) * (1 - stored)


class Rating(NamedTuple):
    """One track at one place."""

    score: float
    fit: float
    clashes: bool
    is_tied: bool  # By a tie that counts.


class _Rated(NamedTuple):
    """Some tracks: a column for each member of a `Rating`, and then what puts them in order."""

    scores: Floats
    fits: Floats
    clashes: Flags
    is_tied: Flags
    is_listed: Flags
    keys: Floats


def list_fit(fits: Sequence[float]) -> float:
    """Return how well a list fits, from the fits of its first tracks."""
    weights = OPENING[: len(fits)]
    return round(sum(map(mul, weights, fits)) / max(sum(weights), 1), 2)


class Scoring:
    """The tracks' scores at one place, worked out only as far down as its list is read.

    `permitted` has the tracks that may ever play there. What one request leaves out is not known
    here, so it changes neither a score nor the order of the rest. With no `seed`, nothing is drawn.
    """

    def __init__(
        self,
        space: MoodSpace,
        credits: CreditGroups,
        track_seeds: NDArray[np.uint32],
        *,
        mood: Mood,
        ties: Ties,
        permitted: Flags,
        balance: float,
        seed: str,
        shifts: Mapping[int, float],
    ) -> None:
        self._space, self._credits, self._track_seeds = space, credits, track_seeds
        self._mood, self._ties, self._balance = mood, ties, balance
        self._shifts = np.fromiter(shifts, np.intp), np.fromiter(shifts.values(), float)
        self._own_title, self._city_title, self._shift = (
            _look_up(tracks, values, len(track_seeds))
            for tracks, values in (ties.own_tracks, ties.city_tracks, self._shifts)
        )
        self._seed, self._luck = seeds([seed]), LUCK if seed else 0
        self._has_mood = bool(mood.words.size) and not space.is_blank
        self._closeness = space.closeness(mood)
        self._verdicts = np.array([mood.tags, space.clashing(mood.tags)], np.float32).T
        self._musicians = credits.table([ties.own, ties.city, ties.distant])
        self._rated: dict[int, Rating] = {}
        margin = SURE_MARGIN + mood.doubt * (DOUBTFUL_MARGIN - SURE_MARGIN) if seed else 0
        self._level = self._find_level(permitted, margin) if self._has_mood else 0

    def best_first(self, keep: Keep, *, pinned: Indices | None = None) -> Iterator[int]:
        """Yield the kept tracks that share a tag or a tie with the place and do not clash with it.

        Or yield these `pinned` ones, which are sorted, whatever they share. As in Fagin's threshold
        algorithm, what beats the most that a less close track could have is in its final order.
        """
        told: set[int] = set()
        for tracks, floor in self._rounds(pinned):
            tracks = tracks[keep(tracks)]
            rated = self._rate(tracks)
            may_play = ~rated.clashes & (rated.is_listed | (pinned is not None))
            found = np.flatnonzero(may_play & (rated.keys > floor))
            found = found[np.lexsort((tracks[found], -rated.keys[found]))]
            for start in range(0, len(found), RATED_AT_ONCE):
                for track in self._remember(tracks, rated, found[start : start + RATED_AT_ONCE]):
                    if track not in told:
                        told.add(track)
                        yield track

    def ratings(self, tracks: Sequence[int]) -> list[Rating]:
        if unrated := [track for track in tracks if track not in self._rated]:
            rows = np.array(unrated, np.intp)
            self._remember(rows, self._rate(rows), np.arange(len(rows)))
        return [self._rated[track] for track in tracks]

    def has_clashes(self) -> bool:
        """Is a track left out only because it clashes?"""
        rated = self._rate(np.arange(len(self._track_seeds) if self._has_mood else 0))
        return bool((rated.is_listed & rated.clashes).any())

    def _rate(self, tracks: Indices) -> _Rated:
        balance = self._balance
        shares_a_tag, clashes = self._space.having(tracks, self._verdicts)
        feeling = feelings(self._closeness.of(tracks), self._level)
        fits = self._space.fit(self._mood, tracks) * ~clashes

        own, city, distant = self._credits.strongest(self._musicians, tracks)
        own = np.maximum(own, self._own_title(tracks))
        city = np.maximum(city, self._city_title(tracks))
        # With no mood to go against, every tie counts.
        lifts = facts(own, city, fits * shares_a_tag if self._has_mood else 1, balance)
        is_tied = lifts * balance > 0
        is_strong = is_tied & (own >= STRONG)
        fits[is_strong] = 1
        if (doubtful := is_strong & clashes).any():
            clashes[doubtful] = self._clashes_for_people(tracks[doubtful])

        scores = blend(feeling, np.maximum(lifts, DISTANT_LIFT * distant * feeling), balance)
        scores = np.maximum(scores + self._shift(tracks), 0)
        keys = scores + feeling * (2 * (1 - balance) * self._draw(tracks) + TIE_BREAK)
        is_listed = is_tied | shares_a_tag if balance < 1 else is_tied
        return _Rated(scores, fits, clashes, is_tied, is_listed, keys)

    def _clashes_for_people(self, tracks: Indices) -> Flags:
        """That his house is calm, if only a machine says so, does not keep a composer out of it."""
        mood = self._mood
        opposed = self._space.clashing(mood.tags & ~mood.suggested) & ~mood.tags
        return self._space.having(tracks, opposed.astype(np.float32))

    def _remember(self, tracks: Indices, rated: _Rated, chosen: Indices) -> list[int]:
        rows: list[int] = tracks.take(chosen).tolist()
        ratings = map(
            Rating, *(column.take(chosen).tolist() for column in rated[: len(Rating._fields)])
        )
        self._rated.update(zip(rows, ratings, strict=True))
        return rows

    def _rounds(self, pinned: Indices | None) -> Iterator[tuple[Indices, float]]:
        """Yield ever more tracks, each time with a key that none of the others exceeds."""
        lifted, lifts = self._lifted
        if pinned is not None and (len(pinned) <= FIRST_DEPTH or not self._has_mood):
            yield pinned, -inf
            return
        if pinned is None and (self._balance == 1 or not self._has_mood):
            yield from self._by_ties_alone(lifted, lifts)
            return
        # The most that a track's key can be, for each unit of its feeling.
        most = float(blend(1 + self._luck, DISTANT_LIFT, self._balance)) + 2 * TIE_BREAK
        hopes = most * feelings(self._closeness.of(lifted), self._level) + lifts
        for tracks, cut in self._closeness.closest():
            floor = most * exp(min(cut - self._level, 0) / FADE) if cut > -inf else -inf
            # In a city of many musicians, few are needed to fill the top of the list.
            is_crowded = floor < TOP * most and np.count_nonzero(hopes > floor) > FIRST_DEPTH
            for least in [TOP * most, floor] if is_crowded else [floor]:
                found = np.concatenate([tracks, lifted[hopes > least]])
                if pinned is not None:
                    found = found[pinned.take(pinned.searchsorted(found), mode="clip") == found]
                yield found, least

    def _by_ties_alone(self, tracks: Indices, lifts: Scores) -> Iterator[tuple[Indices, float]]:
        """Do as `_rounds` where only a tie lists a track. A large city may have very many."""
        depth, balance = FIRST_DEPTH, self._balance
        hopes = blend(1 + self._draw(tracks), 0, balance) + 2 * TIE_BREAK
        hopes = hopes + np.maximum(lifts, 2 * balance * DISTANT_LIFT)
        while depth < len(tracks):
            floor = np.partition(hopes, -depth).item(-depth)
            yield tracks[hopes > floor], floor
            depth *= DEEPENING
        yield tracks, -inf

    def _draw(self, tracks: Indices) -> Floats:
        return self._luck * draw(self._track_seeds.take(tracks), self._seed)

    @cached_property
    def _lifted(self) -> tuple[Indices, Scores]:
        """The tracks that a tie or feedback may lift, some twice, and the most that it may add."""
        ties, credits = self._ties, self._credits
        city_lift = 2 * self._balance * CITY_LIFT
        local, counts = credits.tracks_of(ties.city.indices)
        own = credits.tracks_of(ties.own.indices)[0] if ties.own.indices.size else ties.own.indices
        own = np.concatenate([own, ties.own_tracks.indices])
        tracks, lifts = zip(
            (own, np.full(len(own), inf)),
            (local, city_lift * ties.city.strengths.repeat(counts)),
            (ties.city_tracks.indices, city_lift * ties.city_tracks.strengths),
            (self._shifts[0], city_lift + self._shifts[1]),
            strict=True,
        )
        return np.concatenate(tracks), np.concatenate(lifts)

    def _find_level(self, permitted: Flags, margin: float) -> float:
        for tracks, cut in self._closeness.closest():
            shares_a_tag, clashes = self._space.having(tracks, self._verdicts)
            rivals = tracks[shares_a_tag & ~clashes & permitted.take(tracks)]
            level = equal_from(self._closeness.of(rivals), margin)
            if rivals.size and level >= cut:
                break
        return level


def _look_up(tracks: Indices, values: Scores, count: int) -> Callable[[Indices], Amounts]:
    """Return a function that gives these tracks their values, and any of the others 0."""
    if not tracks.size:
        return lambda tracks: 0
    table = np.zeros(count, np.float32)
    table[tracks] = values
    return table.take
