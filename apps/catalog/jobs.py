"""The catalogue's jobs. Each imports its work when it runs."""

from apps.catalog.models import Sound, Track
from apps.catalog.signals import announce, tracks_changed
from apps.jobs.kinds import job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress


@job("Check the tracks after an upgrade", Queue.ANALYSIS)
def check_tracks(progress: Progress) -> None:
    """A migration asks for this, since it can neither read all audio nor announce its changes."""
    from apps.catalog.audio.identity import identify, unidentified

    announce(tracks_changed)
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
        progress.error(f"{name}: its stored audio is lost or damaged. Import the file again.")
