"""Importing places beside a stock django-import-export resource on the same model."""

import time

import numpy as np
import tablib

from benchmarks import catalogue

RUNS = 3


def timed(call, *arguments):
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def main():
    catalogue.start_site()

    from import_export.resources import modelresource_factory

    from apps.catalog.models import Place
    from apps.curation.sheets.places import import_places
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


if __name__ == "__main__":
    main()
