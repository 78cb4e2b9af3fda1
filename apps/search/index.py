"""Everything that search and similarity need to know of the catalogue, in memory."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from django.db.models import QuerySet

from apps.catalog.models import Credit, Sound, Track
from apps.core.names import fold
from apps.game.categories import Category
from apps.game.models import TrackWord
from apps.game.word_match import Glossary, key
from apps.search.evidence import descriptions, embeddings, vectors
from apps.search.models import IndexRevision, WordChange
from apps.search.scoring.audio import AudioIndex
from apps.search.scoring.blend import Evidence, best_rows, totals
from apps.search.scoring.names import NameIndex
from apps.search.scoring.postings import Term
from apps.search.scoring.weights import Weights
from apps.search.scoring.words import Description, WordIndex

PHRASE_WORDS = 4  # The longest run of a query's words that is tried as one of the game's.


class Index:
    """A row for each track, in the order of their audio hashes, so import order breaks no tie."""

    def __init__(self, revision: IndexRevision) -> None:
        self.token, self._word_changes = revision.token, revision.word_changes
        tracks = list(
            Track.objects.order_by("audio_hash").values_list("pk", "audio_hash", "title", "sound")
        )
        self._ids = np.array([pk for pk, *_ in tracks], np.int64)
        self._row_of = {pk: row for row, pk in enumerate(self._ids.tolist())}
        self._is_music = np.array([sound == Sound.MUSIC for *_, sound in tracks], bool)

        # Here and below, a track that was added after the list was read waits for the next index.
        credits = Credit.objects.order_by().values_list("track", "musician__name")
        genres = Track.objects.exclude(genre=None).order_by().values_list("pk", "genre__name")
        self._names = NameIndex(
            [title for _, _, title, _ in tracks],
            ((self._row_of[pk], name) for pk, name in [*credits, *genres] if pk in self._row_of),
        )

        row_of_hash = {audio_hash: row for row, (_, audio_hash, *_) in enumerate(tracks)}
        heard = vectors(embeddings())
        self._audio = AudioIndex(
            len(tracks), {row_of_hash[h]: vector for h, vector in heard if h in row_of_hash}
        )

        self._words = WordIndex(len(tracks), list(Category))
        self._terms_by_key: dict[str, set[Term]] = defaultdict(set)
        self._describe(descriptions(TrackWord.objects.all()))
        self._learn_spellings(TrackWord.objects.all())

    def catch_up(self, revision: IndexRevision) -> None:
        """Read again the words of the tracks that games have described since the last time."""
        if revision.word_changes > self._word_changes:
            changed = WordChange.objects.filter(number__gt=self._word_changes)
            track_ids = changed.values_list("track_id", flat=True)
            words = TrackWord.objects.filter(track__in=track_ids)
            # A track that lost its last word has no row to read, and must be emptied.
            nothing: dict[int, Description] = {pk: {} for pk in track_ids}
            self._describe((nothing | dict(descriptions(words))).items())
            self._learn_spellings(words)
            self._word_changes = revision.word_changes

    def nearest(self, track_id: int, evidence: Evidence, weights: Weights, limit: int) -> list[int]:
        """Return the ids of the other music that is most like a track, best first."""
        scores = totals(evidence, self._words, self._audio, weights) * self._is_music
        if track_id in self._row_of:
            scores[self._row_of[track_id]] = 0
        return self._ids[best_rows(scores, limit)].tolist()

    def find(self, words: list[str], glossary: Glossary) -> tuple[list[int], set[Term]]:
        """Return the ids of the tracks that fit every folded word, and the game's words among them.

        Names come before the game's words, which rank by relative frequency. Ties go by title.
        """
        fits = np.stack([self._names.scores(word) for word in words])
        terms: set[Term] = set()
        for start in range(len(words)):
            for stop in range(start + 1, min(start + PHRASE_WORDS, len(words)) + 1):
                for term in self._terms_for(" ".join(words[start:stop]), glossary):
                    rows, frequencies = self._words[term]
                    for fit in fits[start:stop]:
                        fit[rows] = np.maximum(fit[rows], frequencies)
                    terms.add(term)
        by_title = self._names.alphabetical
        rows = by_title[fits.min(axis=0)[by_title] > 0]
        return self._ids[rows[np.argsort(-fits.sum(axis=0)[rows], kind="stable")]].tolist(), terms

    def _terms_for(self, phrase: str, glossary: Glossary) -> set[Term]:
        if (meaning := glossary.read(phrase)) is None:
            return set()
        return set().union(*(self._terms_by_key.get(k, ()) for k in (key(phrase), meaning.key)))

    def _describe(self, tracks: Iterable[tuple[int, Description]]) -> None:
        self._words.describe((self._row_of[pk], d) for pk, d in tracks if pk in self._row_of)

    def _learn_spellings(self, words: QuerySet[TrackWord]) -> None:
        spellings = words.order_by().values_list("category", "key", "label").distinct()
        for category, word, label in spellings:
            # By its parts too, so that "guitar" finds "electric guitar".
            for found_by in {word, key(label), *map(key, fold(label).split())}:
                self._terms_by_key[found_by].add((category, word))
