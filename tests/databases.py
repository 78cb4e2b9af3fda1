"""The tests' database. Tests really commit, and a snapshot is put back after each.

That takes a few milliseconds, where Django's flush and reload takes a few hundred.
"""

import hashlib
import shutil
import sqlite3
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from django.contrib.contenttypes.models import ContentType
from django.db import connection, connections
from filelock import FileLock

from apps.core.exceptions import ExpectedError
from apps.core.identity import current_identity
from apps.core.outages import patience_s
from tests.sites import ROOT, Site

# Whatever decides the contents of a new database: tables, installed rows, permissions and roles.
SCHEMA_SOURCES = [
    "apps/*/migrations/*.py",
    "apps/*/models.py",
    "apps/*/models/*.py",
    "apps/curation/roles.py",
    "placemusic/settings/__init__.py",
    "requirements.txt",
]


def at_once(function, threads=4):
    """Call a function from several connections together, and return the results."""
    ready = threading.Barrier(threads)

    def call(_):
        with closing(connections["default"]):
            connection.ensure_connection()
            ready.wait()
            return function()

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(call, range(threads)))


def racing(*functions):
    """Call these together, pausing before each write so that an unguarded read goes stale.

    Return what each returned, or the error that a user would be shown.
    """
    waiting = [*enumerate(functions)]

    def dawdle(execute, sql, *arguments):
        time.sleep(0.02 * sql.startswith(("INSERT", "UPDATE", "DELETE")))
        return execute(sql, *arguments)

    def call():
        number, function = waiting.pop()
        with connection.execute_wrapper(dawdle):
            try:
                return number, function()
            except ExpectedError as error:
                return number, error

    return [result for _, result in sorted(at_once(call, len(functions)))]


def elsewhere(function):
    """Call a function on another connection, which gives up at once if it has to wait."""

    def call():
        patience_s.set(0.05)
        with closing(connections["default"]):
            return function()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(call).result()


@pytest.fixture(scope="session")
def migrated_sqlite():
    """A new site's database file, which is kept from run to run until the schema changes."""
    sources = sorted(file for pattern in SCHEMA_SOURCES for file in ROOT.glob(pattern))
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()
    kept = ROOT / f".cache/databases/{digest[:16]}.sqlite3"
    kept.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(kept.parent / "lock"), tempfile.TemporaryDirectory(dir=kept.parent) as folder:
        if not kept.exists():
            site = Site(Path(folder))
            site.run("migrate", "--skip-checks")
            site.query("PRAGMA wal_checkpoint")
            (site.data_dir / "db.sqlite3").rename(kept)
    return kept


class SQLiteSnapshot:
    def __init__(self, source, path):
        shutil.copy(source, path)
        self.kept, self.live = sqlite3.connect(":memory:"), sqlite3.connect(path, timeout=60)
        self.live.execute("PRAGMA synchronous=OFF")
        self.live.backup(self.kept)

    def restore(self):
        # Ids go on rising, so that no process's memory of one test's rows fits another's.
        last_ids = self.live.execute("SELECT name, seq FROM sqlite_sequence").fetchall()
        with self.kept:
            self.kept.execute("DELETE FROM sqlite_sequence")
            self.kept.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", last_ids)
        self.kept.backup(self.live)

    def close(self):
        self.kept.close()
        self.live.close()


class PostgreSQLSnapshot:
    def __init__(self, url):
        self.steps = ["SET session_replication_role = replica"]  # No key checks.
        self.live = psycopg.connect(url, autocommit=True)
        self.live.execute("CREATE SCHEMA kept")
        tables = self.live.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        for (table,) in tables.fetchall():
            self.steps.append(f"DELETE FROM {table}")
            if self.live.execute(f"SELECT 1 FROM {table} LIMIT 1").rowcount:
                self.live.execute(f"CREATE TABLE kept.{table} AS TABLE {table}")
                self.steps.append(f"INSERT INTO {table} TABLE kept.{table}")

    def restore(self):
        self.live.execute(";".join(self.steps))

    def close(self):
        self.live.close()


@pytest.fixture(scope="session")
def django_db_setup(request):
    """Takes the place of pytest-django's fixture, which migrates from nothing."""
    if connection.vendor == "sqlite":
        source = request.getfixturevalue("migrated_sqlite")
        snapshot = SQLiteSnapshot(source, connection.settings_dict["NAME"])
    else:
        server = request.getfixturevalue("postgresql")
        server.create("tests", server.template)
        snapshot = PostgreSQLSnapshot(server.url("tests", user="postgres"))
        connection.settings_dict["PORT"] = server.port
    with closing(snapshot):
        yield snapshot


@pytest.fixture
def _django_db_helper(django_db_setup, django_db_blocker):
    """Takes the place of pytest-django's fixture behind `db` and the `django_db` mark."""
    with django_db_blocker.unblock():
        current_identity()  # So that no count of queries depends on which test ran before.
        connection.close()
        yield
        connection.close()
    connection.queries_log.clear()
    ContentType.objects.clear_cache()
    django_db_setup.restore()
