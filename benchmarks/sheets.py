"""Importing places beside a stock django-import-export resource on the same model."""

import time

import numpy as np
import tablib

from benchmarks import catalogue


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

    for count in (100, 10_000):
        text = catalogue.place_sheet(count, np.random.default_rng(count))
        Place.objects.all().delete()
        stock_s = timed(stock, text)
        Place.objects.all().delete()
        ours_s, again_s = (timed(import_places, "p", text.encode(), Progress()) for _ in range(2))
        print(
            f"{count:,} places: {ours_s:.2f} s with their tags, and {again_s:.2f} s again; "
            f"stock, without tags, {stock_s:.2f} s: {stock_s / ours_s:.1f}x"
        )


if __name__ == "__main__":
    main()
