import os
import signal
import sys
import threading
import warnings
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning

from apps.jobs.commands import BaseCommand
from apps.jobs.models import Queue
from placemusic.celery import app


class Command(BaseCommand):
    help = "Runs the jobs of one queue. `serve` starts one of these for each queue."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=Queue.values)
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)

    def handle(self, *, queue: str, supervised: bool, **options: Any) -> None:
        if supervised:
            threading.Thread(target=end_with_supervisor, daemon=True).start()
        if queue == Queue.ANALYSIS:
            os.nice(10)  # Analysis takes every core, and pages and rankings come first.
        os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would load the whole admin.
        # Celery warns root users of what a message could run. Ours carry only a job's id.
        warnings.simplefilter("ignore", SecurityWarning)
        app.Worker(
            queues=[queue],
            hostname=f"{queue}@%h",
            pool="solo",
            concurrency=1,
            quiet=True,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        ).start()


def end_with_supervisor() -> None:
    """The supervisor holds our stdin open for as long as it lives, however it ends."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(0, signal.SIGKILL)
