"""Cross-validating a tagger on a labelled folder, with no database."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from apps.core.exceptions import ExpectedError
from apps.jobs.progress import Progress
from apps.tagging.autotag.labelled_folder import LabelledFile, labels_of
from apps.tagging.autotag.parallel import analyse_files
from apps.tagging.taggers.base import Analysis, Tagger
from apps.tagging.taggers.cross_validation import (
    Folds,
    Score,
    macro_roc_auc,
    predict_held_out,
    score,
    split,
)


@dataclass(frozen=True)
class Evaluation:
    tracks: int
    method: str
    macro_roc_auc: float
    macro_average_precision: float
    tags: dict[str, Score]


def evaluate(tagger: Tagger, files: Sequence[LabelledFile], progress: Progress) -> Evaluation:
    progress.begin("Analysing tracks", len(files))
    music, vectors = [], []
    results = analyse_files(tagger, [nullcontext(file.path) for file in files])
    for file, result in zip(files, results, strict=True):
        if not isinstance(result, Analysis):
            progress.error(f"{file.path.name}: {result}.")
        elif result.vector is None:
            progress.note(f"{file.path.name}: left out, as it is not music ({result.sound}).")
        else:
            music.append(file)
            vectors.append(result.vector)
        progress.advance()
    if not music:
        raise ExpectedError("None of the files holds music that can be analysed.")

    labels, folds = labels_of(music), _folds(music)
    held_out = predict_held_out(tagger, np.stack(vectors), labels, folds.numbers, progress)
    scores = score(held_out, labels)
    if not scores:
        raise ExpectedError(
            "No word can be scored. Each needs tracks with it and without it, in several folds."
        )
    if unscored := [word for word in labels.words if word not in scores]:
        progress.note(f"Too few tracks with or without these words: {', '.join(unscored)}.")
    return Evaluation(
        tracks=len(music),
        method=folds.method,
        macro_roc_auc=macro_roc_auc(scores),
        macro_average_precision=fmean(result.average_precision for result in scores.values()),
        tags=scores,
    )


def _folds(files: Sequence[LabelledFile]) -> Folds:
    names, numbers = np.unique([file.fold for file in files], return_inverse=True)
    if len(names) > 1:
        return Folds(numbers, f"the sheet's {len(names)} folds")
    return split([file.artist for file in files])
