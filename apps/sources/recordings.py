"""From a place to its musicians' recordings, and from a recording to a track."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypedDict

from apps.catalog import licences
from apps.catalog.audio.decoder import UnreadableAudioError
from apps.catalog.audio.files import new_track
from apps.catalog.audio.identity import CUT_SHORT, recognise, track_of
from apps.catalog.audio.metadata import AudioFile, content_hash, probe
from apps.catalog.models import Credit, Musician, Place, Role, Sound, Track
from apps.core.exceptions import ExpectedError
from apps.core.names import fold
from apps.core.sheets import CellError
from apps.core.storage.scratch import scratch_folder
from apps.curation.history.imports import importing
from apps.imports.changes import Change
from apps.imports.credits import Musicians
from apps.jobs.progress import Progress
from apps.knowledge.graph.entities import Graph
from apps.knowledge.graph.genres import CLASSICAL, families_in
from apps.knowledge.graph.musicians import genres_of
from apps.knowledge.links import Linker
from apps.knowledge.models import Link, Subject, Weighting
from apps.knowledge.panels import DRAWN, TO_ACQUIRE
from apps.knowledge.rdf.iris import iri_of, key_of
from apps.knowledge.rdf.vocabulary import Relation
from apps.knowledge.related_musicians import musicians_to_acquire
from apps.knowledge.relatedness import Relatedness, musicians_with_tracks
from apps.knowledge.roster import current_eras
from apps.knowledge.spreading.graph_search import find_musicians
from apps.knowledge.stored_graph import StoredGraph
from apps.sources import commons
from apps.sources.client import Client
from apps.sources.exceptions import ServiceError
from apps.sources.file_pages import is_public_domain

PER_MUSICIAN = 8
COMPOSER = "wd:Q36834"
# A few words, as against a sentence, a list or an address.
PLAIN_NAME = re.compile(r"(?:(?:[^\W\d_]\.|[^\W\d_][\w'’-]{0,30}|&)(?: |$)){1,6}")


class Offer(TypedDict):
    """A recording, and the musician for whom it was found."""

    id: str
    musician: str
    iri: str
    role: str
    reason: str
    recording: commons.Recording


def find_recordings(client: Client, place: Place, progress: Progress) -> list[Offer]:
    """Search for the place's most related musicians, and for those that it has yet to acquire."""
    linker = Linker()
    (profile,) = linker.profiles([place])
    related = [
        *find_musicians(linker.atlas, profile, current_eras(), Weighting.current(), DRAWN),
        *musicians_to_acquire(
            linker.atlas, profile, Relatedness.read(musicians_with_tracks()), TO_ACQUIRE
        ),
    ]
    musicians = {found.key: found for found in related if linker.graph[found.key].titles}
    if not musicians:
        raise ExpectedError(f"No musician is tied to {place.name}. Fetch its neighbourhood first.")
    offers = [
        Offer(
            id=f"{recording['id']}-{found.key}",
            musician=found.name,
            iri=iri_of(found.key),
            role=_role(linker.graph, found.key),
            reason=next((path.sentence for path in found.paths), ""),
            recording=recording,
        )
        for found in progress.over(f"Searching {commons.NAME}", musicians.values())
        for recording in commons.search(client, found.name)[:PER_MUSICIAN]
    ]
    progress.count("musicians looked up", len(musicians))
    progress.count("found", len(offers))
    return offers


def _role(graph: Graph, key: str) -> Role:
    """Commons does not say who did what. A classical composer's music is played by others."""
    entity = graph[key]
    callings = [*entity[Relation.OCCUPATION], *entity[Relation.CATEGORY]]
    composes = not callings or any(c == COMPOSER or "composer" in c.lower() for c in callings)
    is_classical = CLASSICAL in families_in(genres_of(graph, entity))
    return Role.COMPOSER if composes and is_classical else Role.PERFORMER


