from argparse import ArgumentParser
from typing import Any

from apps.jobs.commands import BaseCommand
from apps.recommendations.jobs import rank
from apps.recommendations.models import StaleMark


class Command(BaseCommand):
    help = "Links names to the graph and recomputes the rankings that are stale."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--all", action="store_true", help="also those that are not stale")

    def handle(self, **options: Any) -> None:
        if options["all"]:
            StaleMark.objects.create()
        self.run(rank, refresh=True)
