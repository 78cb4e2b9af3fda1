import io
import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.catalog.geo import distance_m
from apps.core.exceptions import ExpectedError
from apps.guides import gpx
from apps.guides.itineraries import checked_itinerary, itinerary_of
from apps.guides.models import Stop
from apps.guides.planning.lines import split_at_180
from apps.guides.planning.routes import Route
from tests.guides.factories import east, gpx_of, place_at


def read(data):
    return gpx.read_route("walk.gpx", io.BytesIO(data))


def follow(data):
    route = read(data)
    itinerary = checked_itinerary(gpx.stops_along(route, 50, 60), route, 4)
    return [stop.place.name for stop in itinerary.stops], [round(m) for m in itinerary.ways_m]


@pytest.mark.parametrize("kind", ["trkpt", "rtept", "wpt"])
@pytest.mark.parametrize("longitude", [10, 179.996])
def test_the_published_places_that_a_line_passes_become_stops_in_order(db, kind, longitude):
    place_at(east(700, -40, longitude), "Second")
    place_at(east(200, 30, longitude), "Third by name")
    place_at(east(400, 80, longitude), "Too far")
    place_at(east(500, 0, longitude), "Draft", is_published=False)
    one, two = ([east(m, 0, longitude) for m in ends] for ends in [(0, 600), (650, 1000)])

    assert follow(gpx_of(one, two, kind=kind)) == (["Third by name", "Second"], [200, 505, 300])


def test_a_track_goes_before_a_route_and_waypoints_in_the_same_file():
    track, others = [east(0), east(100)], [east(5000), east(6000)]
    data = gpx_of(others, kind="rtept")[:-6] + gpx_of(track).partition(b">")[2]
    assert read(b"\n " + data) == [pytest.approx(point, abs=1e-6) for point in track]


def test_a_place_passed_twice_is_a_stop_where_it_is_first_passed(db):
    place_at(east(0, 15), "Start and end")
    place_at(east(300, 18), "Nearer to the way back")
    there_and_back = [east(0), east(500), east(1000), east(1000, 20), east(500, 20), east(0, 20)]

    names, ways_m = follow(gpx_of(there_and_back))

    assert (names, ways_m) == (["Start and end", "Nearer to the way back"], [0, 300, 1720])


def test_a_loop_may_stop_again_where_it_began_and_a_stop_off_it_is_a_detour(db):
    home, far = place_at(east(0)), place_at(east(200, -150))
    square = [east(0), east(400), east(400, 400), east(0, 400), east(0)]
    ways_m = itinerary_of([Stop(place=place) for place in (home, far, home)], square, 4).ways_m
    assert ways_m == pytest.approx([0, 300, 1500, 0], abs=1)


def test_a_route_may_cross_a_pole(db):
    place_at((90, 0), "Pole")
    assert follow(gpx_of([(89.999, 20), (89.999, -160)])) == (["Pole"], [111, 111])


def test_a_huge_track_is_thinned_and_keeps_its_length():
    turns = [2 * math.pi * step / 20_000 for step in range(20_001)]
    route = read(gpx_of([east(9000 * math.cos(t), 9000 * math.sin(t)) for t in turns]))
    assert len(route) <= gpx.MAX_ROUTE_POINTS
    assert Route(route).length_m == pytest.approx(2 * math.pi * 9000, rel=1e-3)


def test_standing_still_adds_no_distance():
    jitter = [east(step % 2 * 4, step % 3 * 2) for step in range(500)]
    assert Route(read(gpx_of([*jitter, east(100)]))).length_m == pytest.approx(100, abs=1)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not well-formed"),
        (b"name,lat\n", "not well-formed"),
        (b'<?xml version="1.0" encoding="nonsense"?><gpx/>', "not well-formed"),
        (b"<kml/>", "not GPX"),
        (b'<!DOCTYPE gpx [<!ENTITY a "b">]><gpx>&a;</gpx>', "entities"),
        (b"<gpx>" + b"<a>" * 100, "too many elements"),
        (gpx_of([(1, 2)]), "two or more points"),
        (gpx_of([(1, 2), ("", 2)]), "point 2 lacks"),
        (gpx_of([(1, 2), ("nan", 2)]), "not on Earth"),
        (gpx_of([(139.7, 35.7)]), "swapped"),
        (gpx_of([east(0), east(101_000)]), "at most 100 km"),
    ],
)
def test_a_faulty_file_is_refused_with_the_reason(data, message):
    with pytest.raises(ExpectedError, match=message):
        follow(data)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_POINTS", "MAX_STOPS"])
def test_a_file_past_a_limit_is_refused(db, monkeypatch, limit):
    for metres in (0, 100, 200):
        place_at(east(metres), tags="")
    monkeypatch.setattr(gpx, limit, 2)
    with pytest.raises(ExpectedError, match="at most"):
        follow(gpx_of([east(0), east(100), east(200)]))


metres = st.floats(-2000, 2000)
points = st.builds(east, metres, metres, st.just(180))


@given(st.lists(points, min_size=2, max_size=6), st.lists(points, max_size=6))
def test_places_are_passed_and_laid_out_as_a_walker_would_find_them(line, places):
    route = Route(line)
    alongs_m = [spot.along_m for spot in route.spots(places, 50)]
    assert route.length_m == pytest.approx(
        sum(distance_m(*a, *b) for a, b in pairwise(line)), abs=1
    )
    assert all(0 <= along_m <= route.length_m + 1e-6 for along_m in alongs_m)
    assert [spot.off_m for spot in route.spots(line, 5)] == pytest.approx([0] * len(line), abs=5)
    at_corners = [n for n, p in enumerate(places) if any(distance_m(*p, *c) < 299 for c in line)]
    assert set(at_corners) <= set(route.passed(places, 300))


@given(st.lists(points, min_size=2, max_size=6))
def test_no_piece_of_a_split_line_crosses_180(line):
    for piece in split_at_180(line):
        assert len(piece) >= 2
        assert all(abs(a[1] - b[1]) < 1 and abs(b[1]) <= 180 for a, b in pairwise(piece))
