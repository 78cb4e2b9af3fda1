"""What a browser needs to know to save a walk. The rules of rights and expiry are the bundles'.

The browser asks again whenever it is online, and keeps only the audio that is still listed.
"""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from typing import Any

from django.urls import reverse

from apps.catalog.models import Track
from apps.core.lookups import Among
from apps.core.storage import media
from apps.guides.bundles.contents import last_day_of
from apps.guides.models import Introduction, Walk
from apps.guides.models.bundles import end_of
from apps.guides.playlists import Playlist

SIZES_KEPT = 10_000


def edition_of(playlist: Playlist, introductions: Collection[Introduction]) -> str:
    """It changes with what is heard where, so that a page left open can tell it is out of date."""
    stops = [(stop.place.pk, bool(stop.hold), stop.bars_onward) for stop in playlist.stops]
    music = [(part.hush_s, [cue.track.pk for cue in part.tracks]) for part in playlist.parts]
    return _digest([stops, music, sorted(one.audio_path for one in introductions)])


def record_of(
    walk: Walk, playlist: Playlist, introductions: Collection[Introduction]
) -> dict[str, Any]:
    tracks = {cue.track.pk: cue.track for cue in playlist.tracks}
    stored = dict(Track.objects.filter(Among("pk", tracks)).values_list("pk", "playable_audio"))
    names = {one.audio_path: str(one.audio) for one in introductions}
    names |= {track.audio_path: stored.get(pk, "") for pk, track in tracks.items()}
    files = []
    for url, name in names.items():
        with suppress(FileNotFoundError):  # The player skips it, as it does online.
            files.append({"url": url, "version": _digest(name), "sizeBytes": _size_of(name)})
    last_day = last_day_of(tracks.values())
    return {
        "id": walk.pk,
        "name": walk.local_name,
        "url": walk.get_absolute_url(),
        "source": reverse("walk-copy", args=[walk.pk]),
        "worker": reverse("service-worker"),
        "placeIds": [stop.place.pk for stop in playlist.stops],
        "edition": edition_of(playlist, introductions),
        "lastDay": last_day,
        "expiresAt": end_of(last_day),
        "files": files,
    }


@lru_cache(maxsize=SIZES_KEPT)
def _size_of(name: str) -> int:
    """A stored file is named by its content, and a bucket would be asked for each size."""
    if not name:
        raise FileNotFoundError
    return media.size(name)


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
