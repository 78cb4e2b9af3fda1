"""`curated`, our own method: a place's tracks by mood and ties, under pins, with variety."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from apps.catalog.models import Place
from apps.jobs.batches import batches
from apps.knowledge.relatedness import Related
from apps.knowledge.spreading.strengths import Ties
from apps.recommendations.answers import Entry
from apps.recommendations.explaining import TagReasons, explain
from apps.recommendations.library import Tracks
from apps.recommendations.models import Ranking
from apps.recommendations.reasons import Reason
from apps.recommendations.rules import Target
from apps.recommendations.scoring.curated import OPENING, Scoring, draw
from apps.recommendations.scoring.groups import Flags
from apps.recommendations.scoring.mood import Mood
from apps.recommendations.scoring.ordering import highest_first, leaning, varied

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
        shifts: Mapping[int, float],
        permitted: Flags,
        balance: float,
        seed: str,
    ) -> None:
        self._tracks, self._mood, self._related, self._shifts = tracks, mood, related, shifts
        self._tells_mood = balance < 1
        self._pins = [tracks.named_by(pin) for pin in pins]
        named = (rows for (kind, _), rows in zip(pins, self._pins, strict=True) if kind == "track")
        self._pinned_by_name = {int(row) for rows in named for row in rows}
        self._words = TagReasons(mood.tags, tracks.tags, tracks.opposed)
        self._scoring = Scoring(
            tracks.moods,
            tracks.credits,
            mood,
            related.ties if related else Ties(),
            permitted=permitted,
            balance=balance,
            luck=draw(tracks.seeds, seed) if seed else None,
            shifts=shifts,
        )
        self._clashes = self._scoring.clashes.copy()
        self._clashes[list(self._pinned_by_name)] = False

    def entries(self, allowed: Flags, favoured: Flags | None = None) -> Iterator[Entry]:
        """Yield the allowed tracks: pins, and then the rest. None clashes unless pinned by name.

        The `favoured` ones get two turns in three.
        """
        tiers = [self._tier(allowed & ~self._clashes, favoured)]
        order = varied(tiers, self._tracks.credits.tracks.__getitem__, self._pinned_by_name)
        for rows in batches(order, Ranking.DEPTH):
            scores = self._scoring.scores[list(rows)].astype(float).round(4).tolist()
            ids = map(self._tracks.ids.__getitem__, rows)
            yield from zip(ids, scores, self.whys(rows), strict=True)

    @property
    def has_clashes(self) -> bool:
        """Is a track kept off the list only because it clashes?"""
        return bool((self._clashes & self._scoring.is_listed).any())

    def _tier(self, left: Flags, favoured: Flags | None) -> Iterator[int]:
        keys = self._scoring.keys
        for rows in self._pins:
            rows = np.sort(rows[left[rows]])
            left[rows] = False
            yield from map(rows.item, highest_first(keys.take(rows)))
        keys = keys * (left & self._scoring.is_listed)
        if favoured is None:
            yield from highest_first(keys)
        else:
            yield from leaning(highest_first(keys * favoured), highest_first(keys))

    def whys(self, rows: Sequence[int]) -> Iterator[list[Reason]]:
        """Yield the reasons for any tracks, on the list or not."""
        tracks, mood = self._tracks, self._mood
        telling = tracks.moods.most_telling(mood, np.array(rows, np.intp))
        for row, words in zip(rows, telling.tolist(), strict=True):
            tags = tracks.flags["best"][row]
            yield explain(
                self._related if self._scoring.is_tied[row] else None,
                tracks.credits.tracks[row],
                row,
                moods=[tracks.tags[word].name for word in words if tags[word] and self._tells_mood],
                is_pinned=any(row in pin for pin in self._pins),
                shift=self._shifts.get(row, 0),
                clash=self._words.clash(tags) if self._clashes[row] else ((), ()),
            )

    def fit(self, track_ids: Iterable[int]) -> float | None:
        """Return how well a list of these tracks fits, from 0 to 1. None if there is no mood."""
        return self._scoring.fit(self._opening(track_ids), self._pinned_by_name)

    def wanted(self, track_ids: Sequence[int]) -> list[str]:
        """Return the tags of the place that this list lacks most, which new music should have."""
        mood, rows = self._mood, np.array(self._opening(track_ids), np.intp)
        carried = self._tracks.moods.chances(mood, rows).sum(axis=1) / max(len(rows), 1)
        lack = mood.strengths[mood.words] * (1 - carried)
        words = mood.words[np.argsort(-lack, kind="stable")[:MAX_WANTED]]
        return sorted(self._tracks.tags[word].name for word in words.tolist())

    def _opening(self, track_ids: Iterable[int]) -> list[int]:
        row_of = self._tracks.row_of
        return list(islice((row_of[pk] for pk in track_ids if pk in row_of), len(OPENING)))
