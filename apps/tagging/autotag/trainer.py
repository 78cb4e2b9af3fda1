"""Training a model version, and scoring it beside the one before."""

from dataclasses import asdict, dataclass
from typing import Any

from apps.jobs.progress import Progress
from apps.tagging.autotag import model_files
from apps.tagging.autotag.analyses import Analyses
from apps.tagging.autotag.comparison import compare
from apps.tagging.autotag.examples import Examples, artists_of
from apps.tagging.autotag.model_files import ModelFile
from apps.tagging.models import ModelVersion
from apps.tagging.taggers.base import Floats, Labels, Model
from apps.tagging.taggers.cross_validation import predict_held_out, score, split

MAX_TRAINING_BYTES = 200 * 2**20  # Of vectors. A learner may hold a copy or two.
MAX_VALIDATED_TRACKS = 1500


@dataclass(frozen=True)
class Candidate:
    version: ModelVersion
    model: Model
    is_worse: bool


def train(
    analyses: Analyses,
    examples: Examples,
    previous: tuple[ModelVersion, ModelFile] | None,
    progress: Progress,
) -> Candidate:
    """Return a model, with its file written and its version not yet saved."""
    tagger = analyses.tagger
    progress.begin("Training")
    taught = examples.at_most(MAX_TRAINING_BYTES // analyses.vector_bytes())
    if len(taught) < len(examples):
        progress.note(f"To bound memory, it learns from the {len(taught):,} best-labelled tracks.")
    model = tagger.fit(analyses.vectors(taught.audio_hashes), taught.labels)
    version = ModelVersion(
        tagger=analyses.name,
        extractor=tagger.extractor,
        tag_ids=dict(zip(examples.labels.words, examples.tag_ids, strict=True)),
        labelled_tracks=len(taught),
        threshold=model.threshold,
        chosen_for=examples.digest,
    )

    # The previous model has heard the held-out tracks, so it is trained again too, fold by fold,
    # on the labels that it had.
    sample = examples.at_most(MAX_VALIDATED_TRACKS)
    earlier = analyses.among(previous[1].sample.labelled_hashes) if previous else []
    audio_hashes = sorted({*sample.audio_hashes, *earlier})
    sample = sample.laid_out(audio_hashes, like=sample)
    folds = split(artists_of(audio_hashes))
    vectors = analyses.vectors(audio_hashes)
    new = predict_held_out(tagger, vectors, sample.labels, folds.numbers, progress)
    version.scores, version.validation = scores_as_json(new, sample.labels), folds.method
    comparison = None
    if previous and version.scores:
        old_labels = previous[1].sample.laid_out(audio_hashes, like=sample).labels
        old = predict_held_out(
            tagger, vectors, old_labels, folds.numbers, progress, "Comparing with the model in use"
        )
        comparison = compare(new, sample.labels, old, old_labels)
        version.previous, version.previous_scores = previous[0], scores_as_json(old, sample.labels)
        version.gain = comparison.gain if comparison else None

    version.file = model_files.write(ModelFile(model, sample, folds.numbers))
    return Candidate(version, model, is_worse=comparison is not None and comparison.is_worse)


def scores_as_json(probabilities: Floats, labels: Labels) -> dict[str, dict[str, Any]]:
    return {word: asdict(result) for word, result in score(probabilities, labels).items()}
