import asyncio
import gc
import logging
import secrets
import signal
import socket
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import uvicorn
from django.conf import settings
from django.contrib.auth.models import User
from filelock import FileLock, Timeout

from apps.curation.demo.lifecycle import request_demo
from apps.jobs.commands import BaseCommand
from apps.jobs.errors import ExpectedError
from placemusic.supervisor import supervised_workers

# At Python's 5 ms, a guess waits that long at each of its steps for any thread that is busy.
SWITCH_THREADS_EVERY_S = 0.0003
SOCKET_OPTIONS: dict[str, Any] = {
    "ws_max_size": 4096,
    # A phone that sleeps never says goodbye.
    "ws_ping_interval": 10,
    "ws_ping_timeout": 10,
    "ws_per_message_deflate": False,  # The messages are small, and each compressor is not.
}


class Command(BaseCommand):
    help = "Runs the web server and the job workers until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument("--demo", action="store_true", help="load the demo into an empty site")

    def handle(self, *, host: str, port: int, demo: bool, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt), only_server(), listen(host, port) as listener:
            config = uvicorn.Config(
                "placemusic.asgi:application",
                lifespan="off",
                log_config=None,
                access_log=False,
                forwarded_allow_ips=settings.TRUSTED_PROXIES,
                timeout_graceful_shutdown=2,
                **SOCKET_OPTIONS,
            )
            config.load()
            logging.getLogger("uvicorn.error").addFilter(is_not_from_stopping)
            self.check()  # Also loads every view, so that the first visitor does not wait.
            self.greet(host, listener)
            if demo:
                self.stdout.write(request_demo())
            self.stdout.flush()
            gc.freeze()
            sys.setswitchinterval(SWITCH_THREADS_EVERY_S)
            with supervised_workers():
                uvicorn.Server(config).run([listener])
        self.stdout.write("Stopped.")

    def greet(self, host: str, listener: socket.socket) -> None:
        bound_to, port = listener.getsockname()[:2]
        if bound_to in {"0.0.0.0", "::"}:
            if not settings.PUBLIC_HOSTS:
                settings.ALLOWED_HOSTS.append("*")
            host = "localhost"
        name = f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append(name)

        self.stdout.write(f"placemusic is at http://{name}:{port}/admin/ (Ctrl-C stops it)")
        self.stdout.write(f"Data folder: {settings.DATA_DIR}")
        if User.objects.exists():
            self.stdout.write("Lost the admin password? Run the command `changepassword admin`.")
        else:
            password = secrets.token_urlsafe(12)
            User.objects.create_superuser("admin", password=password)
            self.stdout.write(f"Username: admin\nPassword: {password}\nIt is shown only this once.")


def is_not_from_stopping(record: logging.LogRecord) -> bool:
    """Ctrl-C cuts off a track that is playing, which is no fault."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


@contextmanager
def only_server() -> Iterator[None]:
    try:
        with FileLock(settings.DATA_DIR / "serve.lock", blocking=False):
            yield
    except Timeout:
        raise ExpectedError(f"A server is already running on {settings.DATA_DIR}.") from None


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise ExpectedError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port."
        ) from error
    # Connections inherit this; without it, every small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
