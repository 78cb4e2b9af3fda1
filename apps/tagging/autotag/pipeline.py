"""One run of the auto-tagger: analyse what is new, train if the labels changed, predict."""

from apps.catalog.models import Track
from apps.core.changes import written_by
from apps.core.exceptions import ExpectedError
from apps.jobs.progress import Progress
from apps.tagging.autotag import predictions
from apps.tagging.autotag.analyses import Analyses
from apps.tagging.autotag.examples import labelled
from apps.tagging.autotag.findings import record_findings
from apps.tagging.autotag.selection import select_model
from apps.tagging.autotag.taggers import open_tagger
from apps.tagging.models import ModelVersion, TaggerName
from apps.tagging.taggers.base import PAPER_NEEDS_LABELS


def tag_tracks(progress: Progress, name: str | None, profile_size: float | None) -> None:
    """Run the named tagger and make it the site's. With no name, go on as the last run did."""
    in_use = ModelVersion.objects.in_use()
    if name is None:
        name = in_use.tagger if in_use else TaggerName.DEFAULT
        profile_size = in_use.profile_size if in_use else None
    if name == TaggerName.PAPER and not labelled(Track.objects.music()).exists():
        raise ExpectedError(PAPER_NEEDS_LABELS)
    if not Track.objects.exists():
        return

    analyses = Analyses(name, open_tagger(name, progress))
    succeeded = analyses.complete(Track.objects.all(), progress)
    with written_by("analysis"):
        record_findings()
    predictions.forget_non_music()
    if analyses.music().exists() and (selected := select_model(analyses, in_use, progress)):
        version, model = selected
        if version.profile_size != profile_size:
            version.profile_size, version.is_applied = profile_size, False
            version.save(update_fields=["profile_size", "is_applied"])
        predictions.apply(version, model, analyses, progress)
    if not succeeded:
        raise ExpectedError(
            f"No new track could be analysed ({progress.counts['unreadable']:,} unreadable)."
        )
