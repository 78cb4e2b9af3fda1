"""The admin's pages and bulk work, on a demo-sized site and on a large one."""

import json
import subprocess
import sys
import time
from functools import partial

import numpy as np

from benchmarks import catalogue

SIZES = {"small": (25, 62), "large": (10_000, 100_000)}
REPEATS = 5
PAGES = [
    *("", "catalog/place/", "catalog/place/?q=place", "catalog/place/1/change/"),
    *("catalog/place/map/", "catalog/place/map/?west=-180&east=180&south=-90&north=90"),
    *("catalog/place/1/music/side-by-side/", "catalog/place/1/graph/", "catalog/place/import/"),
    *("recommendations/rule/add/", "recommendations/listing/", "jobs/job/"),
    *("knowledge/link/", "knowledge/source/", "knowledge/addedfact/add/"),
    *("knowledge/weighting/", "tagging/modelversion/", "game/trackword/"),
    *("home/review/tracks/", "home/review/places/", "catalog/track/", "catalog/track/1/change/"),
    *("catalog/track/?q=track", "catalog/track/?q=needle", "catalog/track/?q=musician+needle"),
    *("catalog/track/?cleared=yes", "catalog/track/?cleared=no"),
    *("catalog/track/?duplicates=likely", "catalog/track/?duplicates=1"),
    *("catalog/musician/", "catalog/musician/?q=needle", "catalog/musician/1/change/"),
    *("catalog/genre/", "tagging/tag/", "tagging/tag/2/change/"),
    *("tagging/judgement/", "tagging/judgement/?q=track", "tagging/judgement/?q=needle"),
    *("curation/edit/", "curation/edit/?q=needle", "curation/edit/?kind__exact=track&item_id=1"),
]


def cpu_s(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def add_evidence(random):
    """Give every item probabilities, every track a judgement and a print, and a tenth a twin."""
    from apps.catalog.models import Musician, Place, Track
    from apps.curation.duplicates.models import Fingerprint
    from apps.tagging.models import Decision, Judgement, Prediction, Tag

    tag_ids = list(Tag.objects.values_list("pk", flat=True))
    track_ids = list(Track.objects.order_by("pk").values_list("pk", flat=True))
    items = [{"track_id": pk} for pk in track_ids]
    items += [{"place_id": pk} for pk in Place.objects.values_list("pk", flat=True)]
    Decision.objects.exclude(place=None).delete()
    Prediction.objects.all().delete()
    Prediction.objects.bulk_create(
        Prediction(
            **item,
            probabilities=dict(zip(tag_ids, row, strict=True)),
            predicted=[pk for pk, p in zip(tag_ids, row, strict=True) if p > 0.8],
        )
        for item, row in zip(items, random.random((len(items), 24)).round(4).tolist(), strict=True)
    )
    Judgement.objects.bulk_create(
        Judgement(track_id=pk, source="import", tagger="ann", offered=tag_ids, chosen=tag_ids[:3])
        for pk in track_ids
    )
    prints = [random.bytes(32) for _ in track_ids]
    prints[1::20] = prints[:-1:20]
    # Both sites show equally many rows: a full page of duplicates, and one result for a search.
    prints[1:60:2] = prints[:60:2]
    Track.objects.filter(pk=1).update(title="Needle")
    Musician.objects.create(name="Needle")
    Fingerprint.objects.bulk_create(
        Fingerprint(track_id=pk, bits=bits) for pk, bits in zip(track_ids, prints, strict=True)
    )
    return track_ids


def measure(places, tracks):
    catalogue.fill(catalogue.start_site(), places, tracks)

    from django.contrib.auth.models import User

    from apps.curation.duplicates.jobs import find_duplicates
    from apps.curation.merging.tags import merge_tags
    from apps.curation.reviewing.queue import order_queue
    from apps.curation.rights import set_rights
    from apps.jobs.progress import Progress
    from apps.recommendations.refreshing import rank
    from apps.tagging.models import Tag

    track_ids = add_evidence(np.random.default_rng(0))
    user = User.objects.create_superuser("admin")
    order_queue.function(Progress(), "place")
    work = {
        "link and rank every place": partial(rank.function, Progress(), refresh=True),
        "order the tracks' queue": partial(order_queue.function, Progress(), "track"),
        "order it again": partial(order_queue.function, Progress(), "track"),
        "group duplicates": partial(find_duplicates.function, Progress()),
        "set every track's rights": partial(set_rights, track_ids, {"licence": "CC0"}, user),
        "merge two tags": partial(merge_tags, Tag.objects.first(), [Tag.objects.last()], user),
    }
    seconds = {name: cpu_s(function) for name, function in work.items()}
    return {"work": seconds, "pages": time_pages(user)}


def time_pages(user):
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    results = {}
    for page in PAGES:
        get = partial(client.get, f"/admin/{page}", follow=True)
        assert get().status_code == 200, page
        with CaptureQueriesContext(connection) as queries:
            get()
        results[page] = len(queries), min(cpu_s(get) for _ in range(REPEATS))
    return results


def main():
    small, large = (
        json.loads(subprocess.check_output([sys.executable, "-m", __spec__.name, size]))
        for size in SIZES
    )
    print(f"{'Page':45} {'Queries':>9} {'CPU ms':>13} Ratio")
    for page, (queries, seconds) in small["pages"].items():
        more_queries, more_s = large["pages"][page]
        times = f"{1000 * seconds:6.0f} {1000 * more_s:6.0f}"
        print(f"{page:45} {queries:4} {more_queries:4} {times} {more_s / seconds:5.1f}")
    for name, seconds in large["work"].items():
        print(f"On the large site, {name}: {seconds:.1f} CPU s")


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(measure(*SIZES[sys.argv[1]])))
    else:
        main()
