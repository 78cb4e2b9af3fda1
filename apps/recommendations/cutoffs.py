"""Which stored lists a few changed tracks can enter, leave or alter.

Each ranking keeps a cutoff: how good a track must be to bear on it. A changed track is set against
every cutoff at once, as it was and as it is. Where it falls short both times, the list stands.
"""

from collections.abc import Collection, Iterable
from itertools import chain

import msgspec
import numpy as np

from apps.core.array_tables import checksum
from apps.knowledge.spreading.strengths import CityTies
from apps.recommendations.rules import Target
from apps.recommendations.scoring.curated import draw, feelings, highest_keys
from apps.recommendations.scoring.groups import Flags
from apps.recommendations.tracks import Tracks

MOST_TRACKS = 300  # More would bear on nearly every list.
ROUNDING = 1e-4


class Cutoff(msgspec.Struct, array_like=True, gc=False):
    words: bytes  # The place's strength for each tag, and then each one's weight in closeness.
    level: float  # From this closeness a track has the full feeling,
    rivals_from: float  # and from this one it may move that level.
    floor: float  # The key of the last track that was looked at.
    needs_tie: bool  # Does only a tie bring a track onto the list?
    is_empty: bool  # Then it says why, and that depends on who is in the graph at all.
    balance: float
    seed: int
    year: int | None
    network: bytes
    clues: list[int]  # A track with one of these counts however it scores.


encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(Cutoff).decode


def checksums(clues: Iterable[str], targets: Iterable[Target]) -> list[int]:
    return list({*map(checksum, clues), *(checksum(f"{kind} {pk}") for kind, pk in targets)})


def changed_tracks(
    before: Tracks, after: Tracks, track_ids: Collection[int], musician_ids: Collection[int]
) -> set[int] | None:
    """Add the other tracks of musicians who link differently now. None means that all count."""
    if before.threshold != after.threshold or not before.moods.has_scale_of(after.moods):
        return None
    changed = set(track_ids)
    for pk in _relinked(before, after, musician_ids):
        changed.update(after.ids[after.named_by(("musician", pk))].tolist())
    return changed if len(changed) <= MOST_TRACKS and len(before.ids) and len(after.ids) else None


def _relinked(before: Tracks, after: Tracks, musician_ids: Collection[int]) -> list[int]:
    old, new = (tracks.relatedness.roster.members for tracks in (before, after))
    return [pk for pk in musician_ids if old.get(pk) != new.get(pk)]


class Cutoffs:
    """Those of many places. Each method says of every place whether its list may change."""

    def __init__(self, stored: Iterable[bytes]) -> None:
        cutoffs = list(map(_decode, stored))
        words = np.frombuffer(b"".join(one.words for one in cutoffs), np.float32)
        strengths, self._weights = np.split(words.reshape(len(cutoffs), -1), 2, axis=1)
        self._tags = strengths > 0
        self._levels, self._rivals_from, self._floors, self._needs_tie, self._balances = np.array(
            [(one.level, one.rivals_from, one.floor, one.needs_tie, one.balance) for one in cutoffs]
        ).T
        self._is_empty = np.array([one.is_empty for one in cutoffs])
        self._seeds = np.array([one.seed for one in cutoffs], np.uint32)
        self._ties = CityTies([one.network for one in cutoffs], [one.year for one in cutoffs])
        self._clues = np.fromiter(chain.from_iterable(one.clues for one in cutoffs), np.int64)
        self._clue_places = np.arange(len(cutoffs)).repeat([len(one.clues) for one in cutoffs])

    def touched(
        self,
        before: Tracks,
        after: Tracks,
        track_ids: Collection[int],
        musician_ids: Collection[int],
    ) -> Flags:
        moved = (before.moods.agreement != after.moods.agreement).astype(np.float32)
        touched: Flags = ((self._tags @ moved > 0) & self._tags).any(axis=1)
        if _relinked(before, after, musician_ids):
            touched |= self._is_empty
        for tracks, other in (before, after), (after, before):
            rows = tracks.row_of.among(track_ids).tolist()
            musicians = {*musician_ids, *tracks.musician_ids_on(track_ids)}
            clues = checksums(
                tracks.relatedness.clues_of(track_ids, musicians, other.relatedness),
                chain.from_iterable(map(tracks.targets_of, rows)),
            )
            touched[self._clue_places[np.isin(self._clues, clues)]] = True
            for row in rows:
                touched |= self._reached_by(tracks, row)
        return touched

    def _reached_by(self, tracks: Tracks, row: int) -> Flags:
        closeness = self._weights @ tracks.moods.values[:, row].astype(np.float32)
        scorer = tracks.relatedness.roster.scorer
        city = np.zeros(len(closeness), np.float32)
        for musician in tracks.credits.on(row):
            np.maximum(city, self._ties.of(scorer, musician), out=city)
        draws = draw(tracks.columns.seeds[row : row + 1], self._seeds)
        keys = highest_keys(feelings(closeness, self._levels), city, draws, self._balances)
        may_be_listed = (keys + ROUNDING >= self._floors) & ((city > 0) | (self._needs_tie == 0))
        return may_be_listed | (closeness + ROUNDING >= self._rivals_from)
