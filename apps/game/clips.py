"""The stock of clips. It is cut ahead of play, from the tracks with the least data."""

import gc
import uuid
from contextlib import suppress
from datetime import timedelta
from random import Random
from typing import Any

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import IntegrityError
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.utils import timezone

from apps.catalog.models import Sound, Track, TrackQuerySet
from apps.core.storage import media
from apps.game.models import Clip, Round, TrackWord
from apps.jobs.progress import Progress

STOCK = 40
ROUNDS_PER_CLIP = 6  # Enough for replays and second opinions. Then the track gets a new offset.
KEEP_UNUSED = timedelta(days=30)
KEEP_FAILED = timedelta(days=1)
KEEP_RETIRED = timedelta(minutes=10)  # Outlasts any round that the clip was dealt to.
SHORTEST_TRACK_S = 3


def playable_tracks() -> TrackQuerySet:
    return Track.objects.cleared().music().filter(duration_s__gte=SHORTEST_TRACK_S)


def playable_clip(clip_id: int) -> Clip | None:
    """Return the clip if it may be played at this moment. One whose file is lost is deleted."""
    clip = Clip.objects.select_related("track").filter(pk=clip_id).first()
    if clip is None or not clip.track.is_cleared or clip.track.sound != Sound.MUSIC:
        return None
    if not clip.file.storage.exists(str(clip.file)):
        clip.delete()
        return None
    return clip


def in_stock() -> QuerySet[Clip]:
    is_playable = Exists(playable_tracks().filter(pk=OuterRef("track")))
    return Clip.objects.filter(is_playable, retired_at=None).exclude(file="")


def data_held(track: str) -> Coalesce:
    """The number of words counted for the track in this field."""
    return _per_track(TrackWord.objects.all(), track, Sum("count"))


def neediest_tracks() -> TrackQuerySet:
    """Least data first. Among equals, the least played, so that every track gets its turn."""
    failed = Clip.objects.filter(file="").values("track")
    played = _per_track(Round.objects.all(), "pk", Count("pk"))
    return playable_tracks().exclude(pk__in=failed).order_by(data_held("pk"), played, "?")


def cut_clip(track: Track, random: Random) -> Clip:
    """Add a clip to the stock. One without a file records that the track gave none."""
    from apps.catalog.audio.decoder import UnreadableAudioError
    from apps.game.clip_audio import cut

    clip = Clip(track=track)
    with suppress(UnreadableAudioError), media.local_path(str(track.audio)) as path:
        clip.offset_s, mp3 = cut(path, track.duration_s, settings.GAME_ROUND_S, random)
        clip.file.save(f"clips/{uuid.uuid4().hex}.mp3", ContentFile(mp3), save=False)
    gc.collect(1)  # PyAV's resamplers are cycles, which hold some 10 MB until they are collected.
    try:
        clip.save()
    except IntegrityError:  # The track was deleted meanwhile.
        clip.file.delete(save=False)
    return clip


def restock(progress: Progress, random: Random) -> None:
    """Retire worn clips and those of tracks that others now outrank, and cut what is missing."""
    stocked = dict(in_stock().annotate(played=Count("rounds")).values_list("pk", "played"))
    held = {clip.track_id: clip for clip in in_stock().annotate(data=data_held("track"))}
    neediest: list[Any] = list(neediest_tracks().annotate(data=data_held("pk"))[:STOCK])
    most_data = max((track.data for track in neediest), default=0)
    kept = [
        clip
        for clip in sorted(held.values(), key=lambda clip: clip.data)
        if stocked.get(clip.pk, 0) < ROUNDS_PER_CLIP and clip.data <= most_data
    ][:STOCK]

    kept_track_ids = {clip.track_id for clip in kept}
    missing = [track for track in neediest if track.pk not in kept_track_ids]
    # A track with less data than the rest of the stock is cut even when the stock is full.
    wanted = max(STOCK - len(kept), sum(track.data < most_data for track in missing))
    for track in progress.over("Cutting clips", missing[:wanted]):
        if cut_clip(track, random).file:
            progress.count("clips cut")
        else:
            progress.error(f"“{track}” is left out of the game: no clip could be cut from it.")

    # Only now, so that games always have something to be dealt.
    replaced = stocked.keys() - {clip.pk for clip in kept}
    Clip.objects.filter(pk__in=replaced).update(retired_at=timezone.now())


def prune() -> int:
    """Delete the clips that nothing needs, with their files, and return how many."""
    now = timezone.now()
    outlived = Clip.objects.filter(
        Q(retired_at__lt=now - KEEP_RETIRED)
        | Q(file="", created_at__lt=now - KEEP_FAILED)
        | ~Q(track__in=playable_tracks())
    )
    Clip.objects.filter(created_at__lt=now - KEEP_UNUSED, retired_at=None).update(retired_at=now)
    return outlived.delete()[1].get(Clip._meta.label, 0)


def _per_track(rows: QuerySet[Any], track: str, total: Count | Sum) -> Coalesce:
    totals = rows.filter(track=OuterRef(track)).values("track").annotate(total=total)
    return Coalesce(Subquery(totals.values("total")), 0)
