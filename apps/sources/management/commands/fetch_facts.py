from argparse import ArgumentParser
from typing import Any

from apps.jobs.commands import BaseCommand
from apps.sources.jobs import fetch_facts
from apps.sources.models import Answer


class Command(BaseCommand):
    help = "Links every musician and place to Wikidata, and fetches the facts that are new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--afresh", action="store_true", help="ask about everything again")

    def handle(self, *, afresh: bool, **options: Any) -> None:
        if afresh:
            Answer.objects.all().delete()
        self.run(fetch_facts, in_one_go=True)
