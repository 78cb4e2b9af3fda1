import os
import signal
import threading
import warnings
from argparse import SUPPRESS, ArgumentParser
from contextlib import suppress
from typing import Any

from celery.exceptions import SecurityWarning
from celery.signals import task_postrun

from apps.core.exceptions import ExpectedError
from apps.jobs.commands import BaseCommand
from apps.jobs.models import Queue
from placemusic.celery import app
from placemusic.memory import give_back
from placemusic.supervisor import Worker, end_with_supervisor, supervising


class Command(BaseCommand):
    help = "Runs jobs until Ctrl-C, beside `serve` or on a machine of their own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "queues", nargs="*", metavar="QUEUE", help=f"default: {' '.join(Queue.values)}"
        )
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)

    def handle(self, *, queues: list[str], supervised: bool, **options: Any) -> None:
        if not {*queues} <= {*Queue.values}:
            raise ExpectedError(f"The queues are {', '.join(Queue.values)}.")
        if supervised:
            end_with_supervisor()
            return self.work(*queues)
        queues = queues or Queue.values
        if Queue.RANKING in queues and Queue.EDITS not in queues:  # It is ranking's fast lane.
            queues = [*queues, Queue.EDITS]
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt), supervising([Worker(queue) for queue in queues]):
            self.stdout.write(f"Running the jobs of {', '.join(queues)} (Ctrl-C stops it)")
            self.stdout.flush()
            threading.Event().wait()
        return self.stdout.write("Stopped.")

    def work(self, queue: str) -> None:
        if queue == Queue.ANALYSIS:
            os.nice(10)  # Analysis takes every core, and pages and rankings come first.
        os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would load the whole admin.
        # Celery warns root users of what a message could run. Ours carry only a job's id.
        warnings.simplefilter("ignore", SecurityWarning)
        task_postrun.connect(give_back)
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
