from argparse import ArgumentParser
from typing import Any

from apps.jobs.commands import BaseCommand
from apps.jobs.progress import Progress
from apps.knowledge.links import link_catalogue
from apps.knowledge.rdf_export import FORMATS, catalogue_as


class Command(BaseCommand):
    help = "Write the catalogue, and its links to the knowledge graph, as RDF on stdout."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=FORMATS, default="turtle")

    def handle(self, **options: Any) -> None:
        link_catalogue(Progress())
        for part in catalogue_as(options["format"]):
            self.stdout.write(part, ending="")
