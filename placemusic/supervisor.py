"""Keeps one worker per queue alive, and hands them the jobs that are due."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings

from apps.jobs import running
from apps.jobs.models import Job, Queue
from apps.jobs.tasks import dispatch
from placemusic.celery import prune_broker

logger = logging.getLogger(__name__)

TICK_S = 0.1
TIDY_EVERY_S = 10
RESTART_AFTER_S = 2  # A worker that cannot start must not take a core by trying.


class Worker:
    def __init__(self, queue: str) -> None:
        self.queue = queue
        self.start()

    def start(self) -> None:
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "placemusic", "worker", self.queue, "--supervised"],
            cwd=settings.PACKAGE_DIR.parent,
            env={
                **os.environ,
                "PLACEMUSIC_DATA_DIR": str(settings.DATA_DIR),
                "PLACEMUSIC_MODEL_DIR": str(settings.MODEL_DIR),
            },
            stdin=subprocess.PIPE,
            process_group=0,  # Ctrl-C reaches the supervisor alone.
        )

    def revive(self) -> None:
        if self.process.poll() is None or time.monotonic() - self.started_at < RESTART_AFTER_S:
            return
        logger.warning("The %s worker stopped (%s); restarting.", self.queue, self.process.poll())
        self.stop(crashed=True)
        self.start()

    def stop(self, *, crashed: bool = False) -> None:
        """End the worker without waiting for its job, which is safe to run again."""
        with self.process, suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        its_jobs = Job.objects.filter(worker=running.worker_name(self.process.pid))
        running.release(its_jobs, crashed=crashed)


@contextmanager
def supervised_workers() -> Iterator[None]:
    stopping = threading.Event()
    workers = [Worker(queue) for queue in Queue.values]

    def supervise() -> None:
        tidy_at = 0.0
        while not stopping.wait(TICK_S):
            try:
                for worker in workers:
                    worker.revive()
                dispatch()
                if time.monotonic() > tidy_at:
                    tidy_at = time.monotonic() + TIDY_EVERY_S
                    running.release_abandoned()
                    running.forget_old()
                    prune_broker()
            except Exception:
                logger.exception("Jobs could not be handed out; trying again.")
                stopping.wait(RESTART_AFTER_S)

    thread = threading.Thread(target=supervise, name="supervisor", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
        for worker in workers:
            worker.stop()
