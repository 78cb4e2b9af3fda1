"""`backup` and `restore` beside Django's `dumpdata` and `loaddata`, as whole commands on SQLite.

The baseline copies no files, so the two are compared on a site with none. Then each track is
given a small file, which shows what a file costs apart from its bytes.
"""

import hashlib
import sys

from benchmarks import catalogue
from benchmarks.measuring import at_each_size, cost_of
from tests.sites import Site

SIZES = [(1_000, 10_000), (10_000, 100_000)]
MOST_TRACKS_FOR_SLOW_PARTS = 10_000  # `loaddata` alone takes minutes beyond this.
FILE_BYTES = 4096
# These have other ids in each new database, so `loaddata` would trip over them.
NOT_DUMPED = ["--exclude=contenttypes", "--exclude=auth", "--exclude=curation.readygroup"]


def give_each_track_a_file(folder):
    from django.db.models import F, Value
    from django.db.models.functions import Concat, Left

    from apps.catalog.models import Track

    rows = list(Track.objects.only("pk"))
    for track in rows:
        content = str(track.pk).encode().ljust(FILE_BYTES)
        track.audio_hash = digest = hashlib.sha256(content).hexdigest()
        (path := folder / f"media/audio/{digest[:2]}").mkdir(parents=True, exist_ok=True)
        (path / f"{digest}.mp3").write_bytes(content)
    Track.objects.bulk_update(rows, ["audio_hash"], batch_size=200)
    name = Concat(Value("audio/"), Left("audio_hash", 2), Value("/"), "audio_hash", Value(".mp3"))
    Track.objects.update(audio=name)
    Track.objects.update(playable_audio=F("audio"))


def compare(name, ours, baseline_name, baseline):
    print(f"{name}: {ours}; {baseline_name}: {baseline} ({baseline.cpu_s / ours.cpu_s:.1f}x)")


def main(places, tracks):
    folder = catalogue.start_site()
    catalogue.fill(folder, places, tracks)
    site, restored, loaded = (
        Site(folder, PLACEMUSIC_DATA_DIR=str(folder / name)) for name in ("", "restored", "loaded")
    )
    site.run("rank")
    archive, dump = folder / "site.zip", folder / "site.jsonl"

    dumping = cost_of(site, "dumpdata", "--format=jsonl", "-o", dump, *NOT_DUMPED)
    compare("backup", cost_of(site, "backup", archive), "dumpdata", dumping)
    restoring = cost_of(restored, "restore", archive)
    if tracks > MOST_TRACKS_FOR_SLOW_PARTS:
        print(f"restore: {restoring}")
        return
    compare("restore", restoring, "loaddata", cost_of(loaded, "loaddata", dump))

    give_each_track_a_file(folder)
    print(f"With a file of {FILE_BYTES:,} bytes for each track:")
    print(f"  backup: {cost_of(site, 'backup', archive)}")
    print(f"  restore: {cost_of(restored, 'restore', archive, '--overwrite')}")
    print(f"  check_data: {cost_of(restored, 'check_data')}")


if __name__ == "__main__":
    at_each_size(main, "benchmarks.backups", sys.argv[1:], SIZES)
