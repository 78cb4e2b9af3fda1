"""A running site, the people who use it, and the means to break it."""

import os
import re
import signal
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx

from tests.sites import wait_for

# This one comes back for as long as a game is open.
UNFINISHED = "status in ('queued', 'running') and kind != 'tidy_up_games'"


class Trap:
    """See traps/sitecustomize.py."""

    def __init__(self, site):
        self.folder = site.folder / "trap"
        self.folder.mkdir()
        site.env |= {
            "TRAP_DIR": str(self.folder),
            "PYTHONPATH": str(Path(__file__).with_name("traps")),
        }

    def set(self, statement):
        draft = self.folder / "draft"
        draft.write_text(statement)
        draft.rename(self.folder / "set")

    @property
    def held(self):
        return next(self.folder.glob("*.held"), None)

    def kill(self):
        os.kill(int(self.held.stem), signal.SIGKILL)
        self.open()

    def open(self):
        self.held.unlink()


class Running(ExitStack):
    """One `serve` or, with Redis, web and workers apart, with two workers on the ranking queue."""

    def __init__(self, site):
        super().__init__()
        self.site, self.trap = site, Trap(site)
        self.is_scaled = "PLACEMUSIC_REDIS_URL" in site.env
        (spool := site.folder / "spool").mkdir()
        site.env["TMPDIR"], self.spool = str(spool), spool

    def start(self):
        self.key = self.site.run("create_api_key", "app", "--scopes=write").stdout.strip()
        if self.is_scaled:
            self.enter_context(self.site.working())
            self.enter_context(self.site.working("ranking"))
        self.start_web(port=0)
        self.curator = self.enter_context(httpx.Client(base_url=self.web.url, timeout=60))
        self.app = self.enter_context(self.new_app())
        self.post("/admin/login/", username="admin", password=self.web.password)

    def start_web(self, port):
        arguments = ["--port", port, *["--web-only"] * self.is_scaled]
        self.web = self.enter_context(self.site.serving(*arguments))

    def kill_web(self):
        self.web.process.kill()
        self.web.process.wait()

    def restart_web(self):
        self.start_web(port=httpx.URL(self.web.url).port)

    def new_app(self):
        headers = {"Authorization": f"Api-Key {self.key}"}
        return httpx.Client(base_url=f"{self.web.url}/api/v1", headers=headers, timeout=60)

    def post(self, path, files=None, **form):
        if "csrftoken" not in self.curator.cookies:
            self.curator.get(path)
        form["csrfmiddlewaretoken"] = self.curator.cookies["csrftoken"]
        return self.curator.post(path, data=form, files=files)

    def upload_audio(self, paths):
        files = [("audio", (path.name, path.read_bytes())) for path in paths]
        return self.post("/admin/catalog/track/add/", files)

    def import_places(self, sheet):
        path = "/admin/catalog/place/import/"
        preview = self.post(path, {"file": ("places.csv", sheet.encode())})
        token = re.search(r'name="confirmed" value="([^"]+)"', preview.text)[1]
        assert self.post(path, confirmed=token).status_code == 302

    def wait_until_trapped(self):
        def is_trapped():
            if not self.trap.held:
                self.hurry()
            return self.trap.held

        wait_for(is_trapped, timeout_s=600, every_s=0.3)

    def settle(self):
        wait_for(lambda: not self.hurry(), timeout_s=600, every_s=0.3)

    def hurry(self):
        """Cut short the delays in which jobs gather changes, and return the unfinished jobs."""
        jobs = self.site.query(f"select due_at > created_at from jobs_job where {UNFINISHED}")
        if any(is_delayed for (is_delayed,) in jobs):
            self.site.query(f"update jobs_job set due_at = created_at where {UNFINISHED}")
        return jobs

    def music(self, place_id, app=None, **options):
        answer = (app or self.app).get(f"places/{place_id}/recommendations/", params=options)
        results = answer.raise_for_status().json()["results"]
        return tuple((result["track_id"], result["score"]) for result in results)

    @contextmanager
    def reading(self, place_ids):
        """Ask for these places' music throughout, and yield every answer that each has had."""
        seen, stopping = defaultdict(set), threading.Event()

        def read():
            with self.new_app() as app:
                while not stopping.wait(0.3):
                    for place_id in place_ids:
                        seen[place_id].add(self.music(place_id, app))

        with ThreadPoolExecutor(1) as pool:
            reader = pool.submit(read)
            try:
                yield seen
            finally:
                stopping.set()
            reader.result()
