"""`curated`, our own method: a place's tracks by mood and ties, under pins, with variety."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import compress, islice

import numpy as np

from apps.catalog.models import Place
from apps.core.batches import batches
from apps.knowledge.relatedness import Related
from apps.knowledge.spreading.strengths import Ties, network_of
from apps.recommendations.common_ground import TagReasons, explain
from apps.recommendations.cutoffs import Cutoff, checksums
from apps.recommendations.models import Ranking
from apps.recommendations.reasons import Entry, Reason
from apps.recommendations.rules import Target
from apps.recommendations.scoring.curated import OPENING, Rating, Scoring, list_fit
from apps.recommendations.scoring.groups import Flags
from apps.recommendations.scoring.mood import Mood
from apps.recommendations.scoring.order import best_first, leaning, varied
from apps.recommendations.tracks import Tracks

MAX_WANTED = 3


def seed_of(place: Place) -> str:
    """Return what tells a place from others, and is the same on any site that imports it."""
    position = [f"{degrees:.2f}" for degrees in (place.latitude, place.longitude) if degrees]
    return "|".join([place.name, place.city, *position]).casefold()


class CuratedList:
    """One place's list, at one balance. With no `seed`, the closest track simply comes first."""

    def __init__(
        self,
        tracks: Tracks,
        mood: Mood,
        related: Related | None,
        *,
        pins: Sequence[Target],
        banned_ids: Container[int],
        shifts: Mapping[int, float],
        permitted: Flags,
        balance: float,
        seed: str,
    ) -> None:
        self._tracks, self._mood, self._related, self._shifts = tracks, mood, related, shifts
        self._balance, self._tells_mood = balance, balance < 1
        self._targets, self._pins_spent = pins, 0
        self._banned_ids = banned_ids
        self.withheld: set[int] = set()  # The banned tracks that were passed over.
        self._pins = [(pin[0] == "track", tracks.named_by(pin)) for pin in pins]
        self._pinned_by_name = {int(row) for by_name, rows in self._pins if by_name for row in rows}
        self._scoring = Scoring(
            tracks.moods,
            tracks.credits,
            tracks.columns.seeds,
            mood=mood,
            ties=related.ties if related else Ties(),
            permitted=permitted,
            balance=balance,
            seed=seed,
            shifts=shifts,
        )

    def entries(self, allowed: Flags, favoured: Flags | None = None) -> Iterator[Entry]:
        """Yield the allowed tracks: pins, and then the rest. None clashes unless pinned by name.

        Of the rest, the `favoured` ones get two turns in three.
        """
        musicians_of, ids = self._tracks.credits.on, self._tracks.ids
        order = varied(self._order(allowed, favoured), musicians_of, self._pinned_by_name)
        for rows in batches(order, Ranking.DEPTH):
            ratings = self._scoring.ratings(rows)
            for row, rating, why in zip(rows, ratings, self._whys(rows, ratings), strict=True):
                yield ids.item(row), round(rating.score, 4), why

    @property
    def has_clashes(self) -> bool:
        return self._scoring.has_clashes()

    def cutoff(self, approved_ids: Iterable[int], *, is_empty: bool) -> Cutoff:
        """Return what could change the entries that were just read, or these tracks' reasons."""
        assert self._related  # A stored list is a place's.
        scoring, spent = self._scoring, self._pins_spent
        targets = [
            *(pin for n, pin in enumerate(self._targets) if n < spent or pin[0] == "track"),
            *(("track", pk) for pk in approved_ids),
        ]
        return Cutoff(
            np.array([self._mood.strengths, scoring.closeness.weights], np.float32).tobytes(),
            scoring.level,
            scoring.rivals_from,
            scoring.floor,
            scoring.needs_ties and spent == len(self._pins),
            is_empty,
            self._balance,
            scoring.seed.item(),
            self._related.scored.place.year,
            network_of(self._related.scored),
            checksums(self._related.clues, targets),
        )

    def _order(self, allowed: Flags, favoured: Flags | None) -> Iterator[int]:
        ranked, left = self._scoring.best_first, allowed.copy() if self._pins else allowed
        for number, (by_name, rows) in enumerate(self._pins, 1):
            pinned = rows[left[rows]].tolist() if by_name else ranked(left.take, pinned=rows)
            yield from self._unbanned(pinned)
            left[rows], self._pins_spent = False, number
        everyone = self._unbanned(ranked(left.take))
        if favoured is None:
            yield from everyone
        else:
            yield from leaning(self._unbanned(ranked((left & favoured).take)), everyone)

    def _unbanned(self, rows: Iterable[int]) -> Iterator[int]:
        """Banning one track only takes it out: the others keep their scores and their order."""
        ids = self._tracks.ids.data
        for row in rows:
            if (pk := ids[row]) in self._banned_ids:
                self.withheld.add(pk)
            else:
                yield row

    def whys(self, rows: Sequence[int]) -> Iterator[list[Reason]]:
        """Yield the reasons for any tracks, on the list or not."""
        return self._whys(rows, self._scoring.ratings(rows))

    def _whys(self, rows: Sequence[int], ratings: Sequence[Rating]) -> Iterator[list[Reason]]:
        tracks, pins = self._tracks, self._pins
        for row, rating, moods in zip(rows, ratings, self._moods(rows), strict=True):
            clash: tuple[list[str], list[str]] = [], []
            if rating.clashes and row not in self._pinned_by_name:
                words = TagReasons(self._mood.tags, tracks.tags, tracks.moods.opposed)
                clash = words.clash(tracks.moods.tags[row])
            yield explain(
                self._related if rating.is_tied else None,
                tracks.credits.on(row) if rating.is_tied else (),
                row,
                moods=moods,
                is_pinned=bool(pins) and any(row in pinned for _, pinned in pins),
                shift=self._shifts.get(row, 0),
                clash=clash,
            )

    def _moods(self, rows: Sequence[int]) -> list[list[str]]:
        """Return the words that each track shares with the place, the most telling first."""
        if not (self._tells_mood and self._mood.words.size):
            return [[] for _ in rows]
        space, indices = self._tracks.moods, np.array(rows, np.intp)
        telling = space.most_telling(self._mood, indices)
        names, has = self._tracks.word_names.take(telling), space.tags[indices[:, None], telling]
        return list(map(list, map(compress, names.tolist(), has.tolist())))

    def fit(self, track_ids: Iterable[int]) -> float | None:
        """Return how well a list of these tracks fits, from 0 to 1. A pin by name is a full fit.

        It is None where other music would not help: the place or the tracks are yet to be tagged,
        or ties alone count.
        """
        is_untagged = len(self._tracks.ids) > 0 and self._tracks.moods.is_blank
        if is_untagged or not (self._mood.words.size and self._tells_mood):
            return None
        rows = self._opening(track_ids)
        ratings = zip(rows, self._scoring.ratings(rows), strict=True)
        return list_fit([1 if row in self._pinned_by_name else one.fit for row, one in ratings])

    def wanted(self, track_ids: Iterable[int]) -> list[str]:
        """Return the tags of the place that this list lacks most, which new music should have."""
        mood, rows = self._mood, np.array(self._opening(track_ids), np.intp)
        carried = self._tracks.moods.chances(rows).sum(axis=0) / max(len(rows), 1)
        lack = mood.strengths * (1 - carried)
        words = islice(best_first(lack * (lack > lack.max() / 2)), MAX_WANTED)
        return sorted(self._tracks.tags[word].name for word in words)

    def _opening(self, track_ids: Iterable[int]) -> list[int]:
        rows = map(self._tracks.row_of.get, track_ids)
        return list(islice((row for row in rows if row is not None), len(OPENING)))
