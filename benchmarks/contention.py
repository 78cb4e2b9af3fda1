"""Readers, logins and feedback while a large import runs and many writers wait.

    python -m benchmarks.contention [--places N] [--writers N] [--seconds N] [sqlite] [postgresql]

A real `serve` is timed in three phases: idle; while `import_places` runs beside writers who edit
places through the API; and while a transaction that holds the catalogue's lock keeps all of those
writers waiting. It fails on a 500, a 503 without Retry-After, a half-seen import or a lost edit.
"""

import argparse
import asyncio
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path
from random import Random

import httpx
import numpy as np
import psycopg

from apps.core.names import slug_of
from tests.services import PostgreSQL
from tests.sites import Site

STORED, TRACKS = 200, 500
READERS = 2
PAUSES_S = {"readers": 0.03, "feedback": 0.2, "logins": 1, "writers": 5}
MOST_RATIO = 3
FILL = (
    "from django.conf import settings; from benchmarks import catalogue;"
    f"catalogue.fill(settings.DATA_DIR, {STORED}, {TRACKS})"
)


class Crowd:
    def __init__(self, site, server, key, writers):
        self.site, self.server, self.key, self.writers = site, server, key, writers
        self.random, self.numbers = Random(0), count()
        self.phase = "warming up"
        self.times_s, self.statuses = defaultdict(list), defaultdict(Counter)
        self.faults, self.years, self.place_counts = Counter(), {}, set()
        self.names = dict(site.query("select id, name from catalog_place order by id"))
        self.ids, self.heard = [*self.names], []

    async def ask(self, http, who, method, path, **options):
        phase, began = self.phase, time.perf_counter()
        headers = {"X-Forwarded-For": f"10.1.{self.random.randrange(250)}.1"}
        if path.startswith("/api/"):
            headers["Authorization"] = f"Api-Key {self.key}"
        answer = await http.request(method, path, headers=headers, **options)
        self.times_s[who, phase].append(time.perf_counter() - began)
        self.statuses[who, phase][answer.status_code] += 1
        is_busy = answer.status_code == 503 and "Retry-After" in answer.headers
        if answer.is_error and not (is_busy and who != "readers"):
            self.faults[f"{answer.status_code} for {who}"] += 1
        return answer

    async def read(self, http):
        pk = self.random.choice(self.ids)
        paths = ["/healthz", f"/api/v1/places/{pk}/", f"/api/v1/places/{pk}/recommendations/"]
        path = self.random.choice([*paths, f"/places/{slug_of(self.names[pk], pk)}/"])
        answer = await self.ask(http, "readers", "GET", path)
        if path == paths[-1] and answer.is_success:
            self.heard += [(pk, result["track_id"]) for result in answer.json()["results"][:1]]

    async def give_feedback(self, http):
        if self.heard:
            place_id, track_id = self.random.choice(self.heard)
            said = {"place_id": place_id, "track_id": track_id, "suits": True}
            said["listener"] = str(next(self.numbers))
            await self.ask(http, "feedback", "POST", "/api/v1/feedback/", json=said)

    async def log_in(self, http):
        http.cookies.clear()
        token = (await http.get("/admin/login/")).cookies["csrftoken"]
        form = {"username": "admin", "password": self.server.password, "csrfmiddlewaretoken": token}
        await self.ask(http, "logins", "POST", "/admin/login/", data=form)

    async def edit(self, http, pk):
        if self.phase in {"import", "lock held"}:
            path, year = f"/api/v1/places/{pk}/", next(self.numbers) % 2000
            if (await self.ask(http, "writers", "PATCH", path, json={"year": year})).is_success:
                self.years[pk] = year

    async def keep(self, who, act, *arguments):
        options = {"timeout": 60, "trust_env": False, "verify": False}
        limits = httpx.Limits(keepalive_expiry=2)
        async with httpx.AsyncClient(base_url=self.server.url, limits=limits, **options) as http:
            while self.phase:
                await asyncio.sleep(self.random.uniform(0, 2) * PAUSES_S[who])
                await act(http, *arguments)

    async def run(self, sheet, seconds):
        async with asyncio.TaskGroup() as group:
            for _ in range(READERS):
                group.create_task(self.keep("readers", self.read))
            group.create_task(self.keep("feedback", self.give_feedback))
            group.create_task(self.keep("logins", self.log_in))
            for pk in self.ids[: self.writers]:
                group.create_task(self.keep("writers", self.edit, pk))
            await asyncio.sleep(3)
            self.phase = "idle"
            await asyncio.sleep(seconds)
            self.phase = "lock held"
            with await asyncio.to_thread(long_write, self.site):
                await asyncio.sleep(seconds)
            self.phase = "settling"
            await asyncio.sleep(3)
            self.phase = "import"
            await asyncio.to_thread(self.import_places, sheet)
            self.phase = None

    def import_places(self, sheet):
        command, began = self.site.command("import_places", sheet), time.monotonic()
        with subprocess.Popen(command, env=self.site.env) as importer:
            while importer.poll() is None:
                self.place_counts.update(self.site.query("select count(*) from catalog_place")[0])
                time.sleep(0.25)
        self.faults["failed imports"] = importer.returncode
        print(f"The import took {time.monotonic() - began:.0f} s.")


