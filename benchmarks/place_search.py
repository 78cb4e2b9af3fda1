"""Searching many places, and what an app pays to sync them.

    python -m benchmarks.place_search [PLACES]

The places have made-up names and descriptions, and one in five has them in two more languages.
Requests go through Django's test client, and are timed by this process's CPU time.
"""

import random
import sys
import time
from statistics import median

from benchmarks.catalogue import start_site
from benchmarks.first_search import made_up_words


def cpu_ms(call, *arguments):
    start = time.process_time()
    call(*arguments)
    return 1000 * (time.process_time() - start)


def add_places(count, dice, words):
    from apps.catalog.models import Place
    from apps.core.bulk import save_all

    def text(least, most):
        return " ".join(dice.choices(words, k=dice.randint(least, most))).title()

    def place(number):
        told = {"name_de": text(1, 3), "name_ja": "寺" + text(1, 1), "description_de": text(30, 50)}
        return Place(
            name=text(1, 3),
            description=text(30, 50),
            city=dice.choice(words[:500]),
            country=dice.choice(["AT", "DE", "FR", "JP", "PL"]),
            kind=dice.choice(["castle", "church", "museum"]),
            latitude=dice.uniform(-60, 70),
            longitude=dice.uniform(-180, 180),
            translations={} if number % 5 else told,
        )

    save_all(Place, map(place, range(count)))
    return list(Place.objects.order_by("pk").values_list("name", flat=True)[:21])


def main(count=100_000):
    start_site()
    from django.test import Client

    from apps.catalog.models import Place
    from tests.api.clients import make_key

    dice = random.Random(0)
    names = add_places(count, dice, made_up_words(dice, 30_000))
    client = Client(headers={"Host": "localhost", "Authorization": f"Api-Key {make_key()}"})

    def get(path, query):
        reply = client.get(path, query)
        assert reply.status_code == 200
        return reply

    def search(text):
        return cpu_ms(get, "/", {"search": text})

    get("/", {})
    print(f"{count:,} places\nThe first search after a change: {search(names[0]):.0f} ms")
    for title, texts in {
        "A name": names,
        "A country, with a fifth of the places": ["japan"] * 5,
        "One letter": "aeiou",
        "Nothing, not even in a description": ["xyzzy"] * 5,
    }.items():
        print(f"{title}: {median(map(search, texts)):.0f} ms")

    def sync(since):
        return get("/api/v1/places/", {"updated_since": since}).json()["synced_at"]

    since = sync("1970-01-01")
    Place.objects.filter(pk__lte=10).update(year=1900)
    for title, moment in [("A page of a first sync", "1970-01-01"), ("Ten changes", since)]:
        print(f"{title}: {median(cpu_ms(sync, moment) for _ in range(5)):.0f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
