"""Fingerprinting new tracks, and flagging the groups that are likely duplicates."""

from collections import defaultdict

import numpy as np
from django.db import transaction

from apps.catalog.audio.decoder import UnreadableAudioError
from apps.catalog.audio.samples import read_excerpt
from apps.catalog.models import Credit, Track
from apps.core.batches import batches
from apps.core.names import fold
from apps.core.storage import media
from apps.core.transactions import lock_rows
from apps.curation.duplicates import fingerprints
from apps.curation.models import Fingerprint
from apps.jobs.progress import Progress

SAVED_AT_ONCE = 200
UNFLAGGED = (None, "")


def fingerprint_new_tracks(progress: Progress) -> None:
    waiting = list(Track.objects.filter(fingerprint=None).values_list("pk", "audio"))
    progress.begin("Listening for duplicates", len(waiting))
    for part in batches(waiting, SAVED_AT_ONCE):
        bits = {}
        for pk, audio in part:
            bits[pk] = _listen(audio)
            progress.advance()
        with transaction.atomic():
            remaining = lock_rows(Track.objects.filter(pk__in=bits))
            Fingerprint.objects.bulk_create(
                Fingerprint(track_id=pk, bits=bits[pk]) for pk in remaining
            )


def flag_duplicates(progress: Progress) -> None:
    progress.begin("Comparing tracks")
    wanted = _flags()
    flagged = Fingerprint.objects.exclude(group=None).values_list("pk", "group", "likeness")
    stored = {pk: (group, likeness) for pk, group, likeness in flagged}
    changed = [pk for pk in stored.keys() | wanted.keys() if stored.get(pk) != wanted.get(pk)]
    for part in batches(changed, SAVED_AT_ONCE):
        with transaction.atomic():
            for pk in part:
                group, likeness = wanted.get(pk, UNFLAGGED)
                Fingerprint.objects.filter(pk=pk).update(group=group, likeness=likeness)
    progress.count("likely duplicates", len(wanted))


def _listen(audio: str) -> bytes:
    try:
        with media.local_path(audio) as path:
            excerpt = read_excerpt(path)
    except UnreadableAudioError:
        return b""  # The auto-tagger reports it.
    return b"" if excerpt.flaw else fingerprints.fingerprint(excerpt.at(fingerprints.RATE_HZ))


def _flags() -> dict[int, tuple[int, str]]:
    """Return the group and likeness of each track to flag."""
    rows = Fingerprint.objects.order_by("pk").values_list(
        "pk", "bits", "is_dismissed", "track__title", "track__duration_s"
    )
    if not rows:
        return {}
    track_ids, bits, is_dismissed, titles, lengths = zip(*rows, strict=True)
    durations_s = np.array(lengths)

    heard = np.flatnonzero([len(one) for one in bits])
    prints = np.frombuffer(b"".join(bits), np.uint8).reshape(-1, fingerprints.BYTES)
    by_sound = heard[fingerprints.same_sound(prints, durations_s[heard])]

    musicians = defaultdict(set)
    for track_id, musician_id in Credit.objects.order_by().values_list("track", "musician"):
        musicians[track_id].add(musician_id)
    numbers: dict[object, int] = {}
    # With no musician, a title such as "Track 1" says too little.
    keys = [
        numbers.setdefault((fold(title), *sorted(musicians[pk])) if pk in musicians else pk, row)
        for row, (pk, title) in enumerate(zip(track_ids, titles, strict=True))
    ]
    by_details = fingerprints.same_key(np.array(keys), durations_s)

    sound_alike = set(by_sound.ravel().tolist())
    return {
        track_ids[row]: (
            track_ids[group[0]],
            Fingerprint.Likeness.SOUND if row in sound_alike else Fingerprint.Likeness.DETAILS,
        )
        for group in fingerprints.groups(len(track_ids), np.hstack([by_sound, by_details]))
        if not all(is_dismissed[row] for row in group)
        for row in group
    }
