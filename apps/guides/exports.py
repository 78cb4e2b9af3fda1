"""A playlist as a file for other programs."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import msgspec
from django.http import HttpResponse
from django.utils.http import content_disposition_header

from apps.core.names import slug_of, tidy
from apps.guides.documents import PlaylistPart, WalkPlaylist, position
from apps.guides.planning.lines import split_at_180
from apps.recommendations.policy import Hold

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def one_line(text: str) -> str:
    """In a file of lines, a name with a line break would start an entry of its own."""
    return tidy(_CONTROLS.sub(" ", text))


def as_json(walk: WalkPlaylist) -> bytes:
    return msgspec.json.encode(walk)


def as_m3u(walk: WalkPlaylist) -> bytes:
    return "".join(f"{one_line(line)}\n" for line in _m3u_lines(walk)).encode()


def as_geojson(walk: WalkPlaylist) -> bytes:
    """Give the route, if there is a line to draw, and then a point for each stop."""
    features = []
    if len(walk.line) > 1:
        pieces = split_at_180([(latitude, longitude) for longitude, latitude in walk.line])
        lines = [[position(point) for point in piece] for piece in pieces]
        shape, points = ("MultiLineString", lines) if lines[1:] else ("LineString", lines[0])
        features.append(_feature(shape, points, walk, {"stops", "line"}, kind="route"))
    for number, stop in enumerate(walk.stops, start=1):
        point = [stop.longitude, stop.latitude]
        features.append(
            _feature("Point", point, stop, {"latitude", "longitude"}, kind="stop", number=number)
        )
    collection = {"type": "FeatureCollection", "name": walk.name, "missing": walk.missing}
    return msgspec.json.encode(collection | {"features": features})


class Format(NamedTuple):
    label: str
    media_type: str
    write: Callable[[WalkPlaylist], bytes]


FORMATS = {
    "json": Format("JSON", "application/json", as_json),
    "m3u": Format("M3U", "audio/x-mpegurl", as_m3u),
    "geojson": Format("GeoJSON", "application/geo+json", as_geojson),
}


def download(walk: WalkPlaylist, suffix: str) -> HttpResponse:
    name = f"{slug_of(walk.name, walk.id) if walk.id else 'walk'}.{suffix}"
    response = HttpResponse(FORMATS[suffix].write(walk), FORMATS[suffix].media_type)
    response["Content-Disposition"] = str(content_disposition_header(True, name))
    return response


def _m3u_lines(walk: WalkPlaylist) -> Iterator[str]:
    yield from ("#EXTM3U", f"#PLAYLIST:{walk.name}")
    if walk.missing:
        yield f"# {walk.missing}"
    for stop in walk.stops:
        yield from _entries(stop.way, f"To {stop.name}")
        if stop.missing:
            yield f"# At {stop.name}: {stop.missing}"
        if stop.missing in Hold.labels:
            yield "# This list ends here, as a player would not wait. The JSON has the whole walk."
            return
        yield from _entries(stop.visit, f"At {stop.name}")
    yield from _entries(walk.ending, "To the end")


def _entries(part: PlaylistPart, group: str) -> Iterator[str]:
    for track in part.tracks:
        title = " - ".join(filter(None, [", ".join(track.musicians), track.title]))
        yield f"#EXTINF:{round(track.play_s)},{title}"
        yield f"#EXTGRP:{group}"
        yield f"# {track.attribution}"
        if track.play_s < track.duration_s:
            yield f"#EXTVLCOPT:stop-time={track.play_s}"
        yield track.audio_url


def _feature(
    shape: str, coordinates: Any, subject: msgspec.Struct, leaving_out: set[str], **more: Any
) -> dict[str, Any]:
    fields = msgspec.structs.asdict(subject)
    return {
        "type": "Feature",
        "geometry": {"type": shape, "coordinates": coordinates},
        "properties": more | {name: fields[name] for name in fields if name not in leaving_out},
    }
