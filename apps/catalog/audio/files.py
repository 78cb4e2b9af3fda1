"""Keeping audio, named by its hash, beside a copy that browsers can play."""

from copy import copy
from functools import partial
from pathlib import Path, PurePosixPath
from uuid import uuid4

from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import QuerySet

from apps.catalog.audio.decoder import UnreadableAudioError
from apps.catalog.audio.encoder import playable_copy
from apps.catalog.audio.metadata import AudioFile, content_hash
from apps.catalog.audio.packets import Signal
from apps.catalog.audio.tags import read_cover
from apps.catalog.models import Sound, Track
from apps.catalog.signals import audio_completed
from apps.core.storage import media
from apps.core.storage.base import StorageError
from apps.core.storage.integrity import checksum_in, is_altered, with_checksum
from apps.core.storage.scratch import scratch_folder

SOUND_FIELDS = ["sound_hash", "opening_hash", "duration_s", "sound"]


def new_track(file: AudioFile, *, store: bool = True) -> Track:
    """Store the audio, unless this is a dry run, and return an unsaved track for it."""
    original, tags = f"audio/{file.hash[:2]}/{file.hash}{file.suffix}", file.tags
    track = Track(
        title=tags.title,
        album=tags.album,
        year=tags.year,
        isrc=tags.isrc,
        musicbrainz_id=tags.musicbrainz_id,
        claimed_licence=tags.licence,
        audio=original,
        playable_audio=original,
        audio_hash=file.hash,
        file_name=file.name,
    )
    if store:
        stored = []
        try:
            if not file.plays_in_browsers:
                stored.append(_store_playable_copy(file.path, original))
                track.playable_audio = stored[-1]
            if tags.has_cover and (cover := read_cover(file.path)):
                stored.append(media.save(f"pictures/covers/{uuid4().hex}.jpg", ContentFile(cover)))
                track.cover = stored[-1]
            with file.path.open("rb") as content:
                media.put(original, content)
        except StorageError:
            for name in stored:
                media.delete(name)
            raise
    describe_sound(track, file.signal)
    return track


def describe_sound(track: Track, signal: Signal) -> None:
    """Set `SOUND_FIELDS`. A curator who has said what the track is outranks its header."""
    track.sound_hash, track.opening_hash = signal.hash, signal.opening_hash
    track.duration_s = signal.duration_s
    if signal.is_cut_short and "sound" not in track.edited:
        track.sound = Sound.CUT_SHORT


def is_intact(audio: str, playable: str, path: Path, file_hash: str) -> bool:
    """Whether a track's two stored files are whole. `path` is one that it is imported from."""
    size = path.stat().st_size if checksum_in(audio) == file_hash else None
    return media.is_intact(audio, size) and (playable == audio or media.is_intact(playable))


def can_mend(track: Track, file: AudioFile) -> bool:
    """Whether this file of the track has audio that the stored one lost, or never had."""
    if track.sound_hash in {"", file.signal.hash}:
        return not is_intact(str(track.audio), str(track.playable_audio), file.path, file.hash)
    return track.sound == Sound.CUT_SHORT and file.signal.duration_s > track.duration_s


@transaction.atomic
def mend(track: Track, file: AudioFile, stored: Track) -> None:
    """Give the track the audio of `stored`, which `new_track` made of the file."""
    if (
        track_now := Track.objects.select_for_update(no_key=True).filter(pk=track.pk).first()
    ) is None:
        transaction.on_commit(stored.discard_audio)
        return
    track, before = track_now, copy(track_now)
    track.audio, track.playable_audio = stored.audio.name, stored.playable_audio.name
    if track.cover and stored.cover:  # One that a curator removed does not come back.
        track.cover = stored.cover.name
    if track.sound_hash not in {"", file.signal.hash}:
        track.sound = Sound.MUSIC
        track.edited = [name for name in track.edited if name != "sound"]
        audio_completed.send(Track, track=track)
    describe_sound(track, file.signal)
    track.save(update_fields=["audio", "playable_audio", "cover", "edited", *SOUND_FIELDS])
    transaction.on_commit(before.discard_audio)
    transaction.on_commit(stored.discard_audio)


@transaction.atomic
def remove_covers(tracks: QuerySet[Track]) -> int:
    """Return how many had one."""
    covered = Track.objects.filter(pk__in=tracks.values("pk")).exclude(cover="")
    for name in covered.values_list("cover", flat=True):
        transaction.on_commit(partial(media.delete, name))
    return covered.update(cover="")


def served_as_ogg() -> QuerySet[Track]:
    """Up to 0.2.0, Ogg got no copy."""
    return Track.objects.filter(playable_audio__endswith=".ogg")


def add_playable_copy(track: Track) -> None:
    """Raises `UnreadableAudioError` if its stored audio is lost or damaged."""
    original = str(track.audio)
    with media.local_path(original) as path:
        if is_altered(original, content_hash(path)):
            raise UnreadableAudioError("it is damaged")
        track.playable_audio = _store_playable_copy(path, original)
    still_waiting = served_as_ogg().filter(pk=track.pk, audio=original)
    if not still_waiting.update(playable_audio=track.playable_audio.name):
        track.discard_audio()  # It was deleted or mended meanwhile.


def _store_playable_copy(source: Path, original: str) -> str:
    with scratch_folder() as folder:
        draft = playable_copy(source, folder)
        with draft.open("rb") as content:
            name = str(PurePosixPath(original).with_suffix(f".playable{draft.suffix}"))
            name = with_checksum(name, File(content).chunks())
            content.seek(0)
            media.put(name, content)
    return name
