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

    print(f"Medians of {RUNS} runs.")
    for count in (100, 10_000):
        text = catalogue.place_sheet(count, np.random.default_rng(count))
        runs = []
        for _ in range(RUNS):
            Place.objects.all().delete()
            stock_s = timed(stock, text)
            assert Place.objects.count() == count
            Place.objects.all().delete()
            runs.append([stock_s, timed(ours, text), timed(ours, text)])
            assert Place.objects.count() == count
        stock_s, ours_s, again_s = np.median(runs, axis=0)
        print(
            f"{count:,} places: {ours_s:.2f} s with their tags, and {again_s:.2f} s again; "
            f"stock, without tags, {stock_s:.2f} s: {stock_s / ours_s:.1f}x"
        )


if __name__ == "__main__":
    main()
