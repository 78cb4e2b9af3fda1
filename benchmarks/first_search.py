"""A new web process's first search beside its later ones, and the memory that it does not share.

    python -m benchmarks.first_search [TRACKS]

The tracks have made-up titles, musicians and vectors, and one in twenty has words from the game.
Requests go to `serve` over loopback. A page that does not search is fetched first, as a visitor's
would be. Each is timed by the server's CPU time, which a busy machine does not distort.
"""

import hashlib
import random
import sys
from statistics import median

import httpx
import numpy as np
import psutil

from benchmarks.catalogue import start_site
from benchmarks.measuring import cost_of, cpu_ms_of
from tests.sites import Site, wait_for

ROWS_AT_ONCE = 20_000
SYLLABLES = [one + other for one in "bdfgklmnprstv" for other in "aeiou"]


def made_up_words(dice, count):
    return ["".join(dice.choices(SYLLABLES, k=dice.randint(2, 4))) for _ in range(count)]


def add_tracks(count, dice, words):
    from apps.catalog.models import Credit, Musician, Rights, Track
    from apps.core.bulk import save_all
    from apps.core.changes import gathered
    from apps.game.models import TrackWord
    from apps.tagging.models import StoredAnalysis
    from apps.tagging.taggers.listener_vector import NAMES

    def name(most_words):
        return " ".join(dice.choices(words, k=dice.randint(1, most_words))).title()

    vectors = np.random.default_rng(0).standard_normal((1000, len(NAMES)), "f")
    for start in range(0, count, ROWS_AT_ONCE):
        numbers = range(start, min(start + ROWS_AT_ONCE, count))
        hashes = [hashlib.sha256(b"%d" % number).hexdigest() for number in numbers]
        tracks = [
            Track(title=name(5), audio_hash=one, duration_s=200, rights=Rights.CLEARED)
            for one in hashes
        ]
        musicians = [Musician(name=name(2)) for _ in tracks[::8]]
        heard = {"tagger": "default", "sound": "music"}
        with gathered():
            save_all(Track, tracks)
            save_all(Musician, musicians)
            save_all(Credit, (Credit(track=t, musician=dice.choice(musicians)) for t in tracks))
            save_all(
                StoredAnalysis,
                (
                    StoredAnalysis(audio_hash=one, vector=dice.choice(vectors).tobytes(), **heard)
                    for one in hashes
                ),
            )
            save_all(
                TrackWord,
                (
                    TrackWord(track=track, category="genre", key=word, label=word, count=1)
                    for track in tracks[::20]
                    for word in set(dice.choices(words[:300], k=8))
                ),
            )


def main(count=200_000):
    folder, dice = start_site(), random.Random(0)
    words = made_up_words(dice, 30_000)
    add_tracks(count, dice, words)
    site = Site(folder, PLACEMUSIC_DATA_DIR=str(folder))
    print(f"{count:,} tracks")
    publish = "from apps.search.index import PARTS; [part.publish() for part in PARTS.values()]"
    print("Storing the index:", cost_of(site, "shell", "-c", publish), flush=True)

    with site.serving("--web-only") as server, httpx.Client(base_url=server.url) as client:
        web = psutil.Process(server.process.pid)

        def cpu_ms(path):
            before = cpu_ms_of(web)
            client.get(path, timeout=600).raise_for_status()
            return cpu_ms_of(web) - before

        wait_for(lambda: web.cpu_percent(interval=1) < 2, timeout_s=600)
        cpu_ms("/tracks/")
        for title, paths in [
            ("search", [f"/tracks/?search={word}" for word in words[:21]]),
            ("song’s page, with similar songs", [f"/tracks/{pk}/" for pk in range(1, 22)]),
        ]:
            first, *later = map(cpu_ms, paths)
            usual = median(later)
            print(f"First {title}: {first:.0f} ms, {first / usual:.1f} times the later {usual:.0f}")
        memory = web.memory_info()
        print(f"The web process’s own memory: {(memory.rss - memory.shared) / 2**20:.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
