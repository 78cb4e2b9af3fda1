"""What a bundle would hold if it were built now."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import msgspec
from django.db.models import prefetch_related_objects
from django.utils import timezone

from apps.catalog.models import Picture, Place, Track
from apps.catalog.pictures import public_copy
from apps.core import languages, vocabulary
from apps.core.exceptions import ExpectedError
from apps.core.identity import current_identity
from apps.guides import exports
from apps.guides.bundles.subjects import places_in
from apps.guides.documents import WalkPlaylist, cleared_track, document_of, spoken
from apps.guides.introductions import in_every_language
from apps.guides.models import Bundle, Introduction, Walk
from apps.guides.playlists import Cue, Playlist, playlist_along, public_itinerary
from apps.recommendations.cards import Card
from apps.recommendations.policy import Policy, policies_for
from apps.recommendations.results import Recommendation

FORMAT_VERSION = 1
MAX_PLACES = 500
LIFE = timedelta(days=30)

Music = dict[Place, list[Cue | Recommendation]]


@dataclass
class Contents:
    bundle: Bundle
    music: Music
    policies: dict[int, Policy]  # Read before the music, so that a change meanwhile is noticed.
    playlist: Playlist | None = None

    @cached_property
    def tracks(self) -> dict[int, Card]:
        return {one.track.pk: one.track for chosen in self.music.values() for one in chosen}

    @cached_property
    def pictures(self) -> list[Picture]:
        return [picture for place in self.music for picture in place.pictures.all()]

    @cached_property
    def introductions(self) -> list[Introduction]:
        """In each of the bundle's languages."""
        held = {languages.ENGLISH, *current_identity().offered_languages}
        heard = (self._introductions.get(place.pk, {}) for place in self.music)
        return [one for each in heard for one in each.values() if one.language in held]

    @cached_property
    def media(self) -> dict[str, str]:
        """The stored files' names, by their paths in the zip."""
        audio = {self._audio_path(track): self._audio[pk] for pk, track in self.tracks.items()}
        audio |= {self._audio_path(one): str(one.audio) for one in self.introductions}
        return audio | {self._picture_path(one): self._copies[one.pk] for one in self.pictures}

    @cached_property
    def description(self) -> dict[str, Any]:
        """The manifest without its dates and checksums. It has no scores, which always shift."""
        return {
            "format_version": FORMAT_VERSION,
            "id": self.bundle.pk,
            "kind": self.bundle.kind,
            "name": self.bundle.local_name,
            "places": [self._describe(place) for place in self.music],
            "walk": self._walk,
        }

    @property
    def digest(self) -> str:
        """It has what the other languages are made from, since making them takes far longer."""
        items = [*self.music, *filter(None, [self.bundle.walk])]
        texts = [
            current_identity().offered_languages,
            [item.translations for item in items],
            [(one.language, one.text) for one in self.introductions],
        ]
        described = [self.description, self.media, texts]
        return hashlib.sha256(msgspec.json.encode(described, order="sorted")).hexdigest()

    @property
    def expires_on(self) -> date:
        return last_day_of(self.tracks.values())

    @property
    def holdings(self) -> list[Any]:
        return [
            [
                place.pk,
                [one.track.pk for one in chosen],
                [[picture.pk, self._copies[picture.pk]] for picture in place.pictures.all()],
            ]
            for place, chosen in self.music.items()
        ]

    def texts(self) -> Iterator[tuple[str, bytes]]:
        credits = [
            f"Credits for {self.bundle.name}",
            "",
            *(f"{self._audio_path(t)}: {t.full_attribution}" for t in self.tracks.values()),
            *(f"{self._picture_path(picture)}: {picture.credit}" for picture in self.pictures),
        ]
        yield "CREDITS.txt", "".join(f"{exports.one_line(line)}\n" for line in credits).encode()
        if self._walk:
            yield "walk.m3u", exports.as_m3u(self._walk)
            yield "walk.geojson", exports.as_geojson(self._walk)
        yield from self._translations()

    def _translations(self) -> Iterator[tuple[str, bytes]]:
        """One that differs in its music is left out: the change has asked for another build."""
        for code in current_identity().offered_languages:
            if code != languages.ENGLISH:
                with languages.override(code):
                    theirs = contents_of(self.bundle)
                    description = theirs.description
                if (theirs.holdings, theirs.introductions) == (self.holdings, self.introductions):
                    yield f"languages/{code}.json", msgspec.json.encode(description)

    @cached_property
    def _walk(self) -> WalkPlaylist | None:
        if self.bundle.walk and self.playlist:
            return document_of(self.bundle.walk, self.playlist, self._audio_path)
        return None

    @cached_property
    def _audio(self) -> dict[int, str]:
        stored = Track.objects.filter(pk__in=self.tracks).values_list("pk", "playable_audio")
        return dict.fromkeys(self.tracks, "") | dict(stored.order_by())

    @cached_property
    def _introductions(self) -> dict[int, dict[str, Introduction]]:
        return in_every_language(self.bundle.walk, [place.pk for place in self.music])

    def _audio_path(self, heard: Card | Introduction) -> str:
        if isinstance(heard, Introduction):
            return f"introductions/{heard.pk}.mp3"
        return f"audio/{heard.pk}{PurePosixPath(self._audio[heard.pk]).suffix}"

    @cached_property
    def _copies(self) -> dict[int, str]:
        return {picture.pk: public_copy(picture) for picture in self.pictures}

    def _picture_path(self, picture: Picture) -> str:
        return f"pictures/{picture.pk}{PurePosixPath(self._copies[picture.pk]).suffix}"

    def _describe(self, place: Place) -> dict[str, Any]:
        fields = ["id", "source_id", "latitude", "longitude", "city", "country", "kind"]
        policy = self.policies[place.pk]
        introduction = self._introductions.get(place.pk, {}).get(languages.active())
        return {name: getattr(place, name) for name in fields} | {
            "name": place.local_name,
            "description": place.local_description,
            "introduction": spoken(introduction, self._audio_path),
            "sensitivity": policy.sensitivity_in_force,
            "music_policy": policy.policy_in_force,
            "missing": policy.hold and policy.hold.label,
            "pictures": [
                {
                    "url": self._picture_path(picture),
                    "caption": picture.caption,
                    "credit": vocabulary.licence(picture.credit),
                }
                for picture in place.pictures.all()
            ],
            "recommendations": [
                cleared_track(one.track, one.reasons, self._audio_path) for one in self.music[place]
            ],
        }


