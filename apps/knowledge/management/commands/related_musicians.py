import json
from argparse import ArgumentParser
from typing import Any

from apps.jobs.commands import BaseCommand, positive
from apps.knowledge.rdf.iris import iri_of
from apps.knowledge.related_musicians import related_musicians


class Command(BaseCommand):
    help = "List the graph's musicians who are most related to a place in the graph."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("iri", metavar="IRI")
        parser.add_argument("--limit", type=positive, default=10)
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(self, *, iri: str, limit: int, as_json: bool, **options: Any) -> None:
        found = related_musicians(iri, limit)
        if not found:
            self.stderr.write(f"The graph ties no musician to {iri}.", style_func=str)
        if as_json:
            results = [
                {
                    "iri": iri_of(musician.key),
                    "name": musician.name,
                    "score": round(musician.score, 6),
                    "paths": [path.sentence for path in musician.paths],
                    "sources": [path.statement.source for path in musician.paths],
                }
                for musician in found
            ]
            self.stdout.write(json.dumps({"results": results}, ensure_ascii=False, indent=2))
            return
        for position, musician in enumerate(found, 1):
            self.stdout.write(f"{position}. {musician.name} ({musician.score:.3f})")
            for path in musician.paths:
                self.stdout.write(f"   {path.sentence} [{path.statement.source}]")
