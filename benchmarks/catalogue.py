"""A made-up catalogue of any size, in a data folder that ends with the process."""

import atexit
import hashlib
import os
import shutil
import tempfile
from pathlib import Path

import django
import numpy as np

CITIES = 500
STYLES = ["Gothic", "Baroque", "Neoclassical", "Art Nouveau", "Contemporary", ""]


def start_site(folder=None):
    """Set Django up on this site or on an empty one, and return its data folder."""
    if folder is None:
        folder = Path(tempfile.mkdtemp(prefix="placemusic-benchmark-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ["PLACEMUSIC_DATA_DIR"] = str(folder)
    os.environ["DJANGO_SETTINGS_MODULE"] = "placemusic.settings"
    django.setup()

    from django.core.management import call_command

    call_command("migrate", verbosity=0)
    return folder


def chances(random, count, width):
    """Return (item, tag) probabilities, about five an item above a half, which go together."""
    leaning = random.normal(size=(count, 4)) @ np.random.default_rng(0).normal(size=(4, width))
    leaning += random.normal(size=leaning.shape)
    return (1 / (1 + np.exp(0.6 * (np.quantile(leaning, 0.79) - leaning)))).round(4)


def profiles(random, count, tags):
    rows = chances(random, count, len(tags)) >= 0.5
    return [[tags[i] for i in np.flatnonzero(row)] for row in rows]


def predictions(random, track_ids, tag_ids):
    from apps.tagging.models import Prediction

    for pk, row in zip(track_ids, chances(random, len(track_ids), len(tag_ids)), strict=True):
        by_tag = dict(zip(tag_ids, row.tolist(), strict=True))
        predicted = [tag_id for tag_id, chance in by_tag.items() if chance >= 0.5]
        yield Prediction(track_id=pk, predicted=predicted, probabilities=by_tag)


def place_sheet(count, random):
    from apps.tagging.models import Tag

    rows = (
        f"Place {n},Town {random.integers(CITIES)},{random.uniform(-60, 70):.5f},"
        f"{random.uniform(-180, 180):.5f},{random.integers(1100, 2020)},{random.choice(STYLES)},"
        + ";".join(tag.name for tag in tags)
        for n, tags in enumerate(profiles(random, count, list(Tag.objects.all())))
    )
    return "name,city,latitude,longitude,year,style,tags\n" + "\n".join(rows)


def graph(musicians, random):
    yield "@prefix o: <http://dbpedia.org/ontology/> . @prefix : <http://dbpedia.org/resource/> ."
    yield "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."
    for n in range(CITIES):
        yield f':Town_{n} a o:City ; rdfs:label "Town {n}" ; o:isPartOf :Region_{n % 50} .'
    for n in range(musicians):
        born, (home, grave) = random.integers(1500, 1990), random.integers(CITIES, size=2)
        yield (
            f':Musician_{n} a o:MusicalArtist ; rdfs:label "Musician {n}" ; o:birthYear "{born}" ; '
            f"o:birthPlace :Town_{home} ; o:deathPlace :Town_{grave} ."
        )


def fill(folder, places, tracks, seed=0, *, lumpy=False):
    """Add places, and tracks without audio whose musicians are in a graph. A tenth are judged.

    They are spread evenly, or with `lumpy` as in `lumps.py`.
    """
    from apps.catalog.models import Credit, Genre, Musician, Place, Rights, Track
    from apps.imports.places.importer import import_places
    from apps.jobs.progress import Progress
    from apps.knowledge.sources import import_file
    from apps.tagging.models import Decision, Prediction, Tag
    from benchmarks import lumps

    random = np.random.default_rng(seed)
    if lumpy:
        lumps.fill(folder, places, tracks, random)
        return
    import_places("places.csv", place_sheet(places, random).encode(), Progress())
    Place.objects.update(suggested_sensitivity="none")  # Reading them is timed in place_tags.py.
    musicians = Musician.objects.bulk_create(
        Musician(name=f"Musician {n}", iri=f"http://dbpedia.org/resource/Musician_{n}")
        for n in range(tracks // 5)
    )
    (folder / "graph.ttl").write_text("\n".join(graph(len(musicians), random)))
    import_file(folder / "graph.ttl", Progress())

    genres = list(Genre.objects.all())
    rows = Track.objects.bulk_create(
        Track(
            title=f"Track {n}",
            file_name=f"{n}.mp3",
            audio_hash=hashlib.sha256(str(n).encode()).hexdigest(),
            duration_s=180,
            genre=genres[n % len(genres)],
            rights=Rights.CLEARED,
        )
        for n in range(tracks)
    )
    credited = random.integers(len(musicians), size=tracks)
    Credit.objects.bulk_create(
        Credit(track=track, musician=musicians[n]) for track, n in zip(rows, credited, strict=True)
    )
    tag_ids = [tag.pk for tag in Tag.objects.all()]
    tagged = Prediction.objects.bulk_create(predictions(random, [t.pk for t in rows], tag_ids))
    Decision.objects.bulk_create(
        Decision(track_id=one.track_id, accepted=one.predicted) for one in tagged[::10]
    )
