"""`curated`'s score, from mood and ties, and how places share out the tracks that fit alike."""

import hashlib
from collections.abc import Container, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from apps.knowledge.spreading.strengths import UNTIED, Tied, Ties
from apps.recommendations.scoring.groups import CreditGroups, Flags
from apps.recommendations.scoring.mood import Floats, Mood, MoodSpace

# Tracks within this share of the best closeness count as equals: where people gave the place its
# tags, and where they are only suggested, so that fine differences between tracks mean less.
SURE_MARGIN, DOUBTFUL_MARGIN = 0.1, 0.35
MAX_EQUALS = 50
FADE = 1.5  # A track this much less close than those has 1/e of their feeling.
LUCK = 0.05  # The most that a place's draw adds to a track's feeling, as a share of it.

STRONG = 0.5  # From here, a tie to the place itself counts whatever the mood.
# What a tie of full strength adds to a feeling of at most 1.
STRONG_LIFT, OWN_LIFT, CITY_LIFT, DISTANT_LIFT = 3.0, 0.75, 0.3, 0.03
# Other ties count for nothing up to the first fit, and fully from the second.
UNFIT, FIT = 0.4, 0.5
LEAST_SCORE = 1e-4

OPENING = np.array([3, 2, 1])  # How much each of a list's first tracks says of its fit.


def seeds(names: Iterable[str]) -> NDArray[np.uint32]:
    digests = b"".join(hashlib.blake2s(name.encode(), digest_size=4).digest() for name in names)
    return np.frombuffer(digests, "<u4") | 1


def draw(track_seeds: NDArray[np.uint32], place_name: str) -> Floats:
    """Return a number from 0 to 1 for each track, which depends on it and the place alone."""
    return np.multiply(track_seeds * seeds([place_name]), 2.0**-32, dtype=np.float32)


def feelings(closeness: Floats, is_rival: Flags, margin: float) -> Floats:
    """Return 1 for the closest of the rivals and for its equals, and ever less for the rest."""
    rivals = np.where(is_rival, closeness, -np.inf) if is_rival.any() else closeness
    level = rivals.max(initial=-np.inf)
    level -= margin * max(level, 0)
    if len(equals := rivals[rivals >= level]) > MAX_EQUALS:
        level = np.partition(equals, -MAX_EQUALS)[-MAX_EQUALS]
    shortfall = np.minimum(closeness, level)
    shortfall -= level
    shortfall /= FADE
    return np.exp(shortfall, out=shortfall)


def facts(own: Floats, city: Floats, fits: Floats, balance: float) -> Floats:
    """Return what ties of these strengths add to tracks of these fits.

    Past an even balance, the mood has ever less say in whether a tie counts.
    """
    counts = np.clip((fits - UNFIT) / (FIT - UNFIT), max(2 * balance - 1, 0), 1)
    return np.where(own >= STRONG, STRONG_LIFT * own, counts * (OWN_LIFT * own + CITY_LIFT * city))


def blend(feeling: Floats, facts: Floats, balance: float) -> Floats:
    return 2 * (1 - balance) * feeling + 2 * balance * facts


def leaned(stored: float, asked: float) -> float:
    """Return the balance for a request, whose 0.5 is the one that curators stored."""
    return 2 * asked * stored if asked <= 0.5 else stored + (2 * asked - 1) * (1 - stored)


def tie_strengths(credits: CreditGroups, musicians: Tied, tracks: Tied = UNTIED) -> Floats:
    """Return each track's strongest tie of one level: its own, or that of one of its musicians."""
    strongest = np.zeros(len(credits.tracks), np.float32)
    strongest[tracks.indices] = tracks.strengths
    rows, counts = credits.tracks_of(musicians.indices)
    np.maximum.at(strongest, rows, musicians.strengths.astype(np.float32).repeat(counts))
    return strongest


class Scoring:
    """Every track's score at one place.

    `permitted` has the tracks that may ever play there. What one request leaves out is not known
    here, so it changes neither a score nor the order of the rest.
    """

    def __init__(
        self,
        space: MoodSpace,
        credits: CreditGroups,
        mood: Mood,
        ties: Ties,
        *,
        permitted: Flags,
        balance: float,
        luck: Floats | None,
        shifts: Mapping[int, float],
    ) -> None:
        self._space, self._mood = space, mood
        self.clashes = space.having_any(space.clashing(mood.tags))
        shares_a_tag = space.having_any(mood.tags)
        margin = SURE_MARGIN + mood.doubt * (DOUBTFUL_MARGIN - SURE_MARGIN)
        feeling = feelings(
            space.closeness(mood),
            shares_a_tag & permitted & ~self.clashes,
            0 if luck is None else margin,
        )

        own = tie_strengths(credits, ties.own, ties.own_tracks)
        city = tie_strengths(credits, ties.city, ties.city_tracks)
        tracks = np.flatnonzero((own > 0) | (city > 0))
        own, city = own.take(tracks), city.take(tracks)
        if mood.words.size and not space.is_blank:
            fits = space.fit(mood, tracks) * (shares_a_tag & ~self.clashes).take(tracks)
        else:  # There is no mood to go against.
            fits = np.ones(len(tracks), np.float32)
        lifts = facts(own, city, fits, balance) * (balance > 0)
        self._strong = set(tracks[(own >= STRONG) & (lifts > 0)].tolist())
        self.is_tied = np.zeros(len(feeling), bool)  # By a tie that counts.
        self.is_tied[tracks] = lifts > 0
        self.is_listed = self.is_tied | shares_a_tag if balance < 1 else self.is_tied

        added = tie_strengths(credits, ties.distant) * DISTANT_LIFT * feeling
        added[tracks] += lifts
        self.scores = blend(feeling, added, balance)
        for track, shift in shifts.items():
            self.scores[track] = max(self.scores[track] + shift, LEAST_SCORE)
        # The order of the list. Every key is above zero.
        chance = 0 if luck is None else 2 * (1 - balance) * LUCK * luck
        self.keys = self.scores + feeling * (chance + LEAST_SCORE)

    def fit(self, tracks: Sequence[int], chosen: Container[int] = ()) -> float | None:
        """Return how well a list that opens with these tracks fits, or None with no mood to fit.

        A strong tie is a full fit, and so is a track that a curator has `chosen`.
        """
        if not self._mood.words.size:
            return None
        rows = np.array(tracks, np.intp)
        fits = self._space.fit(self._mood, rows) * ~self.clashes[rows]
        fits[[row in self._strong or row in chosen for row in rows.tolist()]] = 1
        weights = OPENING[: len(rows)]
        return round(float(fits @ weights) / max(int(weights.sum()), 1), 2)
