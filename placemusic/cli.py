"""The entry point behind both `placemusic` and `manage.py`."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import django
from django.conf import settings
from django.core.management import execute_from_command_line, get_commands
from django.db import DatabaseError, OperationalError

from apps.core.batch_work import collection_paused
from apps.core.outages import DISK_IS_FULL, disk_is_full
from placemusic import data_dir

# These describe the code or manage the schema themselves.
NEED_NO_DATABASE = {
    "check",
    "evaluate_tagger",
    "fetch_models",
    "help",
    "makemigrations",
    "restore",
    "showmigrations",
    "update_catalogues",
    "version",
}
# These, and every export, make no sense on a new site. Where there is none, a setting is missing.
NEED_A_SITE = {
    "backup",
    "changepassword",
    "check_data",
    "clearsessions",
    "compare_methods",
    "dbshell",
    "dumpdata",
    "inspectdb",
    "recommend",
    "related_musicians",
}
# These start while the bucket is out of reach, as most pages and jobs do without it.
OUTLAST_AN_OUTAGE = {"serve", "worker"}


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
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # As in `export_places | head`.
        discard_output()
        sys.exit(141)
    except Exception as error:
        if disk_is_full(error):
            discard_output()
            sys.exit(DISK_IS_FULL)
        if isinstance(error, OperationalError) and "--traceback" not in sys.argv:
            sys.exit(f"The database cannot be used: {error}")  # SQLite words a quota so, too.
        raise


def discard_output() -> None:
    """Python would try to write the rest as it ends, and report that it cannot."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def run_on_database(command: str) -> None:
    if needs_a_site(command):
        require_data_dir(command)
    with collection_paused():
        django.setup()
        gc.freeze()  # Going through what start-up made, again and again, is a fifth of a short run.
    from apps.backups import upgrades
    from apps.core.exceptions import ExpectedError

    if command not in get_commands():
        return execute_from_command_line()  # It says so, and a slip of the hand makes no site.
    try:
        with upgrades.schema_lock():
            if not upgrades.known_migrations() and needs_a_site(command):
                is_embedded = not settings.DATABASE_URL
                refuse_for_want_of_a_site(settings.DATA_DIR if is_embedded else "that database")
            with own_media(command):
                if command == "migrate":
                    with upgrades.migrating_by_hand():
                        return execute_from_command_line()
                # A backup is of the site as it is, so it can be made just before an upgrade.
                if command != "backup":
                    upgrades.bring_up_to_date()
    except ExpectedError as error:
        sys.exit(str(error))
    except DatabaseError as error:
        sys.exit(DISK_IS_FULL if disk_is_full(error) else f"The database cannot be used: {error}")
    return execute_from_command_line()


def needs_a_site(command: str) -> bool:
    return command in NEED_A_SITE or command.startswith("export_")


def require_data_dir(command: str) -> None:
    if not os.environ.get("PLACEMUSIC_DATABASE_URL"):
        if not data_dir.holds("db.sqlite3"):
            refuse_for_want_of_a_site(data_dir.location())
    elif command == "backup" and not (
        os.environ.get("PLACEMUSIC_SECRET_KEY") or data_dir.holds("secret_key")
    ):
        refuse_for_want_of_a_site(data_dir.location())  # It would be saved with a made-up key.


def refuse_for_want_of_a_site(where: object) -> NoReturn:
    sys.exit(
        f"There is no site in {where}, and this command makes none. Set PLACEMUSIC_DATA_DIR, and "
        "PLACEMUSIC_DATABASE_URL if you use PostgreSQL, as they are set for the server."
    )


@contextmanager
def own_media(command: str) -> Iterator[None]:
    """Refuse another database's media before anything is changed, and afterwards mark it ours."""
    from apps.backups import ownership
    from apps.core.storage.base import ForeignMediaError, StorageError

    try:
        if command != "adopt_media":
            ownership.require_own_media()
    except StorageError as error:
        if isinstance(error, ForeignMediaError) or command not in OUTLAST_AN_OUTAGE:
            raise
        yield
    else:
        yield
        if command != "backup":
            ownership.adopt_media()
