"""The real ASGI application, which alone sends audio, on the tests' database."""

import socket
import threading
from contextlib import contextmanager

import uvicorn
from django.core.files import File

from apps.catalog.models import Track
from tests.factories import write_tune
from tests.sites import wait_for


@contextmanager
def serving_with_audio(folder):
    """Give every track a tune, and yield the address of a server that runs in a thread."""
    from placemusic.asgi import application

    with write_tune(folder / "tune.wav", seconds=30, rate=8000).open("rb") as tune:
        for track in Track.objects.all():
            track.playable_audio.save("tune.wav", File(tune), save=False)
            Track.objects.filter(pk=track.pk).update(playable_audio=track.playable_audio.name)
    config = uvicorn.Config(application, lifespan="off", log_config=None, access_log=False)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        wait_for(lambda: server.started)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()
