"""Everything that search and similarity need to know of the catalogue, as shared arrays.

It has several parts, so that a new title does not rewrite every vector. Each knows its tracks by
their ids, so the parts fit together even while one is older than another.
"""

import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from django.db.models import OuterRef, Subquery
from numpy.typing import NDArray

from apps.catalog.models import Alias, Credit, Musician, Place, PlaceAlias, Sound, Track
from apps.catalog.queries import genres_of
from apps.core.arrays import Arrays, Texts, part, prefixed
from apps.core.names import fold, slug_of
from apps.core.versioned_cache import SharedArrays
from apps.game.categories import Category
from apps.game.models import TrackWord
from apps.game.readings import Glossary
from apps.game.word_match import key
from apps.search.evidence import descriptions, embeddings, read_qualities
from apps.search.models import IndexPart
from apps.search.scoring.audio import AudioIndex
from apps.search.scoring.blend import Evidence, best_rows, totals
from apps.search.scoring.names import NameIndex
from apps.search.scoring.postings import Placement, Postings
from apps.search.scoring.sounds import SoundIndex
from apps.search.scoring.weights import Weights
from apps.search.scoring.words import Term, WordIndex

PHRASE_WORDS = 4  # The longest run of a query's words that is tried as one of the game's.
CATEGORIES = list(Category)


class Names:
    """A row for each track, in the order of their audio hashes, so import order breaks no tie."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self.ids, self.is_music = arrays["ids"], arrays["is_music"]
        self.ids_by_title = arrays["ids_by_title"]
        self.index = NameIndex(part("index", arrays))

    @staticmethod
    def build() -> Arrays:
        tracks = Track.objects.order_by("audio_hash").values_list("pk", "title", "sound")
        row_of: dict[int, int] = {}
        titles, is_music = [], []
        for row, (pk, title, sound) in enumerate(tracks.iterator()):
            row_of[pk] = row
            titles.append(title)
            is_music.append(sound == Sound.MUSIC)
        ids = np.fromiter(row_of, np.int64)

        # A track that was added after the list was read waits for the next index.
        credits = Credit.objects.order_by().values_list("track", "musician__name")
        merged = Alias.objects.order_by()
        former = merged.values_list("musician__credits__track", "name")
        names = chain(credits.iterator(), former.iterator(), genres_of(Track.objects.all()))
        index = NameIndex.pack(titles, ((row_of[pk], name) for pk, name in names if pk in row_of))
        musicians = dict(Musician.objects.values_list("pk", "name"))
        for pk, name in merged.values_list("musician", "name"):
            if pk in musicians:
                musicians[pk] += f" {name}"
        return {
            "ids": ids,
            "sorted_ids": np.sort(ids),
            "rows_by_id": np.append(np.argsort(ids), len(ids)),
            "is_music": np.array(is_music, bool),
            "ids_by_title": np.fromiter(Track.objects.values_list("pk", flat=True), np.int64),
            **prefixed("index", index),
            "musician_ids": np.fromiter(musicians, np.int64),
            **prefixed("musicians", Texts.pack(f"{fold(name)}\n" for name in musicians.values())),
        }

    def place(self, ids: NDArray[np.int64]) -> Placement:
        known, size = self._arrays["sorted_ids"], len(self.ids)
        first, after = known.searchsorted(ids), known.searchsorted(ids, "right")
        return Placement(self._arrays["rows_by_id"][np.where(first < after, first, size)], size)

    def musicians_with(self, words: list[str]) -> list[int]:
        """Return, by name, the ids of the musicians whose names hold every folded word."""
        ids, names = self._arrays["musician_ids"], Texts(part("musicians", self._arrays))
        return ids[np.all([np.ones(len(ids)), *map(names.holding, words)], axis=0)].tolist()


class Words:
    """The game's words, and the spellings that each is found by."""

    def __init__(self, arrays: Arrays) -> None:
        self.index = WordIndex(part("index", arrays), CATEGORIES)
        self._terms = Texts(part("terms", arrays))
        self._spellings = Postings(part("spellings", arrays))

    @staticmethod
    def build() -> Arrays:
        index = WordIndex.pack(descriptions(TrackWord.objects.all()), CATEGORIES)
        rows = list(TrackWord.objects.order_by().values_list("category", "key", "label").distinct())
        spellings = (
            (found_by, number, 1)
            for number, (_, word, label) in enumerate(rows)
            # By its parts too, so that "guitar" finds "electric guitar".
            for found_by in {word, key(label), *map(key, fold(label).split())}
        )
        return {
            **prefixed("index", index),
            **prefixed("terms", Texts.pack(f"{category} {word}" for category, word, _ in rows)),
            **prefixed("spellings", Postings.pack(spellings)),
        }

    def terms_for(self, phrase: str, glossary: Glossary) -> Iterator[Term]:
        if meaning := glossary.read(phrase):
            for spelling in {key(phrase), meaning.key}:
                for number in self._spellings[spelling][0].tolist():
                    category, _, word = self._terms[number].partition(" ")
                    yield category, word


