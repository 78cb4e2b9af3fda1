"""Scoring the paper's tagger on the labels and folds of another tagger's model."""

import numpy as np

from apps.catalog.models import Track
from apps.core.exceptions import ExpectedError
from apps.jobs.progress import Progress
from apps.tagging.autotag import model_files
from apps.tagging.autotag.analyses import Analyses
from apps.tagging.autotag.taggers import open_tagger
from apps.tagging.autotag.trainer import scores_as_json
from apps.tagging.models import ModelVersion, TaggerName
from apps.tagging.taggers.cross_validation import predict_held_out


def score_paper_tagger(version: ModelVersion, progress: Progress) -> None:
    content = model_files.read(version, open_tagger(version.tagger, progress))
    if content is None:
        raise ExpectedError(f"{version}'s file is no longer kept. Compare a later version.")
    analyses = Analyses(TaggerName.PAPER, open_tagger(TaggerName.PAPER, progress))
    audio_hashes = content.sample.audio_hashes
    if not analyses.complete(Track.objects.filter(audio_hash__in=audio_hashes), progress):
        raise ExpectedError("The paper's tagger could analyse none of the new tracks.")

    sample = content.sample.laid_out(analyses.among(audio_hashes), like=content.sample)
    folds = content.folds[np.isin(audio_hashes, sample.audio_hashes)]
    probabilities = predict_held_out(
        analyses.tagger, analyses.vectors(sample.audio_hashes), sample.labels, folds, progress
    )
    version.paper_scores = scores_as_json(probabilities, sample.labels)
    version.save(update_fields=["paper_scores"])
    progress.count("tags scored", len(version.paper_scores))
