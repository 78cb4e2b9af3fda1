from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import Any

from apps.backups.backup import back_up
from apps.core.exceptions import ExpectedError
from apps.jobs.commands import BaseCommand
from apps.jobs.progress import TerminalProgress


class Command(BaseCommand):
    help = "Writes the database, the media and the secret key to one file. The site may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a zip to write, or an earlier one to replace")

    def handle(self, *, file: Path, **options: Any) -> None:
        with closing(TerminalProgress()) as progress:
            written, manifest = back_up(file, progress)
        self.stderr.write(f"Backed up {manifest.summary} to {written}", style_func=str)
        if manifest.faults:
            raise ExpectedError(manifest.faults)
