"""The entry point behind both `placemusic` and `manage.py`."""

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
    "migrate",
    "showmigrations",
    "version",
}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "placemusic.settings"
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # CSV and JSON.
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    try:
        if command not in NEED_NO_DATABASE and not {"-h", "--help", "--version"} & {*sys.argv}:
            django.setup()
            migrate()
        execute_from_command_line()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # As in `export_places | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)


def migrate() -> None:
    """Bring the database up to date. Of several commands started together, one does it."""
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor
    from filelock import FileLock

    with FileLock(settings.DATA_DIR / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            print(f"Setting up {settings.DATA_DIR}", file=sys.stderr)
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