def last_day_of(tracks: Iterable[Card]) -> date:
    """Return the last day on which a copy that is made today may be played offline."""
    ends = [track.rights_until for track in tracks if track.rights_until]
    return min([timezone.localdate() + LIFE, *ends])


def contents_of(bundle: Bundle) -> Contents:
    """Raises `ExpectedError` if there is nothing that may go into it."""
    contents = _of_walk(bundle, bundle.walk) if bundle.walk else _of_city(bundle)
    if contents.policies and all(policy.hold for policy in contents.policies.values()):
        raise ExpectedError(
            f"Every place of this {bundle.kind} is silent, or awaits a curator's approval."
        )
    if not contents.tracks:
        raise ExpectedError(f"No cleared track suits a published place of this {bundle.kind}.")
    prefetch_related_objects(list(contents.music), "pictures")
    return contents


def _of_walk(bundle: Bundle, walk: Walk) -> Contents:
    if not walk.is_published:
        raise ExpectedError("This walk is a draft.")
    itinerary = public_itinerary(walk)
    policies = policies_for([stop.place.pk for stop in itinerary.stops])
    playlist = playlist_along(itinerary)
    music: Music = {}
    for stop in playlist.stops:
        music.setdefault(stop.place, []).extend(stop.visit.tracks + stop.way.tracks)
    for stop in playlist.stops[-1:]:
        music[stop.place] += playlist.ending.tracks
    return Contents(bundle, music, policies, playlist)


def _of_city(bundle: Bundle) -> Contents:
    from apps.guides.repertoire import Repertoire  # Here, to keep numpy out of start-up.

    places = list(places_in(bundle.city, bundle.country)[: MAX_PLACES + 1])
    if len(places) > MAX_PLACES:
        raise ExpectedError(f"A bundle may hold {MAX_PLACES} places. Make walks of this city.")
    place_ids, count = [place.pk for place in places], bundle.tracks_per_place
    repertoire = Repertoire(place_ids)
    repertoire.read(place_ids, count)
    music: Music = {p: [*repertoire.at[p.pk].values()] for p in places}
    return Contents(bundle, music, repertoire.policies)
