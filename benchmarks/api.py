"""`nearby/` beside a stock DRF view, and what each other endpoint costs the web process.

python -m benchmarks.api [PLACES TRACKS]
"""

import json
import os
import random
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from statistics import median

import psutil

from benchmarks import catalogue
from tests.sites import ROOT, Site

SIZES = [(25, 400), (10_000, 100_000)]
ROUNDS, REQUESTS_A_ROUND, CONNECTIONS = 5, 600, 4
REQUESTS_A_PATH = 30

NEARBY = "nearby/?lat={lat}&lon={lon}&radius_m=20000000"
PATHS = [
    NEARBY,
    NEARBY + "&playable=true",
    NEARBY + "&exclude=0",  # Read from the database every time.
    NEARBY + "&genres=Jazz",
    "places/",
    "places/?page_size=500&format=geojson",
    "places/?search=place+{place}",
    "places/?search=town",
    "places/?city=town+7",
    "places/?tags=Calm",
    "places/?bbox=170,-60,-150,70",
    "places/{place}/",
    "places/{place}/recommendations/",
    "places/{place}/recommendations/?method=combined",
    "places/{place}/recommendations/?genres=Jazz&lean=true&balance=0.2&max_duration_s=200",
    "match/?tags=Calm,Sad",
    "tracks/",
    "tracks/?page={last_page}",
    "tracks/?search=musician+{place}",
    "tracks/?search=track&genre=jazz",
    "tracks/?genre=jazz",
    "tracks/?playable=true",
    "tracks/?tags=Calm",
    "tracks/?musician={place}",
    "tracks/{track}/",
    "tracks/{track}/similar/",
    "tracks/{track}/places/",
    "musicians/",
    "musicians/?search={place}",
    "tags/",
    "genres/",
    "schema/",
    # A path may be followed by a body to POST.
    'walks/playlist/ {{"stops": [{{"place_id": {place}, "visit_s": 1800}}]}}',
    'walks/ {{"name": "Walk", "stops": [{{"place_id": {place}, "visit_s": 1800}}]}}',
    "walks/",
    "walks/1/",
    "bundles/",
    'feedback/ {{"place_id": {place}, "track_id": {track}, "suits": true, "listener": "{lat}"}}',
    'places/ {{"name": "New", "latitude": {lat}, "longitude": {lon}, "tags": ["Calm"]}}',
]


class Target:
    """A web process on loopback."""

    def __init__(self, pid, port, root, headers):
        self.process, self.port, self.root, self.headers = psutil.Process(pid), port, root, headers

    def ask(self, paths):
        """Return each answer with the seconds that it took, over one connection."""
        answers = []
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=300)) as connection:
            for path in paths:
                start = time.perf_counter()
                address, _, sent = (self.root + path).partition(" ")
                connection.request("POST" if sent else "GET", address, sent or None, self.headers)
                body = (response := connection.getresponse()).read()
                assert response.status in (200, 201), (path, body)
                answers.append((body, time.perf_counter() - start))
        return answers

    def cost(self, paths, connections=1):
        """Return the process's CPU-seconds for these requests, and their answers."""
        before = sum(self.process.cpu_times()[:2])
        with ThreadPoolExecutor(connections) as pool:
            lots = list(pool.map(self.ask, [paths[n::connections] for n in range(connections)]))
        return sum(self.process.cpu_times()[:2]) - before, [one for lot in lots for one in lot]


@contextmanager
def stock_server(database):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    application = "benchmarks.baselines.stock_drf:application"
    options = ["--port", str(port), "--no-access-log", "--lifespan", "off"]
    with subprocess.Popen(
        [sys.executable, "-m", "uvicorn", application, *options],
        cwd=ROOT,
        env={**os.environ, "STOCK_DATABASE": str(database)},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            assert any("running on" in line for line in process.stderr)
            yield Target(process.pid, port, "/", {"Accept": "application/json"})
        finally:
            process.terminate()


def varied(path, count, places, tracks):
    return [
        path.format(
            last_page=tracks // 50,
            lat=round(random.uniform(-90, 90), 5),
            lon=round(random.uniform(-180, 180), 5),
            place=random.randint(1, places),
            track=random.randint(1, tracks),
        )
        for _ in range(count)
    ]


def beside_the_stock_view(ours, stock, *size):
    """The two take turns, so that whatever else the machine does weighs on both."""
    ours_s = stock_s = 0
    for number in range(ROUNDS + 1):
        cpu_s, answers = ours.cost(varied(NEARBY, REQUESTS_A_ROUND, *size), CONNECTIONS)
        for body, _ in answers:
            assert [len(p["recommendations"]) for p in json.loads(body)["results"]] == [5] * 5
        plain_s, _ = stock.cost(varied("places/{place}/", REQUESTS_A_ROUND, *size), CONNECTIONS)
        if number:
            ours_s, stock_s = ours_s + cpu_s, stock_s + plain_s
        else:  # They start up, and ours fills its cache.
            print(f"  nearby/, the first {REQUESTS_A_ROUND} requests: {plain_s / cpu_s:.2f}x")
    count = ROUNDS * REQUESTS_A_ROUND
    print(
        f"  nearby/: {count / ours_s:.0f} requests a CPU-second, "
        f"the stock view {count / stock_s:.0f}: {stock_s / ours_s:.2f}x",
        flush=True,
    )


def each_endpoint(ours, *size):
    print("  first request (CPU), then each (CPU, median time):")
    for path in PATHS:
        first_s, _ = ours.cost(varied(path, 1, *size))
        cpu_s, answers = ours.cost(varied(path, REQUESTS_A_PATH, *size))
        each_ms, took_ms = 1000 * cpu_s / len(answers), 1000 * median(s for _, s in answers)
        print(f"  {1000 * first_s:6.0f} {each_ms:6.1f} {took_ms:6.1f} ms  {path}", flush=True)


def measure(site, *size):
    site.query("DELETE FROM jobs_job")  # The made-up tracks have no audio to analyse.
    key = site.run("create_api_key", "benchmark", "--scopes", "feedback,write").stdout.strip()
    with site.serving() as server, stock_server(site.data_dir / "db.sqlite3") as stock:
        port = int(server.url.rpartition(":")[2])
        headers = {"Authorization": f"Api-Key {key}", "Content-Type": "application/json"}
        ours = Target(server.process.pid, port, "/api/v1/", headers)
        beside_the_stock_view(ours, stock, *size)
        each_endpoint(ours, *size)


def site_in(folder):
    site = Site(folder, PLACEMUSIC_DATA_DIR=str(folder))
    site.data_dir = folder
    return site


def main(places, tracks):
    print(f"{places:,} places, {tracks:,} tracks", flush=True)
    random.seed(0)
    folder = catalogue.start_site()
    catalogue.fill(folder, places, tracks)
    site_in(folder).run("rank")
    measure(site_in(folder), places, tracks)


if __name__ == "__main__":
    if sys.argv[1:]:
        main(*map(int, sys.argv[1:]))
    else:
        for size in SIZES:
            subprocess.run([sys.executable, "-m", "benchmarks.api", *map(str, size)], check=True)
