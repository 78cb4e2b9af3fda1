"""Suggesting tags for places: agreement with the landmarks' tags, and the time that a run takes.

    python -m benchmarks.place_tags [--places N]

The large catalogue is the sample's castles and World Heritage sites, repeated with a number added
to each name and description so that every text is new. It measures time, not accuracy.
"""

import argparse
import csv
import os
import tempfile
import time
from itertools import cycle, islice, pairwise
from pathlib import Path

import django
import numpy as np
from django.core.management import call_command

ROOT = Path(__file__).parent.parent
PLACES = Path(os.environ.get("PLACEMUSIC_SAMPLE_DATA", ROOT / "../shared/data")) / "places"
LABELLED = 2000


def read(name):
    with (PLACES / name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def run(title=None):
    from apps.jobs.progress import Progress
    from apps.tagging.places.predictions import refresh_predictions

    start = time.process_time()
    refresh_predictions(Progress())
    if title:
        print(f"{title:56}{time.process_time() - start:7.2f} CPU-s", flush=True)


def measure_agreement():
    """Each landmark is held out in turn, while the curator has tagged none or all of the rest."""
    from apps.catalog.models import Place
    from apps.tagging.models import Decision, Tag

    ids = dict(Tag.objects.values_list("name", "pk"))
    wanted = {}
    for row in read("landmarks.csv"):
        facts = {field: row[field] for field in ("name", "kind", "style", "year", "description")}
        wanted[Place.objects.create(**facts)] = {ids[word] for word in row["tags"].split(";")}

    for title, teachers in [("No labels", []), ("The other landmarks labelled", wanted)]:
        counts = np.zeros(3)
        for place, tags in wanted.items():
            Decision.objects.all().delete()
            for other in set(teachers) - {place}:
                rejected = [*set(ids.values()) - wanted[other]]
                Decision.objects.create(place=other, accepted=[*wanted[other]], rejected=rejected)
            run()
            predicted = place.predictions.get().predicted
            counts += len(tags.intersection(predicted)), len(predicted), len(tags)
        precision, recall = counts[0] / counts[1:]
        print(f"{title:56}precision {precision:.2f}, recall {recall:.2f}")
    print(f"{'Chance':56}precision {counts[2] / len(wanted) / len(ids):.2f}")
    Place.objects.all().delete()


def measure_learning():
    """A simulated curator has five tags of their own for each kind of castle, and varies one."""
    from apps.catalog.models import Place
    from apps.tagging.models import Decision, Prediction, Tag

    ids, random = [tag.pk for tag in Tag.objects.all()], np.random.default_rng(0)
    kinds = dict(Place.objects.values_list("pk", "kind"))
    taste = {kind: random.permutation(ids)[:5].tolist() for kind in sorted(set(kinds.values()))}
    order = random.permutation(list(kinds)).tolist()
    for start, stop in pairwise([0, 0, 10, 30, 100]):
        for place_id in order[start:stop]:
            tags = {
                *random.permutation(taste[kinds[place_id]])[:4].tolist(),
                int(random.choice(ids)),
            }
            Decision.objects.create(place_id=place_id, accepted=[*tags], rejected=[*{*ids} - tags])
        run()
        predicted = dict(Prediction.objects.values_list("place", "predicted"))
        recall = np.mean([np.isin(taste[kinds[pk]], predicted[pk]) for pk in order[100:]])
        print(f"{f'A simulated curator has labelled {stop} castles':56}recall {recall:.2f}")


def measure_time(count):
    from apps.catalog.models import Place
    from apps.tagging.models import Decision, Tag

    castles = [
        {"name": row["name"], "kind": row["category"], "year": row["year"] or None}
        for row in read("castles.csv")
    ]
    sites = [
        {"name": row["name_en"], "description": row["short_description_en"]}
        for row in read("unesco-whc-2019.csv")
    ]
    Place.objects.bulk_create(Place(**facts) for facts in castles)
    run(f"{len(castles):,} castles, first run")
    measure_learning()
    Place.objects.all().delete()

    places = [Place(**facts) for facts in islice(cycle(sites + castles), count)]
    for number, place in enumerate(places):
        place.name = f"{place.name} {number}"
        place.description = place.description and f"{number}. {place.description}"
    Place.objects.bulk_create(places)
    described = sum(bool(place.description) for place in places)
    run(f"{count:,} places, {described:,} with descriptions, first run")
    run("Nothing changed")
    Place.objects.filter(pk=places[0].pk).update(description="A noisy market by the harbour.")
    run("One place edited")

    ids, random = [tag.pk for tag in Tag.objects.all()], np.random.default_rng(0)
    orders = (random.permutation(ids).tolist() for _ in range(LABELLED))
    decisions = Decision.objects.bulk_create(
        Decision(place=place, accepted=order[:5], rejected=order[5:])
        for place, order in zip(places, orders, strict=False)
    )
    run(f"{len(decisions):,} places labelled")
    decisions[0].delete()
    run("One of their decisions changed")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--places", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PLACEMUSIC_DATA_DIR"] = folder
        os.environ["DJANGO_SETTINGS_MODULE"] = "placemusic.settings"
        os.environ.setdefault("PLACEMUSIC_MODEL_DIR", str(ROOT / ".cache/models"))
        django.setup()
        call_command("migrate", verbosity=0)
        measure_agreement()
        measure_time(options.places)


if __name__ == "__main__":
    main()
