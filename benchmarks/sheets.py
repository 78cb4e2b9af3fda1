"""Importing places beside a stock django-import-export resource on the same model.

Then matching a newer sheet to the places of the last, all in one crowded city.
"""

import re
import time

import numpy as np
import tablib

from benchmarks import catalogue

RUNS = 3


def timed(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def cpu_s(call, *arguments):
    start = time.process_time()
    call(*arguments)
    return time.process_time() - start


def city_sheet(count, *, north=0.0, word="Place"):
    """Every tenth place is a "Fountain". None has an id."""
    positions = np.random.default_rng(count).uniform([48, 16], [48.1, 16.15], (count, 2))
    letters = str.maketrans("0123456789", "bcdfghjklm")
    rows = (
        f"{f'{word}{n}'.translate(letters) if n % 10 else 'Fountain'},{lat + north:.6f},{lon:.6f}"
        for n, (lat, lon) in enumerate(positions)
    )
    return "name,lat,lon\n" + "\n".join(rows)


def main():
    catalogue.start_site()

    from django.contrib.auth.models import User
    from import_export.resources import modelresource_factory

    from apps.catalog.models import Place
    from apps.curation.jobs.history import undo_import
    from apps.curation.models import Edit
    from apps.imports.places.importer import import_places
    from apps.jobs.progress import Progress

    def stock(text):
        resource = modelresource_factory(Place)()
        resource.import_data(tablib.Dataset().load(text, "csv"), raise_errors=True)

    def ours(text):
        import_places("places.csv", text.encode(), Progress())

    def first(importer, text):
        Place.objects.all().delete()
        seconds = timed(importer, text)
        assert Place.objects.count() == text.count("\n")
        return seconds

    print(f"Medians of {RUNS} runs.")
    for count in (100, 10_000):
        tagged = catalogue.place_sheet(count, np.random.default_rng(count))
        # The stock resource has no way to import the last column, which holds the tags.
        plain = "\n".join(line.rpartition(",")[0] for line in tagged.splitlines())
        runs = [[first(stock, plain), first(ours, plain), first(ours, tagged)] for _ in range(RUNS)]
        stock_s, plain_s, tagged_s = np.median(runs, axis=0)
        print(
            f"{count:,} places: stock {stock_s:.2f} s; "
            f"ours {plain_s:.2f} s ({stock_s / plain_s:.1f}x); "
            f"with their tags too {tagged_s:.2f} s ({stock_s / tagged_s:.1f}x); "
            f"that file again {timed(ours, tagged):.2f} s"
        )

    author = User.objects.create(username="undoer", is_superuser=True)
    renamed = re.sub(r"(?m)^(Place \d+,)Town", r"\1City", tagged)
    print(f"Updating all 10,000, with their history: {cpu_s(ours, renamed):.1f} s of CPU")
    for entry in Edit.objects.filter(kind="import")[:2]:
        seconds = cpu_s(undo_import.function, progress := Progress(), entry.pk, author.pk)
        print(f"Undoing an import: {seconds:.1f} s of CPU; {dict(progress.counts)}")

    for count in (10_000, 100_000):
        Place.objects.all().delete()
        ours(city_sheet(count))
        for label, changes in [
            ("the same", {}),
            ("all moved by 11 m", {"north": 1e-4}),
            ("all renamed", {"word": "Ort"}),
        ]:
            data, progress = city_sheet(count, **changes).encode(), Progress()
            start = time.process_time()
            import_places("places.csv", data, progress, dry_run=True)
            seconds = time.process_time() - start
            print(f"Matching {count:,}, {label}: {seconds:.1f} s of CPU; {dict(progress.counts)}")


if __name__ == "__main__":
    main()
