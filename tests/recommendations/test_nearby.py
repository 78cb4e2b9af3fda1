import numpy as np
import pytest
from django.core.management import call_command

from apps.catalog.geo import distance_m
from apps.catalog.models import Place
from apps.recommendations.nearby import nearby, nearest
from tests.factories import make_place, make_track


def test_distances_agree_with_known_ones():
    assert distance_m(0, 0, 90, 0) == pytest.approx(10_007_557, abs=1)
    assert distance_m(0, 179.5, 0, -179.5) == pytest.approx(111_195, abs=1)
    assert distance_m(10, 20, -10, -160) == pytest.approx(20_015_114, abs=1)
    assert distance_m(90, 0, 90, 123) == pytest.approx(0, abs=1e-6)


def test_the_nearest_are_those_of_a_full_search_at_the_poles_and_across_180(db):
    random = np.random.default_rng(0)
    centres = [(90, 0), (-90, 45), (89.99, 170), (0, 180), (-17, -180), (65, 179.99), (51, 0)]

    def near(centre):
        latitude, longitude = centre + random.normal(size=2) * 10 ** random.uniform(-4, 1.5)
        return float(np.clip(latitude, -90, 90)), float((longitude + 180) % 360 - 180)

    positions = {near(centre) for centre in centres * 60} | {(0, 180), (-17, -180)}
    Place.objects.bulk_create(Place(name="P", latitude=y, longitude=x) for y, x in positions)
    for here in centres + [near(centre) for centre in centres * 30]:
        radius_m = 10 ** random.uniform(1, 7.5)
        distances = sorted(distance_m(*here, *position) for position in positions)
        expected = [distance for distance in distances if distance <= radius_m][:5]
        found = [spot.distance_m for spot in nearest(*here, radius_m, 5)]
        assert found == pytest.approx(expected, abs=1e-3)


def test_places_come_with_their_music_in_a_fixed_number_of_queries(db, django_assert_num_queries):
    make_track("Air", tags="Calm")
    make_track("Riff", tags="Heavy")
    make_place("Draft", "Calm", latitude=0, longitude=0, is_published=False)
    make_place("Forge", "Heavy", latitude=0, longitude=0.002)
    make_place("Chapel", "Calm", latitude=0.001, longitude=0)
    call_command("rank", "--all")
    with django_assert_num_queries(5):
        found = nearby(0, 0, radius_m=500).results
    assert [(p.name, round(p.distance_m), p.answer.results[0].track.title) for p in found] == [
        ("Chapel", 111, "Air"),
        ("Forge", 222, "Riff"),
    ]


def test_an_empty_answer_says_why(db):
    make_place("Draft", latitude=0, longitude=0, is_published=False)
    assert nearby(0, 0, radius_m=500).missing == "No published place has a position yet."
    make_place("Chapel", latitude=0.03, longitude=0)
    assert nearby(0, 0, radius_m=1000).missing == (
        "No place is within 1 km. The nearest is Chapel, 3.3 km away."
    )
