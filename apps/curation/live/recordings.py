"""From a place to its musicians' recordings, and from a recording to a track."""

import hashlib
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TypedDict

from django.db import transaction

from apps.catalog.audio.decoding import UnreadableAudioError
from apps.catalog.audio.probing import content_hash, probe
from apps.catalog.audio.storing import new_track
from apps.catalog.models import Credit, Musician, Place, Role, Track
from apps.catalog.names import fold
from apps.catalog.signals import announce, tracks_changed
from apps.curation.live import commons
from apps.curation.live.client import Client
from apps.curation.live.errors import ServiceError
from apps.curation.sheets.changes import Change
from apps.jobs.errors import ExpectedError
from apps.jobs.progress import Progress
from apps.knowledge.acquiring import musicians_to_acquire
from apps.knowledge.graph.entities import Graph
from apps.knowledge.graph.genres import CLASSICAL, families_in
from apps.knowledge.graph.musicians import genres_of
from apps.knowledge.linking import Linker
from apps.knowledge.models import Link, Subject, Weighting
from apps.knowledge.panels import DRAWN, TO_ACQUIRE
from apps.knowledge.rdf.iris import iri_of, key_of
from apps.knowledge.rdf.vocabulary import Relation
from apps.knowledge.relatedness import Relatedness, current_eras, musicians_with_tracks
from apps.knowledge.spreading.searching import find_musicians
from apps.knowledge.stored_graph import StoredGraph

PER_MUSICIAN = 8
COMPOSER = "wd:Q36834"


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
            linker.atlas, profile, Relatedness(musicians_with_tracks()), TO_ACQUIRE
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


def import_recording(client: Client, offer: Offer) -> Change[Track]:
    recording = offer["recording"]
    track = _download(client, recording)
    values = {
        "title": recording["title"][:500],
        "licence": recording["licence"][:300],
        "attribution": commons.attribution(recording, offer["musician"]),
    }
    try:
        with transaction.atomic():
            stored = Track.objects.filter(audio_hash=track.audio_hash).first()
            change = Change(1, stored or track, overwrite=False)
            change.merge({name: value for name, value in values.items() if value})
            change.item.save()
            if "credits" not in change.item.edited:
                musician = _musician(offer["musician"][:300], offer["iri"])
                if not change.item.credits.filter(musician=musician).exists():
                    Credit.objects.create(track=change.item, musician=musician, role=offer["role"])
                    change.changed.append("credits")
            announce(tracks_changed)
    except BaseException:
        track.discard_audio()
        raise
    return change


def _download(client: Client, recording: commons.Recording) -> Track:
    """Store the audio, and return an unsaved track for it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "recording")
        client.download(commons.NAME, recording["url"], path)
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha1").hexdigest() != recording["sha1"]:
                raise ServiceError("It was cut short, or has changed since it was found.")
        try:
            return new_track(replace(probe(path, content_hash(path)), name=recording["file_name"]))
        except UnreadableAudioError as error:
            raise ServiceError(f"It does not play: {error}.") from error


def _musician(name: str, iri: str) -> Musician:
    """Find them by IRI, then by their link, and by name only if that links to nobody else."""
    keys = set(StoredGraph().same_as([key_of(iri)]))
    links = Link.objects.filter(subject=Subject.MUSICIAN).order_by()
    linked = dict(links.values_list("musician", "keys"))
    doubted = set(links.exclude(decision="", candidates=[]).values_list("musician", flat=True))
    everyone = list(Musician.objects.defer("description"))
    namesakes = [m for m in everyone if fold(name) in (fold(m.name), m.imported_as)]
    found = (
        [m for m in everyone if key_of(m.iri.strip()) in keys]
        or [m for m in everyone if keys.intersection(linked.get(m.pk, ()))]
        or [m for m in namesakes if not (m.iri or linked.get(m.pk) or m.pk in doubted)]
    )
    change = Change(1, found[0] if found else Musician(name=name), overwrite=False)
    change.merge({"iri": change.item.iri or iri})
    change.item.save()
    return change.item
