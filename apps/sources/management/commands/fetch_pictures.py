from argparse import ArgumentParser
from typing import Any

from apps.jobs.commands import BaseCommand
from apps.sources.jobs import fetch_pictures


class Command(BaseCommand):
    help = "Fetches from Wikimedia Commons the pictures that sheets and Wikidata name for places."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--sheets-only", action="store_true", help="take none from Wikidata")

    def handle(self, *, sheets_only: bool, **options: Any) -> None:
        self.run(fetch_pictures, from_graph=not sheets_only, in_one_go=True)