class Slugs:
    """The ids of places, merged ones too, in the order of a checksum of their slug less its id."""

    def __init__(self, arrays: Arrays) -> None:
        self._checksums, self._ids = arrays["checksums"], arrays["ids"]

    @staticmethod
    def build() -> Arrays:
        merged = PlaceAlias.objects.exclude(former_id=None)
        named = [
            *Place.objects.order_by().values_list("pk", "name"),
            *((alias.former_id or 0, str(alias)) for alias in merged.iterator()),
        ]
        bare = (slug_of(name, pk).rpartition("-")[0] for pk, name in named)
        checksums = np.fromiter(map(_checksum, bare), np.int64)
        ids, order = np.array([pk for pk, _ in named], np.int64), checksums.argsort()
        return {"checksums": checksums[order], "ids": ids[order]}

    def ids_for(self, bare_slug: str) -> list[int]:
        checksum = _checksum(bare_slug)
        return self._ids[slice(*self._checksums.searchsorted([checksum, checksum + 1]))].tolist()


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def _build_vectors() -> Arrays:
    track_id = Subquery(Track.objects.filter(audio_hash=OuterRef("audio_hash")).values("pk")[:1])
    rows = embeddings().annotate(track_id=track_id).values_list("track_id", "vector").iterator()
    return AudioIndex.pack((pk, np.frombuffer(data, "<f4")) for pk, data in rows if pk and data)


def _shared(
    of: IndexPart, build: Callable[[], Arrays], load: Callable[[Arrays], Any]
) -> SharedArrays[Any]:
    return SharedArrays(of.value, [of.value], build, load, of.is_large)


names: SharedArrays[Names] = _shared(IndexPart.NAMES, Names.build, Names)
words: SharedArrays[Words] = _shared(IndexPart.WORDS, Words.build, Words)
vectors: SharedArrays[AudioIndex] = _shared(IndexPart.VECTORS, _build_vectors, AudioIndex)
qualities: SharedArrays[SoundIndex] = _shared(IndexPart.QUALITIES, read_qualities, SoundIndex)
slugs: SharedArrays[Slugs] = _shared(IndexPart.SLUGS, Slugs.build, Slugs)
PARTS: dict[str, SharedArrays[Any]] = {
    shared.name: shared for shared in (names, words, vectors, qualities, slugs)
}


def open_index() -> None:
    """Do now what the first request would."""
    tracks = names.get()
    _words_among(tracks, words.get().index)
    _vectors_among(tracks, vectors.get())


def find(query: list[str], glossary: Glossary) -> tuple[list[int], set[Term]]:
    """Return the ids of the tracks that fit every folded word, and the game's words among them.

    Names come before the game's words, which rank by relative frequency. Ties go by title.
    """
    tracks, described = names.get(), words.get()
    fits = np.stack([tracks.index.scores(word) for word in query])
    terms: set[Term] = set()
    for start in range(len(query)):
        for stop in range(start + 1, min(start + PHRASE_WORDS, len(query)) + 1):
            for term in set(described.terms_for(" ".join(query[start:stop]), glossary)):
                rows, frequencies = described.index[term]
                rows = _words_among(tracks, described.index).rows[rows]
                rows, frequencies = rows[rows < fits.shape[1]], frequencies[rows < fits.shape[1]]
                for fit in fits[start:stop]:
                    fit[rows] = np.maximum(fit[rows], frequencies)
                terms.add(term)
    by_title = tracks.index.alphabetical
    rows = by_title[fits.min(axis=0)[by_title] > 0]
    return tracks.ids[rows[np.argsort(-fits.sum(axis=0)[rows], kind="stable")]].tolist(), terms


def nearest(track_id: int, evidence: Evidence, weights: Weights, limit: int) -> list[int]:
    """Return the ids of the other music that is most like a track, best first."""
    tracks, described = names.get(), words.get().index
    heard = None if evidence.vector is None else vectors.get()
    scores = totals(
        evidence,
        (described, _words_among(tracks, described)),
        (heard, _vectors_among(tracks, heard)) if heard else None,
        weights,
    )
    scores *= tracks.is_music & (tracks.ids != track_id)
    return tracks.ids[best_rows(scores, limit)].tolist()


@lru_cache(maxsize=1)
def _words_among(tracks: Names, index: WordIndex) -> Placement:
    return tracks.place(index.ids)


@lru_cache(maxsize=1)
def _vectors_among(tracks: Names, index: AudioIndex) -> Placement:
    return tracks.place(index.ids)
