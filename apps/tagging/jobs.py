"""The taggers' jobs. The web process imports this, so each imports its work when it runs."""

from apps.core.transactions import locked
from apps.jobs.kinds import Stores, job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress
from apps.tagging.models import ModelVersion
from apps.tagging.models.taggers import MODEL_IN_USE

# The comparison is slow, so it repeats by itself only when the labelled tracks have grown so much.
GROWTH_BETWEEN_COMPARISONS = 1.5


@job("autotag", "Tag tracks", Queue.ANALYSIS, stores=Stores.FILES)
def autotag(
    progress: Progress, tagger: str | None = None, profile_size: float | None = None
) -> None:
    from apps.tagging.autotag.pipeline import tag_tracks

    before = ModelVersion.objects.first()
    tag_tracks(progress, tagger, profile_size)
    latest = ModelVersion.objects.first()
    if latest and latest != before:
        progress.link("See the new model", "admin:tagging_modelversion_change", latest.pk)
        if _is_due_for_comparison(latest):
            compare_with_paper.enqueue(version_id=latest.pk)


@job("compare_with_paper", "Compare with the paper’s tagger", Queue.ANALYSIS)
def compare_with_paper(progress: Progress, version_id: int) -> None:
    from apps.tagging.autotag.paper_scores import score_paper_tagger

    score_paper_tagger(ModelVersion.objects.get(pk=version_id), progress)
    progress.link("See the comparison", "admin:tagging_modelversion_change", version_id)


@locked(MODEL_IN_USE)
def put_in_use(version: ModelVersion) -> None:
    """Follow a curator's choice of model, until the labels next change."""
    in_use = ModelVersion.objects.in_use()
    version.promote(chosen_for=(in_use or version).chosen_for)
    autotag.enqueue()


def _is_due_for_comparison(version: ModelVersion) -> bool:
    recent = ModelVersion.objects.filter(
        paper_scores__isnull=False,
        labelled_tracks__gt=version.labelled_tracks / GROWTH_BETWEEN_COMPARISONS,
    )
    return version.can_be_compared_with_paper and not recent.exists()


@job("suggest_place_tags", "Suggest tags for places", Queue.ANALYSIS)
def suggest_place_tags(progress: Progress) -> None:
    # Every process imports this module, and only the one that runs the job needs the mathematics.
    from apps.tagging.places.predictions import refresh_predictions

    refresh_predictions(progress)
