from typing import Any

from django.db import connection, transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from apps.game import jobs
from apps.game.models import Clip, Recount, TrackWord
from apps.game.signals import round_recorded
from apps.jobs.models import Job
from apps.tagging.models import Tag


@receiver(post_delete, sender=Clip)
def delete_clip_file(instance: Clip, **details: Any) -> None:
    transaction.on_commit(lambda: instance.file.delete(save=False))


@receiver(post_save, sender=Tag)
def recount_votes(raw: bool, **details: Any) -> None:
    """A new or renamed tag may be a word that players have already agreed on."""
    if not raw:
        jobs.request_recount(TrackWord.objects.values_list("track", flat=True).distinct())


@receiver(round_recorded)
def recount_round(track_id: int, **details: Any) -> None:
    jobs.request_recount([track_id])


def after_migrations(**details: Any) -> None:
    """A migration may have asked for recounts, but cannot ask for their job."""
    tables = {model._meta.db_table for model in (Job, Recount)}
    if tables <= set(connection.introspection.table_names()) and Recount.objects.exists():
        jobs.count_words.enqueue(delay_s=jobs.COUNT_DELAY_S)
