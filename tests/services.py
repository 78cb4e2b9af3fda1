"""Throw-away PostgreSQL, Redis and Virtuoso servers on loopback, from this machine's programs.

| Fixture | Gives |
|---|---|
| `postgresql_url` | The URL of a new, empty database |
| `redis_server` | An empty Redis, with `url`, `stop()`, `start()` and `restart()` |
| `scaled_site` | A `Site` on both, already migrated |
"""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import psycopg
import pytest
import redis

from tests.sites import Site, wait_for


def missing(reason):
    """Skip a test whose needs this machine lacks. In CI, conftest.py makes any skip a failure."""
    pytest.skip(reason)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Service:
    """A server that listens on the same port whenever it is started."""

    user = None

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="placemusic-service-"))
        if self.user:
            shutil.chown(self.folder, self.user)

    def start(self):
        log = self.folder / "log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, user=self.user, stdout=output, stderr=output
            )
        wait_for(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, log.read_text()

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(30)

    def restart(self):
        self.stop()
        self.start()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)


class PostgreSQL(Service):
    stop_signal = signal.SIGINT  # It cuts every client off.
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.

    def __init__(self):
        debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
        if not (initdb := shutil.which("initdb", path=":".join([*debian, os.environ["PATH"]]))):
            missing("PostgreSQL is not installed")
        super().__init__()
        self.programs, self.numbers = Path(initdb).parent, itertools.count()
        # A language's collation, as on most servers, where SQLite orders text by its bytes.
        text = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"]
        subprocess.run(
            [initdb, "data", "--username=postgres", "--auth=trust", "--no-sync", *text],
            cwd=self.folder,
            user=self.user,
            stdout=subprocess.DEVNULL,
            check=True,
        )

    def command(self):
        options = ["--fsync=off", "--full-page-writes=off", "--unix-socket-directories="]
        address = ["-h", "127.0.0.1", "-p", str(self.port)]
        return [self.programs / "postgres", "-D", "data", *address, *options]

    def __enter__(self):
        self.start()
        self.administer("CREATE USER placemusic")  # With no more rights than a host would give.
        return self

    def answers(self):
        with suppress(psycopg.OperationalError):
            return self.administer("SELECT 1")

    def administer(self, sql):
        with psycopg.connect(self.url("postgres", user="postgres"), autocommit=True) as server:
            return server.execute(sql)

    def url(self, name, user="placemusic"):
        return f"postgresql://{user}@127.0.0.1:{self.port}/{name}"

    def new_database(self, *, migrated=False):
        """Return the URL of a database that nothing else uses."""
        return self.create(f"site_{next(self.numbers)}", self.template if migrated else "template1")

    def create(self, name, template):
        self.administer(f"CREATE DATABASE {name} OWNER placemusic TEMPLATE {template}")
        return self.url(name)

    @cached_property
    def template(self):
        with tempfile.TemporaryDirectory() as folder:
            url = self.create("migrated", "template1")
            Site(Path(folder), PLACEMUSIC_DATABASE_URL=url).run("migrate", "--skip-checks")
        return "migrated"


class Redis(Service):
    stop_signal = signal.SIGKILL  # It keeps nothing, so a restart loses every key and message.

    def __init__(self):
        if not shutil.which("redis-server"):
            missing("Redis is not installed")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return client.ping()


class Virtuoso(Service):
    """The server that DBpedia runs, with a folder's N-Triples."""

    stop_signal = signal.SIGKILL

    def __init__(self, data):
        if not shutil.which("virtuoso-t"):
            missing("Virtuoso is not installed")
        super().__init__()
        self.data, http_port = data.resolve(), free_port()
        self.url = f"http://127.0.0.1:{http_port}/sparql"
        (self.folder / "virtuoso.ini").write_text(
            "[Database]\nDatabaseFile = graph.db\n"
            f"[Parameters]\nServerPort = 127.0.0.1:{self.port}\nDisableUnixSocket = 1\n"
            f"DirsAllowed = {self.data}\nNumberOfBuffers = 20000\n"
            f"[HTTPServer]\nServerPort = 127.0.0.1:{http_port}\nServerThreads = 2\n"
            "[SPARQL]\nResultSetMaxRows = 10000\nMaxQueryExecutionTime = 120\n"
        )

    def command(self):
        return ["virtuoso-t", "+foreground"]

    def answers(self):
        return "Server online" in (self.folder / "log").read_text()

    def load(self, pattern):
        script = f"ld_dir('{self.data}', '{pattern}', 'http://dbpedia.org'); rdf_loader_run();"
        login = [f"127.0.0.1:{self.port}", "dba", "dba"]
        subprocess.run(["isql-vt", *login, f"exec={script}"], capture_output=True, check=True)


@pytest.fixture(scope="session")
def postgresql():
    with PostgreSQL() as server:
        yield server


@pytest.fixture
def postgresql_url(postgresql):
    return postgresql.new_database()


@pytest.fixture
def redis_server():
    with Redis() as server:
        yield server


@pytest.fixture
def scaled_site(tmp_path_factory, postgresql, redis_server):
    return Site(
        tmp_path_factory.mktemp("scaled"),
        PLACEMUSIC_DATABASE_URL=postgresql.new_database(migrated=True),
        PLACEMUSIC_REDIS_URL=redis_server.url,
        PLACEMUSIC_SECRET_KEY="all machines of this test's site share this key, and no other does",
    )
