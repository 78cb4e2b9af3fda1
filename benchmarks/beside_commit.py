"""What a place's page and `nearby/` cost the web process, beside their cost at an earlier commit.

python -m benchmarks.beside_commit [COMMIT]
"""

import json
import random
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from benchmarks.api import NEARBY, Target, varied
from benchmarks.measuring import cpu_ms_of
from tests.sites import ROOT, Site

PLACES, TRACKS = 25, 400
ROUNDS = 30
LANGUAGES = ["en", "de"]
FILL = f"from benchmarks import catalogue as c; c.fill(c.start_site(folder), {PLACES}, {TRACKS})"


@contextmanager
def serving(source, folder):
    """Yield a server of this checkout, on a catalogue that it has made and ranked itself."""
    folder.mkdir()
    site = Site(folder, (sys.executable, source / "manage.py"), PYTHONPATH=str(source))
    script = f"import pathlib, sys; folder = pathlib.Path(sys.argv[1]); {FILL}"
    subprocess.run([sys.executable, "-c", script, site.data_dir], cwd=source, check=True)
    site.run("rank")
    site.query("DELETE FROM jobs_job")  # The made-up tracks have no audio to analyse.
    key = site.run("create_api_key", "benchmark").stdout.strip()
    with site.serving() as server:
        port = urlsplit(server.url).port
        yield Target(server.process.pid, port, "", {"Authorization": f"Api-Key {key}"})


def cpu_ms_each(target, paths):
    before = cpu_ms_of(target.process)
    target.ask(paths)
    return (cpu_ms_of(target.process) - before) / len(paths)


def compare(name, paths, earlier, present):
    """The two take short turns, so that whatever else the machine does weighs on both."""
    for target in (earlier, present):
        target.ask(paths * 3)  # They fill their caches.
    rounds = [(cpu_ms_each(earlier, paths), cpu_ms_each(present, paths)) for _ in range(ROUNDS)]
    then, now = map(median, zip(*rounds, strict=True))
    ratio = median(after / before for before, after in rounds)
    print(f"  {name}: {then:.2f} ms then, {now:.2f} ms now, {ratio:.2f}x", flush=True)


def main(commit="HEAD"):
    random.seed(0)
    print(f"{PLACES} places, {TRACKS} tracks, beside {commit}", flush=True)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        archive = subprocess.check_output(["git", "archive", "--prefix=code/", commit], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        earlier = stack.enter_context(serving(folder / "code", folder / "earlier"))
        present = stack.enter_context(serving(ROOT, folder / "present"))
        ((listed, _),) = present.ask(["/api/v1/places/"])
        pages = [urlsplit(place["url"]).path for place in json.loads(listed)["results"]]
        positions = varied(f"/api/v1/{NEARBY}", 100, PLACES, TRACKS)
        for language in LANGUAGES:
            earlier.headers["Accept-Language"] = present.headers["Accept-Language"] = language
            compare(f"a place's page ({language})", pages, earlier, present)
            compare(f"nearby/ ({language})", positions, earlier, present)


if __name__ == "__main__":
    main(*sys.argv[1:])
