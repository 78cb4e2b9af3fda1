import io

from apps.core.storage import media
from apps.guides.models import Introduction, Stop, Walk
from apps.guides.stops import save_walk
from tests.factories import make_place, make_track

DEGREE_M = 111_195


def east(metres, north_m=0, longitude=10):
    """Return a point on the equator, or just off it."""
    return north_m / DEGREE_M, (longitude + metres / DEGREE_M + 180) % 360 - 180


def place_at(point, name="Old Church", tags="Calm", **fields):
    return make_place(name, tags, latitude=point[0], longitude=point[1], **fields)


def make_walk(*places, visit_s=120, **fields):
    """At its speed, a metre takes a second."""
    walk = Walk(**{"name": "Old Town", "speed_km_h": 3.6, **fields})
    save_walk(walk, [Stop(place=place, visit_s=visit_s) for place in places])
    return walk


def make_introduction(place, walk=None, language="en", text="Welcome.", content=None):
    """Without `content`, its file is no audio."""
    name = media.save("introductions/said.mp3", io.BytesIO(content or text.encode()))
    return Introduction.objects.create(
        place=place, walk=walk, language=language, text=text, audio=name, duration_s=4
    )


def make_tracks(count, tags, **fields):
    """Make cleared tracks, each with a stored file of its own."""
    tracks = []
    for title in (f"{tags} {number}" for number in range(count)):
        media.put(name := f"audio/{title}.mp3", io.BytesIO(title.encode() * 100))
        tracks.append(make_track(title, tags=tags, audio=name, playable_audio=name, **fields))
    return tracks


def gpx_of(*segments, kind="trkpt"):
    opening, closing = {
        "trkpt": ("<trk><trkseg>", "</trkseg></trk>"),
        "rtept": ("<rte>", "</rte>"),
        "wpt": ("", ""),
    }[kind]
    body = "".join(
        opening + "".join(f'<{kind} lat="{lat}" lon="{lon}"/>' for lat, lon in points) + closing
        for points in segments
    )
    return f'<gpx xmlns="http://www.topografix.com/GPX/1/1">{body}</gpx>'.encode()
