import pytest

from apps.recommendations import library
from apps.recommendations.models import Method
from apps.recommendations.results import recommend
from tests.factories import make_place, make_track


@pytest.mark.django_db
def test_a_method_of_tags_does_not_read_the_graph():
    place = make_place(tags="Calm")
    make_track("Air", "Bach", tags="Calm")
    make_track("Gigue", "Bach", tags="Bouncy")
    assert recommend(place, Method.TAG).results
    assert "relatedness" not in vars(library.current_library().tracks)
