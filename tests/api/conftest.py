import socket
import threading

import pytest
import uvicorn
from django.core.management import call_command

from apps.catalog.audio.metadata import content_hash, probe
from apps.catalog.models import Rights
from apps.imports.item_edits import ApiClient, add_track
from tests.api.clients import client_with_key
from tests.factories import make_place, make_track, tag_ids, write_tune


@pytest.fixture
def api(db):
    return client_with_key()


@pytest.fixture
def writer(db):
    return client_with_key("--scopes", "write")


@pytest.fixture
def church(db, tmp_path):
    """A ranked place, whose best track has real audio."""
    tune = write_tune(tmp_path / "air.wav", seconds=1)
    values = {"title": "Air", "composers": ["Bach"], "genre": "Classical", "licence": "CC0"}
    values |= {"tags": set(tag_ids("Calm Spiritual")), "loudness_lufs": -15.6}
    values |= {"voice": "instrumental"}
    add_track(probe(tune, content_hash(tune)), values, ApiClient("Tests", "tests"))
    make_track("Blue", performer="Trio", tags="Calm Dark", genre="Jazz", duration_s=400)
    make_track("Secret", tags="Spiritual Dark Strong", genre="Folk", rights=Rights.WITHHELD)
    make_track("Jig", tags="Bouncy", genre="Folk")
    place = make_place(
        "St. Thomas Church",
        "Calm Spiritual",
        city="Leipzig",
        country="DE",
        latitude=51.3393,
        longitude=12.3726,
    )
    call_command("rank", "--all")
    return place


@pytest.fixture
def served(db):
    """The address of the real ASGI application, on the test's database."""
    from placemusic.asgi import application

    server = uvicorn.Server(uvicorn.Config(application, lifespan="off", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = server.force_exit = True
        thread.join()
