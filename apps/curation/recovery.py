"""Announcing again what an interrupted job may have changed.

Changes are announced after their commit. A job that is killed in between finds nothing to change
when it runs again, so nothing else would bring tags and rankings up to date.
"""

from typing import Any

from django.dispatch import receiver

from apps.catalog.signals import announce, announce_places, tracks_changed
from apps.game.signals import words_changed
from apps.jobs.models import Job
from apps.jobs.signals import job_interrupted
from apps.knowledge.signals import graph_changed
from apps.recommendations.signals import lists_changed
from apps.tagging.signals import announce_all_labels, predictions_changed

# No job may announce what asks for itself, or one that kills its worker would run for ever.
CURATING = (
    "apps.curation.demo.",
    "apps.curation.history.",
    "apps.curation.live.",
    "apps.curation.sheets.jobs.import_",
    "apps.knowledge.",
)


@receiver(job_interrupted)
def announce_again(job: Job, **details: Any) -> None:
    if job.kind.startswith(CURATING):
        announce_places()
        announce(tracks_changed)
        announce(graph_changed)
        announce_all_labels()
    elif job.kind == "apps.game.jobs.count_words":
        announce(words_changed, track_ids=None)
        announce_all_labels(places=False)
    elif job.kind.startswith("apps.tagging."):
        announce(predictions_changed, place_ids=None, tracks=True)
    elif job.kind == "apps.recommendations.refreshing.rank":
        announce(lists_changed, place_ids=None)
