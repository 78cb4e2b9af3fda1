"""Which track a file is. A track is its sound, under any name and with any tags.

`Track.audio_hash` is that of the first file, and names the track in exports for good.
"""

from contextlib import suppress

from django.db.models import Q, QuerySet

from apps.catalog.audio.decoder import UnreadableAudioError
from apps.catalog.audio.files import SOUND_FIELDS, can_mend, describe_sound, mend, new_track
from apps.catalog.audio.metadata import AudioFile, content_hash
from apps.catalog.audio.packets import Signal, begins_with, read_signal
from apps.catalog.models import Sound, Track
from apps.core.batches import batches
from apps.core.changes import gathered
from apps.core.storage import media
from apps.core.storage.integrity import is_altered
from apps.jobs.progress import Progress

SAVED_AT_ONCE = 100
SAME_LENGTH_S = 1
CUT_SHORT = "it is cut short, so it is not recommended. Import the whole file to mend it"


def track_of(file: AudioFile) -> Track | None:
    """Return the track that has this sound, or more of it, or only a part that was cut short.

    Of twins that were stored when tags still told tracks apart, a third file is the oldest.
    """
    signal = file.signal
    alike = Q(audio_hash=file.hash) | Q(sound_hash=signal.hash)
    opening = Q(opening_hash=signal.opening_hash)
    alike |= opening if signal.is_cut_short else opening & Q(sound=Sound.CUT_SHORT)
    tracks = sorted(
        Track.objects.filter(alike).order_by(),
        key=lambda t: (t.audio_hash != file.hash, t.sound_hash != signal.hash, t.pk),
    )
    return next((track for track in tracks if _is_same(file, track)), None)


def recognise(file: AudioFile, progress: Progress) -> Track | None:
    """Return the track that one file is, if it is here, having mended its audio if need be.

    A caller may be waiting, so of the tracks not yet identified only those of its length are read.
    """
    length_s = file.signal.duration_s
    near = (length_s - SAME_LENGTH_S, length_s + SAME_LENGTH_S)
    identify(unidentified().filter(duration_s__range=near), Progress())
    if (track := track_of(file)) and can_mend(track, file):
        mend(track, file, new_track(file))
        progress.note(f"{file.name} mends the audio of “{track}”, which was lost or incomplete.")
    return track


def unidentified() -> QuerySet[Track]:
    return Track.objects.filter(sound_hash="").exclude(audio="")


def identify(tracks: QuerySet[Track], progress: Progress) -> None:
    """Read the sound of tracks that an earlier release stored. Lost audio waits to be mended."""
    if not (waiting := list(tracks.order_by("pk").values_list("pk", flat=True))):
        return
    progress.begin("Reading the sound of stored tracks", len(waiting))
    for ids in batches(waiting, SAVED_AT_ONCE):
        part = unidentified().filter(pk__in=ids)  # Another process may be at the same work.
        signals = {pk: _stored_signal(name) for pk, name in part.values_list("pk", "audio")}
        with gathered():
            for track in part.select_for_update(no_key=True).order_by("pk"):
                if signal := signals.get(track.pk):
                    describe_sound(track, signal)
                    track.save(update_fields=SOUND_FIELDS)
                    if track.sound == Sound.CUT_SHORT:
                        progress.error(f"{track.file_name}, stored earlier: {CUT_SHORT}.")
        progress.advance(len(ids))


def _stored_signal(name: str) -> Signal | None:
    with suppress(UnreadableAudioError), media.local_path(name) as path:
        if not is_altered(name, content_hash(path)):
            return read_signal(path)
    return None


def _is_same(file: AudioFile, track: Track) -> bool:
    if track.audio_hash == file.hash or track.sound_hash == file.signal.hash:
        return True
    with suppress(UnreadableAudioError), media.local_path(str(track.audio)) as stored:
        return (file.signal.is_cut_short and begins_with(stored, file.path)) or (
            track.sound == Sound.CUT_SHORT and begins_with(file.path, stored)
        )
    return False
