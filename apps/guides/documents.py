"""A playlist as JSON: the same in the API, the admin's export and an offline bundle."""

from collections.abc import Callable
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict

from apps.guides.introductions import introductions_along
from apps.guides.itineraries import point_of
from apps.guides.models import Introduction, Walk
from apps.guides.planning.lines import Point, near
from apps.guides.playlists import Part, Playlist
from apps.recommendations.cards import Card

AudioAddress = Callable[[Card | Introduction], str]
Seconds = Annotated[float, Meta(description="On a clock that starts with the walk.")]


class ClearedTrack(Struct):
    track_id: int
    title: str
    musicians: list[str]
    genre: str | None
    duration_s: float
    gain_db: Annotated[float | None, Meta(description="Brings it to the others' loudness.")]
    audio_url: str
    attribution: Annotated[str, Meta(description="Show this wherever the track plays.")]
    reasons: list[str]


class PlaylistTrack(ClearedTrack):
    start_s: Seconds
    play_s: Annotated[float, Meta(description="If less than `duration_s`, fade it out then.")]


class PlaylistPart(Struct):
    """A way or a visit, with the tracks that start in it. The last may run on into the next."""

    start_s: Seconds
    duration_s: float
    distance_m: float
    silence_s: Annotated[float, Meta(description="What is left over for lack of music.")]
    hush_s: Annotated[float, Meta(description="No track starts for so long, on purpose.")]
    tracks: list[PlaylistTrack]


class SpokenIntroduction(Struct):
    """Play it on arrival, and then the music. It is not on the playlist's clock."""

    language: str
    text: str
    duration_s: float
    audio_url: str


class PlaylistStop(Struct):
    place_id: int
    name: str
    latitude: float
    longitude: float
    way: PlaylistPart
    visit: PlaylistPart
    missing: Annotated[str | None, Meta(description="Why the place has no music of its own.")]
    introduction: SpokenIntroduction | None


class WalkPlaylist(Struct):
    id: Annotated[int | None, Meta(description="Null for a walk that is not stored.")]
    name: str
    description: str
    speed_km_h: float
    distance_m: float
    duration_s: float
    missing: Annotated[str | None, Meta(description="Why there is too little music.")]
    stops: list[PlaylistStop]
    ending: Annotated[PlaylistPart, Meta(description="From the last stop to the route's end.")]
    line: Annotated[list[list[float]], Meta(description="[longitude, latitude] pairs.")]


def cleared_track(track: Card, reasons: list[str], address_of: AudioAddress) -> ClearedTrack:
    return ClearedTrack(
        track_id=track.pk,
        title=track.title,
        musicians=track.musician_names,
        genre=track.genre,
        duration_s=round(track.duration_s, 1),
        gain_db=track.gain_db,
        audio_url=address_of(track),
        attribution=track.full_attribution,
        reasons=reasons,
    )


def spoken(
    introduction: Introduction | None, address_of: AudioAddress
) -> SpokenIntroduction | None:
    if introduction is None:
        return None
    duration_s, url = round(introduction.duration_s, 1), address_of(introduction)
    return SpokenIntroduction(introduction.language, introduction.text, duration_s, url)


def document_of(walk: Walk, playlist: Playlist, address_of: AudioAddress) -> WalkPlaylist:
    introductions = introductions_along(walk, [stop.place.pk for stop in playlist.stops])
    stops = [
        PlaylistStop(
            stop.place.pk,
            stop.place.local_name,
            *point_of(stop.place),
            _part(stop.way, address_of),
            _part(stop.visit, address_of),
            stop.missing,
            spoken(introductions.get(stop.place.pk), address_of),
        )
        for stop in playlist.stops
    ]
    return WalkPlaylist(
        id=walk.pk,
        name=walk.local_name,
        description=walk.local_description,
        speed_km_h=walk.speed_km_h,
        distance_m=round(playlist.distance_m, 1),
        duration_s=round(playlist.duration_s, 1),
        missing=playlist.missing,
        stops=stops,
        ending=_part(playlist.ending, address_of),
        line=[position(near(point, 0)) for point in playlist.line],
    )


def position(point: Point) -> list[float]:
    """Return a point as GeoJSON has it."""
    return [round(point[1], 7), round(point[0], 7)]


def _part(part: Part, address_of: AudioAddress) -> PlaylistPart:
    tracks = [
        PlaylistTrack(
            **asdict(cleared_track(cue.track, cue.reasons, address_of)),
            start_s=round(cue.start_s, 1),
            play_s=round(cue.play_s, 1),
        )
        for cue in part.tracks
    ]
    return PlaylistPart(
        start_s=round(part.start_s, 1),
        duration_s=round(part.duration_s, 1),
        distance_m=round(part.distance_m, 1),
        silence_s=round(part.silence_s, 1),
        hush_s=round(part.hush_s, 1),
        tracks=tracks,
    )
