"""The catalogue's jobs. Each imports its work when it runs."""

from apps.catalog.models import Picture, Sound, Track
from apps.catalog.pictures import LACKS_COPY, MAX_PIXELS, public_copy
from apps.core.changes import report
from apps.jobs.kinds import Stores, job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress

LOST = "{}: its stored audio is lost or damaged. Import the file again."


@job("check_tracks", "Check the tracks after an upgrade", Queue.ANALYSIS)
def check_tracks(progress: Progress) -> None:
    """A migration asks for this, since it can neither read all audio nor report its changes."""
    from apps.catalog.audio.files import served_as_ogg
    from apps.catalog.audio.identity import identify, unidentified

    report(Track)
    if served_as_ogg().exists():
        copy_audio.enqueue()
    waiting = unidentified().count()
    identify(unidentified(), progress)
    lost = list(unidentified().values_list("file_name", flat=True))
    progress.count("read", waiting - len(lost))
    if Track.objects.filter(sound=Sound.CUT_SHORT).exists():
        progress.link(
            "Tracks that are cut short",
            "admin:catalog_track_changelist",
            sound__exact=Sound.CUT_SHORT,
        )
    for name in lost:
        progress.error(LOST.format(name))


@job("copy_audio", "Copy Ogg tracks for older phones", Queue.ANALYSIS, stores=Stores.FILES)
def copy_audio(progress: Progress) -> None:
    from apps.catalog.audio.decoder import UnreadableAudioError
    from apps.catalog.audio.files import add_playable_copy, served_as_ogg

    for track in progress.over("Copying audio", list(served_as_ogg())):
        try:
            add_playable_copy(track)
        except UnreadableAudioError:
            progress.error(LOST.format(track.file_name))
        else:
            progress.count("copied")


@job("scale_pictures", "Scale pictures", Queue.IMPORTS, stores=Stores.FILES)
def scale_pictures(progress: Progress) -> None:
    waiting = list(Picture.objects.filter(LACKS_COPY).select_related("place"))
    for picture in progress.over("Scaling pictures", waiting):
        if public_copy(picture):
            progress.count("scaled")
        elif Picture.objects.filter(pk=picture.pk, image=picture.image.name).exists():
            progress.error(
                f"Picture {picture.pk}, of {picture.place}, cannot be read, or has over "
                f"{MAX_PIXELS // 10**6} megapixels. Replace it."
            )
