"""Keeps workers and web processes alive, and hands the workers the jobs that are due."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from django import db
from django.conf import settings
from django.contrib.sessions.models import Session
from django.utils import timezone
from kombu.exceptions import OperationalError as BrokerError

from apps.core.storage import scratch
from apps.jobs import runner
from apps.jobs.models import Job
from apps.jobs.tasks import dispatch
from apps.jobs.workers import worker_name
from placemusic.celery import prune_broker

logger = logging.getLogger(__name__)

TICK_S = 0.1
TIDY_EVERY_S = 10
SESSIONS_AT_ONCE = 900  # So that years of ended sessions keep no writer waiting.
RESTART_AFTER_S = 2  # A process that cannot start must not take a core by trying.


class Child:
    """A command in a process of its own, which calls `end_with_supervisor`."""

    def __init__(self, name: str, *command: str, pass_fds: Sequence[int] = ()) -> None:
        self.name, self.command, self.pass_fds = name, command, pass_fds

    def start(self) -> None:
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "placemusic", *self.command],
            cwd=settings.PACKAGE_DIR.parent,
            env={
                **os.environ,
                "PLACEMUSIC_DATA_DIR": str(settings.DATA_DIR),
                "PLACEMUSIC_MODEL_DIR": str(settings.MODEL_DIR),
            },
            stdin=subprocess.PIPE,
            pass_fds=self.pass_fds,
            process_group=0,  # Ctrl-C reaches the supervisor alone.
        )

    def revive(self) -> None:
        if self.process.poll() is None or time.monotonic() - self.started_at < RESTART_AFTER_S:
            return
        logger.warning("The %s stopped (%s); restarting.", self.name, self.process.poll())
        self.stop(crashed=True)
        self.start()

    def stop(self, *, crashed: bool = False) -> None:
        with self.process, suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)


class Worker(Child):
    def __init__(self, queue: str) -> None:
        super().__init__(f"{queue} worker", "worker", queue, "--supervised")
        self.queue = queue

    def stop(self, *, crashed: bool = False) -> None:
        """End the worker without waiting for its job, which is safe to run again."""
        super().stop()
        with suppress(db.Error):  # Then the job is found to be abandoned later.
            its_jobs = Job.objects.filter(worker=worker_name(self.process.pid))
            runner.release(its_jobs, crashed=crashed)


def end_with_supervisor() -> None:
    """The supervisor holds our stdin open for as long as it lives, however it ends."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def tidy() -> None:
    runner.release_abandoned()
    runner.forget_old()
    prune_broker()
    scratch.clear_abandoned()
    ended = Session.objects.filter(expire_date__lt=timezone.now())
    if keys := list(ended.values_list("pk", flat=True)[:SESSIONS_AT_ONCE]):
        ended.filter(pk__in=keys).delete()


@contextmanager
def supervising(children: Collection[Child]) -> Iterator[None]:
    """Any number of supervisors may hand out the jobs of one queue."""
    stopping = threading.Event()
    queues = [child.queue for child in children if isinstance(child, Worker)]

    def supervise() -> None:
        tidy_at = 0.0
        while not stopping.wait(TICK_S):
            with _trying_again(stopping):
                for child in children:
                    child.revive()
                if queues and time.monotonic() > tidy_at:
                    tidy_at = time.monotonic() + TIDY_EVERY_S
                    tidy()
                if queues:
                    dispatch(queues)

    with ExitStack() as started:
        for child in children:
            child.start()
            started.callback(child.stop)
        thread = threading.Thread(target=supervise, name="supervisor", daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopping.set()
            thread.join()
            db.close_old_connections()


@contextmanager
def _trying_again(stopping: threading.Event) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        is_outage = isinstance(error, db.OperationalError | BrokerError)
        logger.error("Jobs cannot be handed out for now: %s", error, exc_info=not is_outage)
        db.close_old_connections()
        stopping.wait(RESTART_AFTER_S)
