"""Settling which model version is in use."""

from apps.core.transactions import locked
from apps.jobs.progress import Progress
from apps.tagging.autotag import model_files
from apps.tagging.autotag.analyses import Analyses
from apps.tagging.autotag.examples import load_examples
from apps.tagging.autotag.trainer import train
from apps.tagging.models import ModelVersion
from apps.tagging.models.taggers import MODEL_IN_USE
from apps.tagging.taggers.base import Model


def select_model(
    analyses: Analyses, in_use: ModelVersion | None, progress: Progress
) -> tuple[ModelVersion, Model] | None:
    """Train if the labels changed, and put the better of the new model and the last in use.

    Return None if a curator has replaced `in_use` meanwhile, as their choice has its own job.
    """
    examples = load_examples(analyses.music())
    last = ModelVersion.objects.filter(tagger=analyses.name).last_used_first().first()
    content = model_files.read(last, analyses.tagger) if last else None
    previous = (last, content) if last and content else None
    if last and not content:
        progress.note(f"{last} is lost, or was made by other software, so a new one is trained.")

    if last and content and last.chosen_for == examples.digest:
        version, model = last, content.model
        if version == in_use:
            return version, model
    else:
        candidate = train(analyses, examples, previous, progress)
        candidate.version.save()
        progress.count("model trained")
        version, model = candidate.version, candidate.model
        if last and content and candidate.is_worse:
            progress.note(
                f"{version} scores worse than version {last.pk}, which stays in use. "
                "Check the latest labels, or promote it under Model versions in the admin."
            )
            version, model = last, content.model

    with locked(MODEL_IN_USE):
        if ModelVersion.objects.in_use() != in_use:
            return None
        if version == in_use:
            version.chosen_for = examples.digest
            version.save(update_fields=["chosen_for"])
        else:
            version.promote(chosen_for=examples.digest)
    model_files.prune(analyses.name, analyses.tagger.extractor)
    return version, model