def long_write(site):
    """Hold what an import holds while it commits. Closing the connection ends it."""
    if url := site.env.get("PLACEMUSIC_DATABASE_URL"):
        database = psycopg.connect(url)
        database.execute("SELECT pg_advisory_xact_lock(hashtextextended('catalogue', 0))")
    else:
        database = sqlite3.connect(site.data_dir / "db.sqlite3", 30, check_same_thread=False)
        database.execute("BEGIN IMMEDIATE")
    return closing(database)


def write_sheet(path, places):
    random = Random(1)
    with path.open("w") as sheet:
        sheet.write("name,latitude,longitude,city,description\n")
        for number in range(places):
            name = re.sub(r"\d", lambda digit: "bcdfghjklm"[int(digit[0])], f"Sight {number}")
            position = f"{random.uniform(-60, 60):.5f},{random.uniform(-179, 179):.5f}"
            sheet.write(f"{name},{position},Town {number % 900},{'An old stone hall. ' * 10}\n")


@contextmanager
def new_site(database):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        variables = {}
        if database == "postgresql":
            server = stack.enter_context(PostgreSQL())
            variables["PLACEMUSIC_DATABASE_URL"] = server.new_database()
        yield Site(folder, **variables)


def measure(database, options):
    """Print the figures, and return whether all is well."""
    print(f"\n{database}: {options.places:,} places, {options.writers} writers", flush=True)
    with new_site(database) as site:
        site.run("migrate")
        site.run("shell", "--command", FILL)
        site.run("rank", "--all")
        rights = ["--scopes=write,feedback", "--rate=1000000"]
        key = site.run("create_api_key", "benchmark", *rights).stdout.strip()
        write_sheet(sheet := site.folder / "places.csv", options.places)
        with site.serving("--web-only") as server:
            crowd = Crowd(site, server, key, options.writers)
            asyncio.run(crowd.run(sheet, options.seconds))
        years = dict(site.query(f"select id, year from catalog_place where id <= {crowd.ids[-1]}"))
        crowd.faults["lost edits"] = sum(years[pk] != year for pk, year in crowd.years.items())
        crowd.faults["half imports"] = len(crowd.place_counts - {STORED, STORED + options.places})

    print(f"{'':22}{'p95 ms':>8}{'÷ idle':>8}{'most ms':>9}  statuses")
    judged = {"readers", *(["logins", "feedback"] if database == "postgresql" else [])}
    for who in PAUSES_S:
        for phase in ("idle", "import", "lock held"):
            if times_s := crowd.times_s[who, phase]:
                p95_s, idle_s = np.percentile(times_s, 95), crowd.times_s[who, "idle"]
                ratio = p95_s / np.percentile(idle_s, 95) if idle_s else float("nan")
                crowd.faults[f"slow {who}"] += bool(who in judged and ratio > MOST_RATIO)
                figures = f"{1000 * p95_s:8.0f}{ratio:8.1f}{1000 * max(times_s):9.0f}"
                print(f"{who:10}{phase:12}{figures}  {dict(crowd.statuses[who, phase])}")
    print(f"Faults: {dict(+crowd.faults) or 'none'}. Load average: {os.getloadavg()[0]:.1f}.")
    return not +crowd.faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("databases", nargs="*", default=["sqlite", "postgresql"])
    parser.add_argument("--places", type=int, default=100_000)
    parser.add_argument("--writers", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=20, help="idle, and with the lock held")
    options = parser.parse_args()
    outcomes = [measure(database, options) for database in options.databases]
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main()
