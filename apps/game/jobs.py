"""The game's jobs. Every process imports this, so each imports its work when it runs."""

import time
from collections.abc import Iterable
from random import Random

from apps.game import clips
from apps.game.models import Clip, Game, Recount
from apps.jobs.kinds import Stores, job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress

COUNT_DELAY_S = 5  # Rounds that end meanwhile share the run.
RESTOCK_DELAY_S = 20
TIDY_DELAY_S = 120


@job("count_words", "Count the game’s words", Queue.RANKING)
def count_words(progress: Progress) -> None:
    from apps.game import word_counts

    progress.begin("Counting words")
    counted = word_counts.TRACKS_AT_ONCE
    while counted == word_counts.TRACKS_AT_ONCE:
        counted = word_counts.recount_some()
        progress.count("tracks counted", counted)
    restock_clips.enqueue(delay_s=RESTOCK_DELAY_S)


def request_recount(track_ids: Iterable[int]) -> None:
    if Recount.objects.bulk_create(Recount(track_id=track_id) for track_id in set(track_ids)):
        count_words.enqueue(delay_s=COUNT_DELAY_S)


@job("restock_clips", "Cut the game’s clips", Queue.ANALYSIS, stores=Stores.FILES)
def restock_clips(progress: Progress) -> None:
    clips.restock(progress, Random())
    tidy_up.enqueue(delay_s=TIDY_DELAY_S)


@job("tidy_up_games", "Tidy up after games", Queue.RANKING)
def tidy_up(progress: Progress) -> None:
    from apps.game import store

    progress.count("abandoned games ended", store.end_abandoned(time.time()))
    progress.count("clips deleted", clips.prune())
    has_open_games = Game.objects.exclude(status=Game.Status.OVER).exists()
    if has_open_games or Clip.objects.exclude(retired_at=None).exists():
        tidy_up.enqueue(delay_s=TIDY_DELAY_S)
