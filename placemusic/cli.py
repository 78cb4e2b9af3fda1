"""The entry point behind both `placemusic` and `manage.py`."""

import gc
import os
import sys

import django
from django.core.management import execute_from_command_line

# These describe the code or manage the schema themselves.
NEED_NO_DATABASE = {
    "check",
    "evaluate_tagger",
    "fetch_models",
    "help",
    "makemigrations",
    "restore",
    "showmigrations",
    "version",
}


def main() -> None:
    gc.set_threshold(20_000)  # At Python's 700, collecting is a third of reading a catalogue.
    os.environ["DJANGO_SETTINGS_MODULE"] = "placemusic.settings"
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # CSV and JSON.
    os.environ.setdefault("PGAPPNAME", "placemusic")  # So `restore` sees who uses the database.
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    try:
        if command in NEED_NO_DATABASE or {"-h", "--help", "--version"} & {*sys.argv}:
            execute_from_command_line()
        else:
            run_on_database(command)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # As in `export_places | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)


def run_on_database(command: str) -> None:
    django.setup()
    from django.db import DatabaseError

    from apps.curation.backups import upgrading
    from apps.jobs.errors import ExpectedError

    try:
        if command == "migrate":
            with upgrading.migrating_by_hand():
                return execute_from_command_line()
        # A backup is of the site as it is, so it can be made just before an upgrade.
        upgrading.bring_up_to_date(only_if_new=command == "backup")
    except ExpectedError as error:
        sys.exit(str(error))
    except DatabaseError as error:
        sys.exit(f"The database cannot be used: {error}")
    return execute_from_command_line()
