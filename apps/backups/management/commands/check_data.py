from argparse import ArgumentParser
from contextlib import closing
from typing import Any

from apps.backups.integrity import check_files
from apps.core.exceptions import ExpectedError
from apps.jobs.commands import BaseCommand
from apps.jobs.progress import TerminalProgress

MEND = (
    "Copy each missing or altered file from the media/ folder of a backup, which is a zip, "
    "or delete its row and add it again."
)
TIDY = "Nothing uses an orphaned file. `check_data --delete-orphans` deletes them."


class Command(BaseCommand):
    help = "Finds stored files that are missing, altered or orphaned. The site may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--delete-orphans", action="store_true", help="delete the files that nothing uses"
        )

    def handle(self, *, delete_orphans: bool, **options: Any) -> None:
        with closing(TerminalProgress()) as progress:
            found = check_files(progress, delete_orphans=delete_orphans)
        for fault, rows in [("missing", found.missing), ("altered", found.altered)]:
            for name, row in rows.items():
                self.stdout.write(f"{fault}: {name} ({row})")
        for fault, names in [("orphaned", found.orphaned), ("deleted", found.deleted)]:
            for name in names:
                self.stdout.write(f"{fault}: {name.encode(errors='replace').decode()}")

        if not (found.missing or found.altered or found.orphaned):
            self.stdout.write(f"All is well. Files checked: {found.checked:,}.")
            return
        lines = [
            f"{len(found.missing):,} missing, {len(found.altered):,} altered, "
            f"{len(found.orphaned):,} orphaned."
        ]
        if found.missing or found.altered:
            lines.append(MEND)
        if found.orphaned:
            lines.append("An import is at work: try again after it." if delete_orphans else TIDY)
        raise ExpectedError("\n".join(lines))
