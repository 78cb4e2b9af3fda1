"""`curated`'s score, from mood and ties, and how places share out the tracks that fit alike."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from math import exp, inf, log
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from apps.knowledge.spreading.strengths import UNTIED, Tied, Ties
from apps.recommendations.scoring.groups import Credits, Flags, Indices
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

FIRST_TIED, CROWD = 128, 2000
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
    return max(level, closest.item(0)) if len(rivals) >= MAX_EQUALS else level


def feelings(closeness: Floats, level: float) -> Floats:
    """Return 1 from this closeness up, and ever less below it."""
    return np.exp(np.minimum(closeness - np.float32(level), 0) / FADE)


def facts(own: Amounts, city: Floats, fits: Amounts, balance: Amounts) -> Floats:
    """Return what ties of these strengths add to tracks of these fits.

    Past an even balance, the mood has ever less say in whether a tie counts.
    """
    least = np.maximum(2 * balance - 1, 0, dtype=np.float32)
    counts = np.minimum(np.maximum((fits - UNFIT) / (FIT - UNFIT), least), 1)
    return np.where(own >= STRONG, STRONG_LIFT * own, counts * (OWN_LIFT * own + CITY_LIFT * city))


def blend(feeling: Amounts, facts: Amounts, balance: Amounts) -> Floats:
    return np.add(2 * (1 - balance) * feeling, 2 * balance * facts)


def highest_keys(feeling: Floats, city: Amounts, draws: Floats, balance: Floats) -> Floats:
    """Return the most that `Scoring` can sort a track by, with no closer tie than to the city."""
    lifts = np.maximum(CITY_LIFT * city, DISTANT_LIFT * feeling)
    return blend(feeling * (1 + LUCK * draws), lifts, balance) + 2 * TIE_BREAK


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
    keys: Floats
    is_listed: Flags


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
        credits: Credits,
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
            _look_up(rows, values, len(track_seeds))
            for rows, values in (ties.own_tracks, ties.city_tracks, self._shifts)
        )
        self._own, self._city = (
            _look_up(*tied, credits.musician_count) for tied in (ties.own, ties.city)
        )
        self.seed, self._luck = seeds([seed]), LUCK if seed else 0
        self.has_mood = bool(mood.words.size) and not space.is_blank
        self.closeness = space.closeness(mood)
        self._verdicts = np.array([mood.tags, space.clashing(mood.tags)], np.float32).T
        self._city_lift = 2 * balance * CITY_LIFT
        self.needs_ties = balance == 1 or not self.has_mood
        self._rated: dict[int, tuple[_Rated, int]] = {}  # With each track's position there.
        margin = SURE_MARGIN + mood.doubt * (DOUBTFUL_MARGIN - SURE_MARGIN) if seed else 0
        # From `level` a track has the full feeling. One below `rivals_from` cannot move that.
        levels: tuple[float, float] = self._levels(permitted, margin) if self.has_mood else (0, inf)
        self.level, self.rivals_from = levels
        self.floor = inf  # The key down to which the tracks were last read.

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
            (found,) = (may_play & (rated.keys > floor)).nonzero()
            found = found.take(np.lexsort((tracks.take(found), -rated.keys.take(found))))
            keys, rows = rated.keys.data, tracks.data
            for at in found.data:
                if (track := rows[at]) not in told:
                    told.add(track)
                    self._rated[track], self.floor = (rated, at), keys[at]
                    yield track
        self.floor = -inf

    def ratings(self, tracks: Sequence[int]) -> list[Rating]:
        if unrated := [track for track in tracks if track not in self._rated]:
            rated = self._rate(np.array(unrated, np.intp))
            self._rated |= {track: (rated, at) for at, track in enumerate(unrated)}
        return [
            Rating(r.scores.item(at), r.fits.item(at), r.clashes.item(at), r.is_tied.item(at))
            for r, at in map(self._rated.__getitem__, tracks)
        ]

    def has_clashes(self) -> bool:
        """Is a track left out only because it clashes?"""
        rated = self._rate(np.arange(len(self._track_seeds) if self.has_mood else 0))
        return bool((rated.is_listed & rated.clashes).any())

    def _rate(self, tracks: Indices) -> _Rated:
        balance = self._balance
        if self._mood.words.size:
            shares_a_tag, clashes = self._space.having(tracks, self._verdicts)
            feeling = feelings(self.closeness.of(tracks), self.level)
            fits = self._space.fit(self._mood, tracks) * ~clashes
        else:
            shares_a_tag, clashes = np.zeros((2, len(tracks)), bool)
            feeling, fits = np.ones(len(tracks), np.float32), np.zeros(len(tracks), np.float32)

        musicians, whose = self._credits.musicians_of(tracks)

        def strongest(by_title: Floats, by_musician: Floats) -> Floats:
            np.maximum.at(by_title, whose, by_musician)
            return by_title

        city = strongest(self._city_title(tracks), self._city(musicians))
        distant = strongest(_zeros(tracks), self._ties.distant(musicians).astype(np.float32))
        own: Amounts = 0
        if has_own := bool(self._ties.own.indices.size or self._ties.own_tracks.indices.size):
            own = strongest(self._own_title(tracks), self._own(musicians))
        # With no mood to go against, every tie counts.
        lifts = facts(own, city, fits * shares_a_tag if self.has_mood else 1, balance)
        is_tied = lifts * balance > 0
        if has_own:
            is_strong = is_tied & (own >= STRONG)
            fits[is_strong] = 1
            if (doubtful := is_strong & clashes).any():
                clashes[doubtful] = self._clashes_for_people(tracks[doubtful])

        scores = blend(feeling, np.maximum(lifts, DISTANT_LIFT * distant * feeling), balance)
        if self._shifts[0].size:
            scores = np.maximum(scores + self._shift(tracks), 0)
        keys = scores + feeling * (self._luck_of(tracks) + TIE_BREAK)
        is_listed = is_tied | shares_a_tag if balance < 1 else is_tied
        return _Rated(scores, fits, clashes, is_tied, keys, is_listed)

    def _clashes_for_people(self, tracks: Indices) -> Flags:
        """That his house is calm, if only a machine says so, does not keep a composer out of it."""
        mood = self._mood
        opposed = self._space.clashing(mood.tags & ~mood.suggested) & ~mood.tags
        return self._space.having(tracks, opposed.astype(np.float32))

    def _rounds(self, pinned: Indices | None) -> Iterator[tuple[Indices, float]]:
        """Yield ever more tracks, each time with a key that none of the others exceeds."""
        if pinned is not None and (len(pinned) <= FIRST_DEPTH or not self.has_mood):
            yield pinned, -inf
            return
        if pinned is None and self.needs_ties:
            yield from self._by_ties_alone()
            return
        # The most that a track's key can be, for each unit of its feeling.
        most = float(blend(1 + self._luck, DISTANT_LIFT, self._balance)) + 2 * TIE_BREAK
        for tracks, cut in self.closeness.closest():
            floor = most * exp(min(cut - self.level, 0) / FADE) if cut > -inf else -inf
            # Among many tracks, those with nearly the full feeling usually fill the top of a list.
            is_crowded = floor < TOP * most and len(self._track_seeds) > CROWD
            for least in [TOP * most, floor] if is_crowded else [floor]:
                close = tracks
                if least > floor:
                    close = tracks[self.closeness.reaching(self.level + FADE * log(TOP), tracks)]
                found = np.concatenate([close, self._lifted_over(least, most)])
                if pinned is not None:
                    found = found[pinned.take(pinned.searchsorted(found), mode="clip") == found]
                yield found, least

    def _lifted_over(self, least: float, most: float) -> Indices:
        """Return the tracks that a tie or feedback may lift over this key, some twice."""
        local, whose = self._local
        lifts = self._city_lift * self._ties.city.strengths
        if (feeling := (least - lifts.max(initial=0)) / most) > 0:
            near = self.closeness.reaching(self.level + FADE * log(feeling), local)
            local, whose = local[near], whose[near]
        tracks, hopes = local, lifts.take(whose)
        if self._others.indices.size:
            tracks = np.concatenate([tracks, self._others.indices])
            hopes = np.concatenate([hopes, self._others.strengths])
        hopes += most * feelings(self.closeness.of(tracks), self.level)
        return tracks[hopes > least]

    def _by_ties_alone(self) -> Iterator[tuple[Indices, float]]:
        """Do as `_rounds` where only a tie lists a track. A large city may have very many."""
        (tracks, whose), depth, balance = self._local, FIRST_TIED, self._balance

        def without_luck(lifts: Scores) -> Floats:
            least = 2 * balance * DISTANT_LIFT
            return (np.maximum(lifts, least) + 2 * (1 - balance + TIE_BREAK)).astype(np.float32)

        hopes = without_luck(self._city_lift * self._ties.city.strengths).take(whose)
        if self._others.indices.size:
            tracks = np.concatenate([tracks, self._others.indices])
            hopes = np.concatenate([hopes, without_luck(self._others.strengths)])
        hopes += self._luck_of(tracks)
        while depth < len(tracks):
            floor = np.partition(hopes, -depth).item(-depth)
            yield tracks[hopes > floor], floor
            depth *= DEEPENING
        yield tracks, -inf

    def _luck_of(self, tracks: Indices) -> Floats:
        """Return what the draw adds to these tracks' keys, for each unit of their feeling."""
        luck = self._luck * draw(self._track_seeds.take(tracks), self.seed)
        return 2 * (1 - self._balance) * luck

    @cached_property
    def _local(self) -> tuple[Indices, Indices]:
        return _tracks_of(self._credits, self._ties.city.indices.tobytes())

    @cached_property
    def _others(self) -> Tied:
        """The tracks that anything but a musician of the city may lift, and the most it may add."""
        ties, own = self._ties, self._ties.own.indices
        sources = ties.own, ties.own_tracks, ties.city_tracks, self._shifts
        if not any(len(indices) for indices, _ in sources):
            return UNTIED
        tracks = [self._credits.tracks_of(own)[0] if own.size else own, ties.own_tracks.indices]
        lifts = [
            np.full(sum(map(len, tracks)), inf),
            self._city_lift * ties.city_tracks.strengths,
            self._city_lift + self._shifts[1],
        ]
        tracks += [ties.city_tracks.indices, self._shifts[0]]
        return Tied(np.concatenate(tracks), np.concatenate(lifts))

    def _levels(self, permitted: Flags, margin: float) -> tuple[float, float]:
        for tracks, cut in self.closeness.closest():
            shares_a_tag, clashes = self._space.having(tracks, self._verdicts)
            rivals = tracks[shares_a_tag & ~clashes & permitted.take(tracks)]
            level = equal_from(self.closeness.of(rivals), margin)
            if rivals.size and level >= cut:
                return level, level
        return 0, -inf


@lru_cache(maxsize=1)
def _tracks_of(credits: Credits, musicians: bytes) -> tuple[Indices, Indices]:
    """A refresh goes town by town, and a town's places have the same musicians."""
    return credits.tracks_of(np.frombuffer(musicians, np.intp))


def _look_up(indices: Indices, values: Scores, count: int) -> Callable[[Indices], Floats]:
    """Return a function that gives these indices their values, and any of the others 0."""
    if not indices.size:
        return _zeros
    table = np.zeros(count, np.float32)
    table[indices] = values
    return table.take


def _zeros(indices: Indices) -> Floats:
    return np.zeros(len(indices), np.float32)
