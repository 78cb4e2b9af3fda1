"""Look-up tables that hold only arrays, so that processes can share them by mapping one file."""

import zlib
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from apps.core.arrays import Arrays

T = TypeVar("T")
Ids = NDArray[np.int64]
Indices = NDArray[np.intp]

LOW_HALF = 2**32 - 1


def to_arrays(value: object) -> Arrays:
    """Take a dataclass apart into its arrays, however deep they lie, and an outline of the rest."""
    found: dict[int, tuple[str, NDArray[Any]]] = {}

    def name(array: NDArray[Any]) -> str:
        return found.setdefault(id(array), (str(len(found)), array))[0]

    outline = msgspec.json.encode(value, enc_hook=name)
    return {"outline": np.frombuffer(outline, np.uint8), **dict(found.values())}


def from_arrays(kind: type[T], arrays: Arrays) -> T:
    outline = arrays["outline"].tobytes()
    return msgspec.json.decode(outline, type=kind, dec_hook=lambda _, name: arrays[name])


def stable_order(numbers: NDArray[np.int64]) -> Indices:
    """Do as a stable `argsort` of numbers from 0 to 2³¹, in a fifth of the time."""
    return np.sort(numbers << 32 | np.arange(len(numbers))) & LOW_HALF


def checksum(key: str) -> int:
    return zlib.crc32(key.encode(errors="replace"))


@dataclass(frozen=True, eq=False)
class RowIndex(Mapping[int, int]):
    """The row of each of some distinct ids."""

    ids: Ids  # Ascending.
    rows: Indices

    @classmethod
    def of(cls, ids: Sequence[int] | Ids) -> Self:
        rows = np.argsort(ids)
        return cls(np.asarray(ids, np.int64)[rows], rows)

    def __getitem__(self, pk: int) -> int:
        at = bisect_left(self.ids.data, pk)
        if at == len(self.ids) or self.ids.item(at) != pk:
            raise KeyError(pk)
        return self.rows.item(at)

    def __iter__(self) -> Iterator[int]:
        return iter(self.ids.tolist())

    def __len__(self) -> int:
        return len(self.ids)

    def find(self, ids: Sequence[int] | Ids) -> Indices:
        """Return the row of each id, or -1 if it has none."""
        if not len(self.ids):
            return np.full(len(ids), -1)
        at = self.ids.searchsorted(ids)
        return np.where(self.ids.take(at, mode="clip") == ids, self.rows.take(at, mode="clip"), -1)

    def among(self, ids: Collection[int]) -> Indices:
        """Return the rows of those ids that have one."""
        rows = self.find(np.fromiter(ids, np.int64))
        return rows[rows >= 0]


@dataclass(frozen=True, eq=False)
class Directory:
    """Records of any length, found by their ids or by the keys that they are filed under.

    Only a key's checksum is kept, so a search may also find a stranger: check what it finds.
    """

    ids: Ids  # Ascending, and below 2³².
    starts: Indices
    ends: Indices
    data: NDArray[np.uint8]
    postings: NDArray[np.uint64]  # Ascending. Each is a key's checksum and then an id.

    @classmethod
    def of(cls, entries: Iterable[tuple[int, bytes, Iterable[str]]]) -> Self:
        """Take each record's id, its bytes and its keys."""
        ids, records, ends = [], [], [0]
        all_keys: list[str] = []
        for pk, record, keys in entries:
            ids.append(pk)
            records.append(record)
            all_keys += keys
            ends.append(len(all_keys))
        checksums = {key: checksum(key) for key in set(all_keys)}
        hashed = np.fromiter(map(checksums.__getitem__, all_keys), np.uint64) << np.uint64(32)
        postings = np.sort(hashed | np.array(ids, np.uint64).repeat(np.diff(ends)))
        is_repeated = np.zeros(len(postings), bool)
        is_repeated[1:] = postings[1:] == postings[:-1]
        edges, order = np.cumsum([0, *map(len, records)]), np.argsort(ids)
        return cls(
            np.array(ids, np.int64)[order],
            edges[order],
            edges[order + 1],
            np.frombuffer(b"".join(records), np.uint8),
            postings[~is_repeated],
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """No id may be in two parts."""
        offsets = np.cumsum([0, *(len(part.data) for part in parts[:-1])])
        shifts = offsets.repeat([len(part.ids) for part in parts])
        ids = np.concatenate([part.ids for part in parts])
        order = np.argsort(ids, kind="stable")
        return cls(
            ids[order],
            (np.concatenate([part.starts for part in parts]) + shifts)[order],
            (np.concatenate([part.ends for part in parts]) + shifts)[order],
            np.concatenate([part.data for part in parts]),
            np.sort(np.concatenate([part.postings for part in parts]), kind="stable"),
        )

    def without(self, ids: Collection[int]) -> Self:
        """Their bytes stay in `data`, unused, which saves moving all the others."""
        gone = np.fromiter(ids, np.int64)
        kept = ~np.isin(self.ids, gone)
        postings = self.postings[~np.isin(self.postings.view(np.int64) & LOW_HALF, gone)]
        return type(self)(self.ids[kept], self.starts[kept], self.ends[kept], self.data, postings)

    def get(self, pk: int) -> bytes | None:
        ids, starts, ends, data, _ = self._views
        at = bisect_left(ids, pk)
        return bytes(data[starts[at] : ends[at]]) if at < len(ids) and ids[at] == pk else None

    def having(self, *keys: str) -> dict[int, bytes]:
        """Return the records that are filed under all of these keys, by ascending id."""
        return {pk: self.get(pk) or b"" for pk in self.find(*keys)}

    def find(self, *keys: str) -> list[int]:
        postings, runs = self._views[-1], []
        for key in keys:
            start = bisect_left(postings, first := checksum(key) << 32)
            if start == len(postings) or postings[start] > first | LOW_HALF:
                return []
            runs.append(postings[start : bisect_left(postings, first | LOW_HALF, start)])
        rarest, *others = sorted(runs, key=len)
        if not others:
            return [posting & LOW_HALF for posting in rarest]
        ids = np.asarray(rarest) & LOW_HALF
        for run in map(np.asarray, others):
            wanted = ids | (run.item(0) & ~LOW_HALF)
            ids = ids[run.take(run.searchsorted(wanted), mode="clip") == wanted]
            if not ids.size:
                break
        found: list[int] = ids.tolist()
        return found

    @cached_property
    def _views(self) -> list[memoryview]:
        """One number is read from these several times as fast as from an array."""
        return [a.data for a in (self.ids, self.starts, self.ends, self.data, self.postings)]
