"""What every placemusic command shares."""

from argparse import ArgumentTypeError
from contextlib import closing
from typing import Any

from django.core import management

from apps.core.exceptions import Cancelled, ExpectedError
from apps.jobs.kinds import JobKind
from apps.jobs.progress import TerminalProgress
from apps.jobs.runner import run_here


class BaseCommand(management.BaseCommand):
    requires_system_checks = []  # They load the admin and the API, which takes most of a second.

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except ExpectedError as error:
            raise management.CommandError(error) from error
        except Cancelled:
            raise management.CommandError("The job was cancelled in the admin.") from None

    def run(self, kind: JobKind, **arguments: Any) -> None:
        """Run a job here, with its progress on stderr and its row in the admin."""
        with closing(TerminalProgress()) as progress:
            job = run_here(kind, progress, **arguments)
        self.stderr.write(f"{job.title}: {job.summary or 'nothing to do'}.", style_func=str)


def positive(text: str) -> int:
    """An argument type for limits."""
    if (number := int(text)) < 1:
        raise ArgumentTypeError("must be at least 1")
    return number
