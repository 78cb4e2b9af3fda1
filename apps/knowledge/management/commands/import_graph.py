from argparse import ArgumentParser
from typing import Any

from apps.catalog.models import Place
from apps.core.exceptions import ExpectedError
from apps.jobs.commands import BaseCommand
from apps.jobs.progress import Progress
from apps.knowledge.jobs import import_files
from apps.knowledge.links import link_catalogue


class Command(BaseCommand):
    help = "Import RDF files in DBpedia's or Wikidata's vocabulary, each as a source of facts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "files",
            nargs="+",
            metavar="FILE",
            help="N-Triples, Turtle, RDF/XML or JSON-LD; plain, or as .gz, .bz2 or .xz",
        )
        parser.add_argument("--name", help="the source to create or replace (for one file)")

    def handle(self, *, files: list[str], name: str | None, **options: Any) -> None:
        if name and len(files) > 1:
            raise ExpectedError("--name names one source, so give it one file.")
        self.run(import_files, paths=[str(file) for file in files], name=name)
        # With no server to do it, so that `autotag` finds what the graph says that places are.
        link_catalogue(Progress(), Place.objects.values_list("pk", flat=True))
