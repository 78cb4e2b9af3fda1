"""The job that loads the demo.

Each step checks the demo's row, writes, and records itself there in one transaction. So a run
that was killed goes on where it stopped, and a removal ends a run at its next step.
"""

from collections.abc import Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from apps.catalog.models import Credit, Genre, Musician, Place, Role, Track
from apps.core.batches import batches
from apps.core.exceptions import ExpectedError
from apps.core.names import fold
from apps.core.storage.scratch import scratch_folder
from apps.core.transactions import CATALOGUE, locked
from apps.curation.retention import untouched
from apps.demo import contents
from apps.demo.contents import Piece
from apps.demo.models import Demo
from apps.evaluation.rankings import bring_up_to_date
from apps.guides.models import Stop, Walk
from apps.guides.stops import save_walk
from apps.jobs.kinds import Stores, job
from apps.jobs.models import Queue
from apps.jobs.progress import Progress
from apps.knowledge.models import Source
from apps.knowledge.sources import import_file
from apps.recommendations import listings
from apps.tagging.models import Decision, Tag
from apps.tagging.profiles import kind_of

LIBRARIES = ("music21", "pretty_midi")
BATCH_SIZE = 8


def obstacle(*, has_begun: bool) -> str | None:
    """Say why the demo cannot be loaded, if it cannot."""
    if not has_begun and any(model.objects.exists() for model in (Place, Track, Musician, Source)):
        return "The demo is loaded only into an empty site, and this one has data of its own."
    if not all(map(find_spec, LIBRARIES)):
        return (
            f"The demo needs {' and '.join(LIBRARIES)}. Install them with "
            '`pip install ".[demo]"` in a checkout, and then run `serve --demo` again.'
        )
    return None


@job("load_demo", "Load the demo", Queue.ANALYSIS, stores=Stores.AUDIO)
def load_demo(progress: Progress) -> None:
    with locked(CATALOGUE):
        demo = Demo.lock()
        if demo.stage in {Demo.Stage.LOADED, Demo.Stage.REMOVED}:
            return
        reason = obstacle(has_begun=demo.stage == Demo.Stage.RENDERING)
        if demo.stage == Demo.Stage.REQUESTED:
            if reason:  # The site has changed since the request.
                demo.delete()
            else:
                _add_places(demo, progress)
    if reason:
        raise ExpectedError(reason)
    _render_tracks([p for p in contents.pieces() if p.title not in demo.rendered], progress)


def _add_places(demo: Demo, progress: Progress) -> None:
    """The caller holds the demo's lock."""
    for fields in progress.over("Adding places", contents.places()):
        words = fields.pop("tags")
        _label(Place.objects.create(is_demo=True, **fields), words)
        progress.count("places")
    for fields in contents.walks():
        stops = [
            Stop(place=Place.objects.get(name=name), visit_s=visit_s)
            for name, visit_s in fields.pop("stops")
        ]
        save_walk(Walk(is_demo=True, **fields), stops)
    # The file is small enough to import under the lock, so no removal can come between.
    import_file(contents.FACTS, Progress(), name=contents.FACTS_SOURCE)
    demo.stage = Demo.Stage.RENDERING
    demo.save()


def _render_tracks(pieces: list[Piece], progress: Progress) -> None:
    progress.begin("Rendering music from scores", len(pieces))
    from apps.demo import synthesis  # Needs the optional libraries.

    font = synthesis.load_soundfont()
    for batch in batches(pieces, BATCH_SIZE):
        with scratch_folder() as folder:
            clips = {Path(folder, f"{fold(piece.title)}.mp3"): piece for piece in batch}
            for path, piece in clips.items():
                synthesis.write_clip(piece, font, path)
                progress.advance()
            if not _add_tracks(clips):
                progress.note("The demo was removed while it was loading.")
                return
            progress.count("tracks", len(batch))
    bring_up_to_date(progress)
    _finish()


@locked(CATALOGUE)
def _finish() -> None:
    """Approve the list of one place of remembrance, in nobody's name, to show what that does."""
    demo = Demo.lock()
    if demo.stage != Demo.Stage.RENDERING:
        return
    for place in untouched(Place).filter(name=contents.APPROVED_PLACE):
        with suppress(ExpectedError):  # The user may have banned or deleted its music meanwhile.
            listings.approve(place, None)
    demo.stage = Demo.Stage.LOADED
    demo.save()


@locked(CATALOGUE)
def _add_tracks(clips: Mapping[Path, Piece]) -> bool:
    """Add a track for each clip, unless the demo has been removed."""
    # These load FFmpeg, which `serve --demo` need not wait for.
    from apps.catalog.audio.files import new_track
    from apps.catalog.audio.identity import track_of
    from apps.catalog.audio.metadata import content_hash, probe

    demo = Demo.lock()
    if demo.stage != Demo.Stage.RENDERING:
        return False
    musicians = contents.musicians()
    for path, piece in clips.items():
        demo.rendered.append(piece.title)
        if track_of(file := probe(path, content_hash(path))):
            continue
        track = new_track(file)
        track.title, track.licence = piece.title, "Public domain"
        track.genre = Genre.objects.filter(name__iexact=piece.genre).first()
        track.is_demo = track.is_synthesised = True
        track.save()
        _label(track, piece.tags)
        if piece.composer:
            composer = _musician(musicians[piece.composer])
            Credit.objects.create(track=track, musician=composer, role=Role.COMPOSER)
    demo.save()
    return True


def _musician(fields: Mapping[str, str]) -> Musician:
    """The user may have imported or renamed this musician since the demo began to load."""
    known = Musician.objects.filter(imported_as=fold(fields["name"])).first()
    return known or Musician.objects.create(is_demo=True, **fields)


def _label(item: Place | Track, words: str) -> None:
    """Give the item these tags and no others, as model-labelled."""
    tags = Tag.objects.active()
    Decision.objects.create(
        **{kind_of(item): item},
        source=Decision.Source.DEMO,
        accepted=sorted(tag.pk for tag in tags if tag.word in words.split()),
        rejected=sorted(tag.pk for tag in tags if tag.word not in words.split()),
    )
