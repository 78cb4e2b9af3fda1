"""Every page. A test makes tests/access/rules.py name each URL, so a new one is timed too."""

import time
from functools import partial

# What the address alone does not exercise.
PUBLIC_QUERIES = ["/?search=ba", "/?page=2", "/tracks/?search=ba", "/tracks/?search=quiet"]
ADMIN_QUERIES = [
    *("catalog/place/?q=ba", "catalog/place/map/?west=-180&east=180&south=-90&north=90"),
    *("catalog/place/{place}/music/side-by-side/", "catalog/musician/?q=Musician"),
    *("catalog/place/?kind=church", "catalog/place/?tag=1", "catalog/place/?policy=automatic"),
    *("catalog/place/?sensitivity=suggested-remembrance", "catalog/place/?approval=needed"),
    *("catalog/track/?q=ba", "catalog/track/?q=nowhere", "catalog/track/?q=ba+nowhere"),
    *("catalog/track/?cleared=yes", "catalog/track/?cleared=no"),
    *("catalog/track/?duplicates=likely", "catalog/track/?duplicates={track}"),
    *("tagging/judgement/?q=ba", "tagging/judgement/?q=nowhere", "curation/edit/?q=nowhere"),
    *("search/?s=ba", "guides/walk/places/?search=ba"),
]
POSTS = {
    "/map/markers/": {"west": -180, "east": 180, "south": -90, "north": 90},
    "/map/near/": {"latitude": "{latitude}", "longitude": "{longitude}"},
    "/places/{place}/feedback/": {"track": "{track}", "suits": "yes"},
}


def requests(world):
    """Yield the name of each request, whether it handles a whole table, and a function for it."""
    from django.test import Client

    from apps.catalog.models import Place
    from tests.access import rules

    place = Place.objects.values("latitude", "longitude").get(pk=world["ids"]["place"])
    ids = world["ids"] | place
    clients = {
        who: Client(SERVER_NAME="localhost") for who in ("visitor", "guest", "administrator")
    }
    for who, client in clients.items():
        for cookie in world["cookies"][who].splitlines():
            client.cookies.load(cookie)

    pages = [(address, readers) for address, readers, _ in rules.RULES]
    pages += [(address, rules.ANYONE) for address in PUBLIC_QUERIES]
    pages += [(f"/admin/{address}", rules.ADMINISTRATOR) for address in ADMIN_QUERIES]
    pages += [(address, rules.ADMINISTRATOR) for address in _model_pages(ids)]
    for address, readers in pages:
        who = next((who for who in clients if who in readers), None)
        if who and not address.startswith("/api/"):  # See api.py.
            path = address.replace("church-{place}", "place-0-{place}")  # Spare it a redirect.
            get = partial(clients[who].get, path.format_map(ids), follow=True)
            yield address, "/export/" in address, get
    for address, form in POSTS.items():
        form = {name: str(value).format_map(ids) for name, value in form.items()}
        yield (
            f"POST {address}",
            False,
            partial(clients["visitor"].post, address.format_map(ids), form),
        )


def _model_pages(ids):
    from django.urls import reverse

    from tests.access.test_every_url import model_pages

    for model, kind, name in model_pages():
        key = model._meta.model_name
        key = key if key in {"place", "track", "musician", "walk"} else model._meta.db_table
        ids.setdefault(key, model._default_manager.order_by("pk").first().pk)
        address = reverse(f"admin:{name}", args=[] if kind in {"changelist", "add"} else ["ID"])
        yield address.replace("ID", f"{{{key}}}")


def cpu_s(request):
    started = time.process_time()
    response = request()
    b"".join(response)
    assert response.status_code < 500, response
    return time.process_time() - started, response.status_code


def measure(world, is_wanted):
    """Yield a row for each page as it is once warm, and another if its first showing is slow."""
    from django.db import connection
    from django.test.signals import template_rendered

    template_rendered.send = lambda **details: None  # The test client would copy every context.
    for name, is_bulk, request in requests(world):
        if not is_wanted(name):
            continue
        first_s, status = cpu_s(request)
        if is_bulk:
            yield {"name": name, "cpu_s": first_s, "is_bulk": True}
            continue
        queries = []
        with connection.execute_wrapper(
            lambda run, *call, seen=queries: seen.append(1) or run(*call)
        ):
            again_s = cpu_s(request)[0]
        if again_s < 1:
            again_s = min(again_s, cpu_s(request)[0])
        note = f"{len(queries)} queries" + f", status {status}" * (status != 200)
        yield {"name": name, "cpu_s": again_s, "note": note}
        yield {"name": f"{name} (first)", "cpu_s": max(first_s - again_s, 0), "is_bulk": True}
