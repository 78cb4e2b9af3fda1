import asyncio
import fcntl
import gc
import logging
import secrets
import signal
import socket
import subprocess
import sys
import threading
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import uvicorn
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection

from apps.core.exceptions import ExpectedError
from apps.core.transactions import locked
from apps.demo.lifecycle import request_demo
from apps.jobs.commands import BaseCommand, positive
from apps.jobs.models import Queue
from placemusic.memory import share_one_heap
from placemusic.supervisor import Child, Worker, end_with_supervisor, supervising
from placemusic.warm_up import warm_up

NEEDS_REDIS = (
    "Several web processes need PLACEMUSIC_REDIS_URL, to share games and rate limits. "
    "Set it, or leave --processes out."
)
FINISH_REQUESTS_S = 2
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
        parser.add_argument("--web-only", action="store_true", help="leave the jobs to `worker`")
        parser.add_argument(
            "--processes", type=positive, default=1, help="web processes; several need Redis"
        )
        parser.add_argument("--supervised", type=int, help=SUPPRESS)  # The listening socket.

    def handle(self, *, host: str, supervised: int | None, **options: Any) -> None:
        share_one_heap()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            if supervised is not None:
                end_with_supervisor()
                listener = socket.socket(fileno=supervised)
                self.prepare(host, listener).run([listener])
            else:
                self.lead(host, **options)
        if supervised is None:
            self.stdout.write("Stopped.")

    def lead(
        self, host: str, *, port: int, processes: int, web_only: bool, demo: bool, **options: Any
    ) -> None:
        if processes > 1 and not settings.REDIS_URL:
            raise ExpectedError(NEEDS_REDIS)
        with serving_lock(), listen(host, port) as listener:
            children: list[Child] = [] if web_only else [Worker(queue) for queue in Queue.values]
            if processes > 1:
                children += [WebProcess(host, listener) for _ in range(processes)]
            server = self.prepare(host, listener) if processes == 1 else None
            self.greet(host, listener)
            if demo:
                self.stdout.write(request_demo())
            self.stdout.flush()
            connection.close()
            with supervising(children):
                server.run([listener]) if server else threading.Event().wait()

    def prepare(self, host: str, listener: socket.socket) -> uvicorn.Server:
        if is_on_every_address(listener) and not settings.PUBLIC_HOSTS:
            settings.ALLOWED_HOSTS.append("*")
        settings.ALLOWED_HOSTS.append(name_of(host, listener))
        config = uvicorn.Config(
            "placemusic.asgi:application",
            lifespan="off",
            log_config=None,
            access_log=False,
            forwarded_allow_ips=settings.TRUSTED_PROXIES,
            timeout_graceful_shutdown=FINISH_REQUESTS_S,
            **SOCKET_OPTIONS,
        )
        config.load()
        logging.getLogger("uvicorn.error").addFilter(is_not_from_stopping)
        self.check()  # Also loads every view, so that the first visitor does not wait.
        gc.freeze()
        threading.Thread(target=warm_up, name="warm-up", daemon=True).start()
        sys.setswitchinterval(SWITCH_THREADS_EVERY_S)
        return uvicorn.Server(config)

    def greet(self, host: str, listener: socket.socket) -> None:
        address = f"http://{name_of(host, listener)}:{listener.getsockname()[1]}"
        self.stdout.write(f"placemusic is at {address}/admin/ (Ctrl-C stops it)")
        self.stdout.write(f"Data folder: {settings.DATA_DIR}")
        if password := create_first_user():
            self.stdout.write(f"Username: admin\nPassword: {password}\nIt is shown only this once.")
        else:
            self.stdout.write("Lost the admin password? Run the command `changepassword admin`.")


class WebProcess(Child):
    def __init__(self, host: str, listener: socket.socket) -> None:
        command = ["serve", f"--host={host}", f"--supervised={listener.fileno()}"]
        super().__init__("web process", *command, pass_fds=[listener.fileno()])

    def stop(self, *, crashed: bool = False) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(FINISH_REQUESTS_S + 1)
        super().stop()


@locked("first user")
def create_first_user() -> str | None:
    """Return the password, if the site had no user. Of servers started together, one gets it."""
    if User.objects.exists():
        return None
    password = secrets.token_urlsafe(12)
    User.objects.create_superuser("admin", password=password)
    return password


def is_on_every_address(listener: socket.socket) -> bool:
    return listener.getsockname()[0] in {"0.0.0.0", "::"}


def name_of(host: str, listener: socket.socket) -> str:
    if is_on_every_address(listener):
        return "localhost"
    return f"[{host}]" if ":" in host else host


def is_not_from_stopping(record: logging.LogRecord) -> bool:
    """Ctrl-C cuts off a track that is playing, which is no fault."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


@contextmanager
def serving_lock() -> Iterator[None]:
    """Show that the data folder is being served. Only servers with Redis may share one."""
    with (settings.DATA_DIR / "serve.lock").open("a") as lock:
        try:
            mode = fcntl.LOCK_SH if settings.REDIS_URL else fcntl.LOCK_EX
            fcntl.flock(lock, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ExpectedError(f"A server is already running on {settings.DATA_DIR}.") from None
        yield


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