def import_recording(
    client: Client, offer: Offer, progress: Progress, author_id: int | None
) -> Change[Track]:
    recording, performer = _with_own_licence(client, offer, progress)
    values = {
        "title": recording["title"][:500],
        "licence": recording["licence"][:300],
        "attribution": commons.attribution(recording, offer["musician"]),
    }
    with _downloaded(client, recording) as file:
        track = recognise(file, progress) or new_track(file)
        try:
            with importing(f"{file.name}, from {commons.NAME}", progress, author_id) as watch:
                change = Change(1, track_of(file) or track, overwrite=False)
                if not change.is_new:
                    watch(change.item)
                if _takes_terms(change.item):
                    change.merge({name: value for name, value in values.items() if value})
                change.item.save()
                _credit(change, offer, performer)
        finally:
            track.discard_audio()
    if change.item.sound == Sound.CUT_SHORT:
        progress.error(f"{recording['file_name']}: {CUT_SHORT}.")
    return change


def _with_own_licence(
    client: Client, offer: Offer, progress: Progress
) -> tuple[commons.Recording, str]:
    """Return the recording with the licence that covers it, and its performer if that was read."""
    recording = offer["recording"]
    if not is_public_domain(recording["licence"]):
        return recording, ""
    try:
        licence, url, performer = commons.own_terms(client, recording, offer["musician"])
    except ServiceError as error:
        progress.error(f"{recording['file_name']}: its licence could not be read. {error}")
        licence, url, performer = licences.WORK_ONLY, "", ""
    if not performer and offer["role"] == Role.COMPOSER and "by" in fold(licence).split():
        licence += ", but its page names no performer to credit"
    if not licences.is_open(licence):
        progress.note(f"{recording['file_name']} waits for a curator to clear it. {licence}.")
    author = performer or recording["author"]
    return {**recording, "licence": licence, "licence_url": url, "author": author}, performer


def _takes_terms(track: Track) -> bool:
    """The same sound may be here from elsewhere, under terms that someone stated for it."""
    return track.licence in {"", licences.WORK_ONLY} or commons.NAME in track.attribution


def _credit(change: Change[Track], offer: Offer, performer: str) -> None:
    if "credits" in (track := change.item).edited:
        return
    credits = [(_musician(offer["musician"][:300], offer["iri"]), offer["role"])]
    if offer["role"] == Role.COMPOSER and PLAIN_NAME.fullmatch(performer):
        with suppress(CellError):  # Of namesakes none is chosen. The attribution has the name.
            (musician := Musicians().named(performer)).save()
            credits.append((musician, Role.PERFORMER))
    for musician, role in credits:
        if not track.credits.filter(musician=musician).exists():
            Credit.objects.create(track=track, musician=musician, role=role)
            change.changed.append("credits")


@contextmanager
def _downloaded(client: Client, recording: commons.Recording) -> Iterator[AudioFile]:
    with scratch_folder() as folder:
        path = Path(folder, "recording")
        client.download(commons.NAME, recording["url"], path)
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha1").hexdigest() != recording["sha1"]:
                raise ServiceError("It was cut short, or has changed since it was found.")
        try:
            yield probe(path, content_hash(path), recording["file_name"])
        except UnreadableAudioError as error:
            raise ServiceError(f"It does not play: {error}.") from error


def _musician(name: str, iri: str) -> Musician:
    """Find them by IRI, then by their link, and by name only if that links to nobody else."""
    keys = set(StoredGraph().same_as([key_of(iri)]))
    links = Link.objects.filter(subject=Subject.MUSICIAN).order_by()
    linked = dict(links.values_list("musician", "keys"))
    doubted = set(links.exclude(decision="", candidates=[]).values_list("musician", flat=True))
    everyone = list(Musician.objects.defer("description"))
    namesake_ids = Musicians().ids_of(name)
    namesakes = [m for m in everyone if m.pk in namesake_ids]
    found = (
        [m for m in everyone if key_of(m.iri.strip()) in keys]
        or [m for m in everyone if keys.intersection(linked.get(m.pk, ()))]
        or [m for m in namesakes if not (m.iri or linked.get(m.pk) or m.pk in doubted)]
    )
    change = Change(1, found[0] if found else Musician(name=name), overwrite=False)
    change.merge({"iri": change.item.iri or iri})
    change.item.save()
    return change.item
