from types import SimpleNamespace

import pytest

from tests.api.conftest import api, served, writer  # noqa: F401
from tests.guides.factories import east, make_tracks, make_walk, place_at


@pytest.fixture
def town(db):
    """A fair, and three minutes on a memorial, with enough music for a walk between them."""
    fair = place_at(east(0), "Fair", "Bouncy Bright", city="Zürich", country="CH")
    memorial = place_at(east(180), "Memorial", "Sad Dark", city="Zurich")
    return SimpleNamespace(
        fair=fair,
        memorial=memorial,
        bouncy=make_tracks(8, "Bouncy Bright", composer="Jo Jig"),
        sad=make_tracks(12, "Sad Dark", genre="Classical"),
        walk=make_walk(fair, memorial),
    )
