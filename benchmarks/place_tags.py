"""Reading places: their tags across languages, their sensitivity, and the time that a run takes.

    python -m benchmarks.place_tags [--places N] [--list]

The large catalogue is the sample's castles and World Heritage sites, repeated with a number added
to each name and description so that every text is new. It measures time, not accuracy.
"""

import argparse
import csv
import os
import resource
import tempfile
import time
from collections import Counter
from itertools import combinations, cycle, islice, pairwise
from pathlib import Path
from statistics import fmean

import django
import numpy as np
from django.core.management import call_command
from threadpoolctl import threadpool_limits

ROOT = Path(__file__).parent.parent
PLACES = Path(os.environ.get("PLACEMUSIC_SAMPLE_DATA", ROOT / "../shared/data")) / "places"
TUNING = ROOT / "benchmarks/sensitive_places.csv"  # Model-written and model-labelled.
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


def castles_and_sites():
    castles = [
        {"name": row["name"], "kind": row["category"], "year": row["year"] or None}
        for row in read("castles.csv")
    ]
    sites = [
        {
            "name": row["name_en"],
            "kind": row["category"],
            "description": row["short_description_en"],
        }
        for row in read("unesco-whc-2019.csv")
    ]
    return castles, sites


def suggestions_for(rows):
    """Return each place's suggested sensitivity and set of tags, on a site that has no others."""
    from apps.catalog.models import Place

    Place.objects.all().delete()
    Place.objects.bulk_create(Place(**facts) for facts in rows)
    run()
    found = Place.objects.order_by("pk").values_list(
        "suggested_sensitivity", "predictions__predicted"
    )
    return [(sensitivity, set(tags)) for sensitivity, tags in found]


def overlaps(rows):
    """Return the mean Jaccard overlap of sites' English tags with French, Chinese and others'."""
    english, french, chinese = (
        [
            tags
            for _, tags in suggestions_for(
                {"name": row[f"name_{code}"], "description": row[f"description_{code}"]}
                for row in rows
            )
        ]
        for code in ("en", "fr", "zh")
    )
    pairings = (
        zip(english, french, strict=True),
        zip(english, chinese, strict=True),
        combinations(english, 2),
    )
    return [fmean(len(a & b) / max(len(a | b), 1) for a, b in pairs) for pairs in pairings]


def confusion(rows):
    """Count the places by their expected sensitivity and their suggested one."""
    found = suggestions_for({f: row[f] for f in ("name", "kind", "description")} for row in rows)
    return Counter((row["expected"], ours) for row, (ours, _) in zip(rows, found, strict=True))


def measure_languages():
    french, chinese, other = overlaps(read("unesco-languages.csv"))
    figures = f"French {french:.2f}, Chinese {chinese:.2f}, another site {other:.2f}"
    print(f"{'Overlap with the tags from English':56}{figures}")


def measure_sensitivity():
    for title, rows in [
        ("sensitive.csv", read("sensitive.csv")),
        ("The places used for tuning", read(TUNING)),
    ]:
        counts, totals = confusion(rows), Counter(row["expected"] for row in rows)
        found = (
            f"{kind} {counts[kind, kind]} of {totals[kind]}" for kind in ("remembrance", "worship")
        )
        alarms = f"false alarms {totals['none'] - counts['none', 'none']} of {totals['none']}"
        print(f"{title:56}{', '.join([*found, alarms])}")


def measure_first_run(*, is_listed):
    """This goes first, so that the process's peak of memory is its own."""
    from django.conf import settings

    from apps.catalog.models import Place
    from benchmarks.baselines.plain_encoder import PlainEncoder

    castles, sites = castles_and_sites()
    Place.objects.bulk_create(Place(**facts) for facts in castles + sites)
    run(f"{len(castles + sites):,} castles and World Heritage sites, first run")
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{'Peak memory, with the mapped word table':56}{peak_mb:7.0f} MB")
    run("Second run")

    start, plain = time.process_time(), PlainEncoder(settings.MODEL_DIR)
    with threadpool_limits(1):
        for site in sites:
            plain.encode(site["description"])
    print(
        f"{'The plain way, on the descriptions alone':56}{time.process_time() - start:7.2f} CPU-s"
    )

    undescribed = Place.objects.filter(description="")
    tag_sets = {
        tuple(tags) for tags in undescribed.values_list("predictions__predicted", flat=True)
    }
    print(f"{'Different sets of tags among the castles':56}{len(tag_sets):7}")
    for title, places in [
        ("castles", undescribed),
        ("sites", Place.objects.exclude(description="")),
    ]:
        held = places.with_sensitivity("remembrance")
        worship = places.with_sensitivity("worship").count()
        print(f"{f'Of {places.count():,} {title}':56}remembrance {held.count()}, worship {worship}")
        for place in held if is_listed else []:
            print(f"    {place}: {'; '.join(place.sensitivity_cues)}")
    Place.objects.all().delete()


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

    castles, sites = castles_and_sites()
    Place.objects.all().delete()
    Place.objects.bulk_create(Place(**facts) for facts in castles)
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
    parser.add_argument("--list", action="store_true", help="name the places of remembrance")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PLACEMUSIC_DATA_DIR"] = folder
        os.environ["DJANGO_SETTINGS_MODULE"] = "placemusic.settings"
        os.environ.setdefault("PLACEMUSIC_MODEL_DIR", str(ROOT / ".cache/models"))
        django.setup()
        call_command("migrate", verbosity=0)
        measure_first_run(is_listed=options.list)
        measure_agreement()
        measure_languages()
        measure_sensitivity()
        measure_time(options.places)


if __name__ == "__main__":
    main()
