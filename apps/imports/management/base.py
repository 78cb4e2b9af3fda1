"""What the import commands share, and the export commands."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from apps.core.exceptions import ExpectedError
from apps.jobs.commands import BaseCommand
from apps.jobs.kinds import JobKind


class ImportCommand(BaseCommand):
    job: JobKind
    source = "FILE"
    options: dict[str, dict[str, Any]]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", metavar=self.source, type=Path)
        parser.add_argument("--dry-run", action="store_true", help="report, and change nothing")
        for name, details in self.options.items():
            parser.add_argument(f"--{name}", **details)

    def handle(self, *, path: Path, dry_run: bool, **given: Any) -> None:
        options = self.job_options(given)
        self.run(self.job, path=str(path.absolute()), dry_run=dry_run, **options)
        if dry_run:
            self.stderr.write("This was a dry run: nothing was changed.", style_func=str)

    def job_options(self, given: dict[str, Any]) -> dict[str, Any]:
        return {name: given[name] for name in self.options}


class ExportCommand(BaseCommand):
    resource: Any

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--xlsx", metavar="FILE", type=Path, help="write this workbook instead")

    def handle(self, *, xlsx: Path | None, **options: Any) -> None:
        if xlsx is None:
            text = self.resource().export().export("csv", lineterminator="\n")
            self.stdout.write(text, ending="")
            return
        try:
            xlsx.write_bytes(self.resource().sheet("xlsx"))
        except OSError as error:
            raise ExpectedError(f"{xlsx}: {error.strerror}.") from error


OVERWRITE = {"action": "store_true", "help": "also replace what a curator has edited since"}
