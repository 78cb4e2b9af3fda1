"""Simulated apps, visitors, taggers and a curator for `benchmarks.mixed_load`."""

import re
import time
from collections import Counter, defaultdict
from contextlib import closing

import httpx

from tests.factories import write_tune

PLACES_A_SHEET, TRACKS_AN_UPLOAD, TRACK_S = 100, 5, 30


class Tally:
    def __init__(self):
        self.latencies_s, self.statuses = defaultdict(list), defaultdict(Counter)


class User:
    """Does one thing after another, with a pause between, from a new address each time."""

    def __init__(self, url, tally, random, places, track_ids):
        self.http = httpx.Client(base_url=url, timeout=90, trust_env=False)
        self.tally, self.random, self.places, self.track_ids = tally, random, places, track_ids

    def keep_busy(self, stopping):
        with closing(self.http):
            while not stopping.wait(self.random.uniform(0.5, 1.5) * self.pause_s):
                self.act(self.random.choice(self.places), self.random.choice(self.track_ids))

    def ask(self, title, method, path, **options):
        address = f"10.1.{self.random.randrange(250)}.{self.random.randrange(250)}"
        began = time.perf_counter()
        answer = self.http.request(method, path, headers={"X-Forwarded-For": address}, **options)
        self.tally.latencies_s[title].append(time.perf_counter() - began)
        self.tally.statuses[title][answer.status_code] += 1
        return answer

    def submit(self, title, path, files=None, **form):
        form["csrfmiddlewaretoken"] = self.http.cookies["csrftoken"]
        return self.ask(title, "POST", path, data=form, files=files)


class App(User):
    pause_s = 0.1

    def act(self, place, track_id):
        here = f"lat={place.latitude}&lon={place.longitude}"
        reads = [
            *[("nearby", f"nearby/?{here}&radius_m=500000")] * 8,
            *[("recommendations", f"places/{place.pk}/recommendations/")] * 4,
            ("on demand", f"places/{place.pk}/recommendations/?genres=Jazz"),
            ("on demand", "match/?tags=Calm,Tender"),
            ("similar", f"tracks/{track_id}/similar/"),
            ("search", f"tracks/?search=Track+{track_id}"),
            ("search", f"places/?search={place.city}"),
        ]
        if self.random.random() < 0.05:
            said = {"place_id": place.pk, "track_id": track_id, "suits": track_id % 2 == 0}
            said["listener"] = str(self.random.randrange(1000))
            self.ask("API feedback", "POST", "/api/v1/feedback/", json=said)
        else:
            title, path = self.random.choice(reads)
            self.ask(f"API {title}", "GET", f"/api/v1/{path}")


class Visitor(User):
    pause_s = 1

    def act(self, place, track_id):
        self.ask("map page", "GET", "/")
        position = {"latitude": place.latitude, "longitude": place.longitude}
        self.ask("near me", "POST", "/map/near/", data=position)
        self.ask("place page", "GET", place.get_absolute_url())


class Tagger(User):
    pause_s = 2

    def act(self, place, track_id):
        path = self.random.choice(["/tag/places/", "/tag/tracks/"])
        page = self.ask("survey page", "GET", path).text
        offered = re.findall(r'name="offered" value="(\d+)"', page)
        item = re.search(r'name="item" value="(\d+)"', page)[1]
        chosen = self.random.sample(offered, 4)
        self.submit("survey answer", path, item=item, offered=offered, chosen=chosen, action="save")


class Curator(User):
    pause_s = 15
    imports = 0

    def log_in(self, password, folder):
        self.folder = folder
        self.http.get("/admin/login/")
        self.submit("admin page", "/admin/login/", username="admin", password=password)

    def act(self, place, track_id):
        self.imports += 1
        for path in ["", "catalog/track/", f"catalog/place/{place.pk}/change/"]:
            self.ask("admin page", "GET", f"/admin/{path}")
        self.import_places()
        self.upload_tracks()

    def import_places(self):
        rows = (
            f"Import {self.imports}.{n},Town {n},{n / 2},{self.imports},Calm;Bright\n"
            for n in range(PLACES_A_SHEET)
        )
        sheet = {"file": ("places.csv", f"name,city,latitude,longitude,tags\n{''.join(rows)}")}
        path = "/admin/catalog/place/import/"
        preview = self.submit("upload", path, sheet).text
        self.submit("upload", path, confirmed=re.search(r'"confirmed" value="(.+?)"', preview)[1])

    def upload_tracks(self):
        seeds = [1000 * self.imports + n for n in range(TRACKS_AN_UPLOAD)]
        paths = [write_tune(self.folder / f"{seed}.wav", seed, TRACK_S) for seed in seeds]
        files = [("audio", (path.name, path.read_bytes())) for path in paths]
        self.submit("upload", "/admin/catalog/track/add/", files, cleared="on")
