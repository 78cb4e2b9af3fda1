"""A lumpy site with an object behind every URL, and the files that its commands are given."""

import json
from itertools import cycle

import numpy as np

from benchmarks import catalogue, lumps

TUNES = 12
VECTORS_AT_ONCE = 5000


def build(folder, places, tracks):
    """Fill the site in `folder`/data, and put its inputs beside it."""
    from django.contrib.auth.models import User

    from apps.catalog.models import Musician, Place, Track
    from apps.curation.jobs.review import find_duplicates, order_queue
    from apps.jobs.models import Job, Status
    from apps.jobs.progress import Progress
    from apps.recommendations import jobs
    from tests.access import world

    random = np.random.default_rng(0)
    clients, ids = world.build()
    catalogue.fill(folder, places, tracks, lumpy=True)
    _write_inputs(folder, places, tracks, random)
    _add_sound(folder / "tunes" / "tunes-0.mp3", random)

    jobs.mark_all()
    jobs.rank.function(Progress(), refresh=True)
    walk = lumps.curate(User.objects.get(username="curator"))
    for kind in ("place", "track"):
        order_queue.function(Progress(), kind)
    find_duplicates.function(Progress())
    Job.objects.filter(status=Status.QUEUED).delete()

    # Each is the heaviest of its kind, so a page that grows with its object shows.
    ids |= {
        "place": Place.objects.get(name="Place 0").pk,
        "track": Track.objects.get(file_name="0.mp3").pk,
        "musician": Musician.objects.get(iri=f"{lumps.RESOURCE}Musician_0").pk,
        "walk": walk.pk,
    }
    cookies = {who: client.cookies.output(attrs=[], header="") for who, client in clients.items()}
    (folder / "world.json").write_text(json.dumps({"ids": ids, "cookies": cookies}))


def _write_inputs(folder, places, tracks, random):
    from apps.catalog.models import Musician, Place
    from tests.factories import write_tune

    for first_seed, kind in [(0, "tunes"), (TUNES, "uploads")]:
        (folder / kind).mkdir()
        for n in range(TUNES):
            write_tune(folder / kind / f"{kind}-{n}.mp3", seed=first_seed + n, seconds=35)
    shares = (f"tunes-{n}.mp3,{n % 2},{1 - n % 2}" for n in range(TUNES))
    (folder / "labels.csv").write_text("\n".join(["file,Calm,Sad", *shares]))

    (folder / "places.csv").write_text(lumps.place_sheet(places, random))
    titles = (f"{n}.mp3,{title}" for n, title in enumerate(lumps.names(random, tracks)))
    (folder / "titles.csv").write_text("\n".join(["file,title", *titles]))
    judged = enumerate(lumps.skewed(random, tracks, tracks))
    votes = (f"{row}.mp3,listener {n // 3},{['Calm', 'Sad', 'Dark'][n % 3]}" for n, row in judged)
    (folder / "tags.csv").write_text("\n".join(["track,tagger,tag", *votes]))
    musicians = cycle(Musician.objects.values_list("pk", flat=True))
    ties = (f"{next(musicians)},lived,{pk}" for pk in Place.objects.values_list("pk", flat=True))
    (folder / "ties.csv").write_text("\n".join(["musician,tie,place", *ties]))
    graph = lumps.graph(lumps.names(random, tracks // 5), places, random)
    (folder / "other.ttl").write_text("\n".join(graph))


def _add_sound(tune, random):
    """Give every track the same audio, an analysis of its own, and a print. A tenth are twins."""
    from django.db.models import F

    from apps.catalog.audio.files import new_track
    from apps.catalog.audio.metadata import content_hash, probe
    from apps.catalog.models import Track
    from apps.core.batches import batches
    from apps.curation.models import Fingerprint
    from apps.jobs.progress import Progress
    from apps.tagging.autotag.taggers import open_tagger
    from apps.tagging.models import StoredAnalysis

    stored = new_track(probe(tune, content_hash(tune)))
    files = {"audio": stored.audio, "playable_audio": stored.playable_audio}
    Track.objects.update(**files, sound_hash=F("audio_hash"))
    tracks = list(Track.objects.order_by("pk").values_list("pk", "audio_hash"))
    prints = [random.bytes(32) for _ in tracks]
    prints[1::20] = prints[:-1:20]
    Fingerprint.objects.bulk_create(
        Fingerprint(track_id=pk, bits=bits) for (pk, _), bits in zip(tracks, prints, strict=True)
    )

    tagger = open_tagger("default", Progress())
    heard = tagger.analyse(tune).vector
    alike = {"tagger": "default", "extractor": tagger.extractor, "sound": "music"}
    for batch in batches(tracks, VECTORS_AT_ONCE):
        vectors = (heard * random.normal(1, 0.2, (len(batch), len(heard)))).astype("<f4")
        lumps.save(
            StoredAnalysis(audio_hash=audio_hash, vector=vector.tobytes(), **alike)
            for (_, audio_hash), vector in zip(batch, vectors, strict=True)
        )
