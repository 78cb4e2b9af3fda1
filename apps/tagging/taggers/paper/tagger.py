import hashlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from apps.catalog.audio.samples import read_excerpt
from apps.core.exceptions import ExpectedError
from apps.tagging.agreement import MIN_PERCENT
from apps.tagging.taggers.base import PAPER_NEEDS_LABELS, Analysis, Floats, Labels
from apps.tagging.taggers.paper.features import extract
from apps.tagging.taggers.paper.forests import Forests, grow
from apps.tagging.taggers.paper.spectra import RATE_HZ

MIN_TRACKS_FOR_THREADS = 100  # Smaller trees spend their time in Python, where threads only queue.


class PaperTagger:
    extractor = "block-level-1"

    def analyse(self, path: Path) -> Analysis:
        excerpt = read_excerpt(path)
        if flaw := excerpt.flaw:
            return Analysis(flaw)
        return Analysis("music", extract(excerpt.at(RATE_HZ)).vector())

    def fit(self, vectors: Floats, labels: Labels) -> Forests:
        # Sampling goes by row number, so rows are put in an order that their content decides.
        rows = zip(vectors, labels.shares, labels.weights, strict=True)
        order = np.argsort([hashlib.sha256(np.concatenate(row).data).digest() for row in rows])
        ordered = np.empty(vectors.shape, np.float32, order="F")  # Trees read a feature at a time.
        ordered[np.argsort(order)] = vectors
        # A share at the level of agreement is an even chance. Unlike a yes or no, this keeps the
        # difference between a narrow vote and a clear one.
        targets = np.minimum(labels.shares[order] * 50 / MIN_PERCENT, 1)
        # Each further tagger adds less.
        weights = np.sqrt(labels.weights[order])

        # A word that every labelled track has would be given to all music.
        columns = np.flatnonzero(((targets < 1) & (weights > 0)).any(axis=0)).tolist()
        if not columns:
            raise ExpectedError(PAPER_NEEDS_LABELS)
        threads = -1 if len(vectors) >= MIN_TRACKS_FOR_THREADS else 1
        forests = Parallel(threads, backend="threading")(
            delayed(grow)(ordered, targets[:, column], weights[:, column]) for column in columns
        )
        words = [labels.words[column] for column in columns]
        return Forests(words, forests)

    def load(self, arrays: Mapping[str, np.ndarray]) -> Forests:
        return Forests.from_arrays(arrays)
