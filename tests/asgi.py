"""The real ASGI application, which alone sends audio, on the tests' database."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import uvicorn
from django.core.files import File
from django.db import connections

from apps.catalog.models import Track
from tests.factories import write_tune
from tests.sites import wait_for


def give_tunes(folder, seconds=30):
    with write_tune(folder / "tune.wav", seconds=seconds, rate=8000).open("rb") as tune:
        for track in Track.objects.all():
            track.playable_audio.save("tune.wav", File(tune), save=False)
            Track.objects.filter(pk=track.pk).update(playable_audio=track.playable_audio.name)


@contextmanager
def serving(port=0):
    """Yield the address of a server that runs in a thread."""
    from placemusic.asgi import application

    config = uvicorn.Config(application, lifespan="off", log_config=None, access_log=False)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", port)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            wait_for(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def serving_with_audio(folder):
    """Give every track a tune, and serve it."""
    give_tunes(folder)
    return serving()


def beside_the_browser(work):
    """Playwright runs an event loop in the test's thread, where Django refuses to query."""
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(work).result()
        finally:
            pool.submit(connections.close_all)
