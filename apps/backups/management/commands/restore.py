import os
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings

from apps.backups.restore import restore
from apps.jobs.commands import BaseCommand
from apps.jobs.progress import TerminalProgress


class Command(BaseCommand):
    help = "Makes this site the one in a backup, on whichever database and storage are set."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `backup` wrote")
        parser.add_argument(
            "--overwrite", action="store_true", help="replace all the data that the site holds"
        )

    def handle(self, *, file: Path, overwrite: bool, **options: Any) -> None:
        with closing(TerminalProgress()) as progress:
            manifest = restore(file, progress, overwrite=overwrite)
        lines = [f"Restored {manifest.summary}, as of {manifest.created_at:%Y-%m-%d %H:%M} UTC."]
        key_file = settings.DATA_DIR / "secret_key"
        if os.environ.get("PLACEMUSIC_SECRET_KEY", "") not in {"", key_file.read_text()}:
            lines.append(
                f"PLACEMUSIC_SECRET_KEY is not the backup's key, which is now in {key_file}. "
                "Set it to that, or everybody is signed out and visitors count as new."
            )
        self.stderr.write("\n".join(filter(None, [*lines, manifest.faults])), style_func=str)
