"""Finding what a reviewer should look at. Each job imports its mathematics when it runs."""

from django.db import transaction
from django.db.models import QuerySet

from apps.catalog.models import Track
from apps.curation.models import Fingerprint
from apps.jobs.kinds import job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress


@job("find_duplicates", "Find duplicate tracks", Queue.ANALYSIS)
def find_duplicates(progress: Progress) -> None:
    from apps.curation.duplicates.groups import fingerprint_new_tracks, flag_duplicates

    fingerprint_new_tracks(progress)
    flag_duplicates(progress)
    if Fingerprint.objects.filter(group__gt=0).exists():
        progress.link("Likely duplicates", "admin:catalog_track_changelist", duplicates="likely")


@transaction.atomic
def dismiss(tracks: QuerySet[Track]) -> int:
    """Unflag these tracks' whole groups, until another track joins one. Count the tracks."""
    groups = Fingerprint.objects.filter(track__in=tracks.values("pk")).values("group")
    members = Fingerprint.objects.filter(group__in=groups)
    return members.update(is_dismissed=True, group=None, likeness="")
