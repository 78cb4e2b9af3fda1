"""A whole site in its own processes, used as an operator would."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import psycopg

ROOT = Path(__file__).parent.parent
MANAGE = (sys.executable, ROOT / "manage.py")


def wait_for(condition, timeout_s=90, every_s=0.1):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(every_s)
    return result


def is_running(pid):
    """Where nobody reaps orphans, a dead one lingers."""
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


@dataclass
class Server:
    process: subprocess.Popen
    log: Path
    url: str
    password: str | None

    def worker_ids(self):
        return [child.pid for child in psutil.Process(self.process.pid).children()]


class Site:
    """`database` is a migrated SQLite file to start from, which spares the first command that."""

    def __init__(self, folder, program=MANAGE, database=None, **variables):
        self.folder, self.program, self.database = folder, list(program), database
        self.env = {**os.environ, "PLACEMUSIC_DATA_DIR": str(folder / "data"), **variables}
        self.data_dir = Path(self.env["PLACEMUSIC_DATA_DIR"])

    def command(self, *arguments):
        if self.database and not (self.data_dir / "db.sqlite3").exists():
            self.data_dir.mkdir(mode=0o700, exist_ok=True)
            shutil.copy(self.database, self.data_dir / "db.sqlite3")
        self.database = None
        return [*self.program, *map(str, arguments)]

    def run(self, *arguments, check=True):
        done = subprocess.run(
            self.command(*arguments), cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def query(self, sql):
        """Run and commit one statement, on whichever database the site has."""
        if url := self.env.get("PLACEMUSIC_DATABASE_URL"):
            database = psycopg.connect(url)
        else:
            database = sqlite3.connect(self.data_dir / "db.sqlite3", timeout=30)
        with closing(database), database:
            cursor = database.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def wait_until_idle(self):
        """Wait for the server's jobs, and for those that they ask for. All must succeed."""
        unfinished = "select 1 from jobs_job where status in ('queued', 'running')"
        wait_for(lambda: not self.query(unfinished), timeout_s=600)
        assert self.query("select title, failure from jobs_job where failure != ''") == []

    def recommend(self, place, *arguments):
        return json.loads(self.run("recommend", place, "--json", *arguments).stdout)["results"]

    @contextmanager
    def serving(self, *arguments):
        with self.running("serve", "--port", "0", *arguments, until="password") as (process, log):
            password = re.search(r"Password: (\S+)", log.read_text())
            url = re.search(r"placemusic is at (http://[^/]+)", log.read_text())[1]
            yield Server(process, log, url, password and password[1])

    def working(self, *queues):
        return self.running("worker", *queues, until="running the jobs")

    @contextmanager
    def running(self, command, *arguments, until):
        """Start a command that runs until Ctrl-C, and wait for it to print `until`."""
        log = self.folder / f"{command}{len([*self.folder.glob(f'{command}*.log')]) or ''}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                self.command(command, *arguments),
                cwd=self.folder,
                env=self.env,
                stdout=output,
                stderr=output,
                # A test runner started in the background ignores Ctrl-C, and so would its children.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        try:
            wait_for(lambda: until in log.read_text().lower() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield process, log
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(30)


def log_in(page, server):
    page.goto(f"{server.url}/admin/")
    page.get_by_label("Username").fill("admin")
    page.locator("[name=password]").fill(server.password)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url(f"{server.url}/admin/")
