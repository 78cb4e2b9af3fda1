import pytest

from apps.guides.models import Stop, Walk
from apps.recommendations.jobs import mark_all, rank
from tests.asgi import serving_with_audio
from tests.factories import make_place, make_track, run_jobs, write_tune
from tests.guides.factories import make_introduction

# Each is about 550 m north of the one before.
PLACES = {
    "St. Émile's Chapel": ("Calm Spiritual", 48.200),
    "Fairground": ("Bouncy Bright", 48.205),
    "Old Keep": ("Dark Heavy", 48.210),
}
LONGITUDE = 16.37
TRACKS = {
    "Hymn": "Calm Spiritual",
    "Psalm": "Calm Spiritual Tender",
    "Lullaby": "Calm",
    "Polka": "Bouncy Bright",
    "Galop": "Bouncy",
    "Dirge": "Dark Heavy",
    "March": "Heavy",
}


def rank_all():
    mark_all()
    run_jobs(rank)


def make_walk(name, places, visit_s=60, **fields):
    walk = Walk.objects.create(name=name, **fields)
    for position, place in enumerate(places):
        Stop.objects.create(walk=walk, place=place, position=position, visit_s=visit_s)
    return walk


def introduce(place, folder, seconds=1, **fields):
    said = write_tune(folder / "said.mp3", place.pk, seconds=seconds).read_bytes()
    return make_introduction(place, text=f"Welcome to {place}.", content=said, **fields)


class Town:
    """Three places on one walk, each with music of its own."""

    def __init__(self):
        self.chapel, self.fair, self.keep = self.places = [
            make_place(name, tags, latitude=latitude, longitude=LONGITUDE, city="Wien")
            for name, (tags, latitude) in PLACES.items()
        ]
        self.tracks = {
            title: make_track(title, f"Composer of {title}", tags=tags, licence="CC0")
            for title, tags in TRACKS.items()
        }
        # At this speed the ways are as short as the visits, so that each stop has music.
        self.walk = make_walk("Up the hill", self.places, speed_km_h=30)
        rank_all()


@pytest.fixture
def town(db):
    return Town()


@pytest.fixture
def url(town, tmp_path):
    """The address of the real ASGI application, serving the town and its audio from a thread."""
    with serving_with_audio(tmp_path) as address:
        yield address
