import io
from argparse import ArgumentParser, ArgumentTypeError
from datetime import date
from typing import Any

from apps.core.exceptions import ExpectedError
from apps.jobs.commands import BaseCommand
from apps.plays import reports


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError("must be a day such as 2027-01-31") from None


class Command(BaseCommand):
    help = "Writes the plays of each day, place and track as CSV on stdout, with ISRC and credits."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--from", dest="first", metavar="DAY", type=day, help="the first day")
        parser.add_argument("--to", dest="last", metavar="DAY", type=day, help="the last day")
        parser.add_argument("--totals", action="store_true", help="write one row for each track")

    def handle(self, *, first: date | None, last: date | None, totals: bool, **given: Any) -> None:
        if first and last and first > last:
            raise ExpectedError("The period ends before it begins.")
        counts = reports.counts_between(first, last)
        reports.write_plays(text := io.StringIO(), counts, totals=totals)
        self.stdout.write(text.getvalue(), ending="")
