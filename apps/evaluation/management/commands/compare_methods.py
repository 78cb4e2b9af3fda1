import json
from argparse import ArgumentParser
from typing import Any

from apps.core.exceptions import ExpectedError
from apps.evaluation.jobs import compare_methods
from apps.evaluation.models import OfflineReport
from apps.evaluation.reports.offline import sections
from apps.evaluation.reports.sections import Table
from apps.jobs.commands import BaseCommand, positive
from apps.recommendations.results import DEFAULT_LIMIT

LONGEST_LIST = 100


class Command(BaseCommand):
    help = "Compares the methods on coverage, variety and concentration on a few musicians."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--limit", type=positive, default=DEFAULT_LIMIT, help="tracks a list")
        parser.add_argument("--places", type=positive, help="only a sample of this many")
        parser.add_argument("--json", action="store_true")

    def handle(self, *, limit: int, places: int | None, **options: Any) -> None:
        if limit > LONGEST_LIST:
            raise ExpectedError(f"--limit may be at most {LONGEST_LIST}.")
        self.run(compare_methods, list_length=limit, sample=places)
        report = OfflineReport.objects.latest("pk")
        self.stdout.write(as_json(report) if options["json"] else as_text(report))


def as_json(report: OfflineReport) -> str:
    body = {name: getattr(report, name) for name in ("places", "tracks", "list_length")}
    results = [{"method": method, **figures} for method, figures in report.figures.items()]
    return json.dumps(body | {"results": results}, ensure_ascii=False, indent=2)


def as_text(report: OfflineReport) -> str:
    return "\n\n".join(f"{s.title}\n{aligned(s.table)}" for s in sections(report) if s.table)


def aligned(table: Table) -> str:
    rows = [list(map(str, row)) for row in [table.headings, *table.rows]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
