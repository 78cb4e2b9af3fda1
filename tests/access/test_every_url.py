"""Every URL, as every kind of caller, against the rules in rules.py."""

from collections import defaultdict
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from itertools import product
from unittest.mock import patch
from urllib.parse import urlsplit

import pytest
from django.contrib import admin
from django.db import transaction
from django.template.backends.django import Template
from django.test.signals import template_rendered
from django.urls import URLResolver, get_resolver, resolve, reverse

from tests.access import rules, world

# A model's usual admin pages, and the permission without which GET and POST must be refused.
MODEL_PAGES = {
    "changelist": ("view", "view"),
    "history": ("view", "view"),
    "change": ("view", "change"),
    "add": ("add", "add"),
    "delete": ("delete", "delete"),
}


def views(patterns=None):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        yield from views(entry.url_patterns) if isinstance(entry, URLResolver) else [entry]


def model_pages():
    """Yield each usual admin page that exists, as its model, its kind and its name."""
    names = {view.name for view in views()}
    for model, kind in product(admin.site._registry, MODEL_PAGES):
        if (name := f"{model._meta.app_label}_{model._meta.model_name}_{kind}") in names:
            yield model, kind, name


def view_of(address):
    path = urlsplit(address.format_map(defaultdict(lambda: 1))).path
    return resolve(path).tried[-1][-1]


def is_alias(view):
    """The admin sends `<id>/` on to `<id>/change/`, and so takes any address that is left."""
    return view.name is None and str(view.pattern) == "<path:object_id>/"


def test_every_url_has_a_rule_and_every_rule_a_url():
    ruled = {address: view_of(address) for address, *_ in rules.RULES}
    usual = {name for *_, name in model_pages()} | {"view_on_site"}  # Ours stands before that one.
    unruled = [v for v in views() if not (v in ruled.values() or v.name in usual or is_alias(v))]
    assert unruled == [], "State who may use these in tests/access/rules.py."
    nowhere = ruled.pop("/admin/no/such/page/")
    assert [address for address, view in ruled.items() if view is nowhere or is_alias(view)] == []


def test_only_the_api_and_stated_urls_take_a_post_without_a_csrf_token():
    stated = [a for a, *_ in rules.RULES if a in rules.NEED_NO_CSRF_TOKEN or a.startswith("/api/")]
    exempt = {view for view in views() if getattr(view.callback, "csrf_exempt", False)}
    assert exempt == set(map(view_of, stated))


@contextmanager
def without_drawing():
    """The admin's menus and templates take most of the time, and have no say in access."""
    with (
        patch.object(Template, "render", lambda *arguments, **options: ""),
        patch.object(admin.site.__class__, "each_context", lambda site, request: {}),
    ):
        yield


class Walker:
    def __init__(self):
        self.clients, self.ids = world.build()
        self.faults = set()

    def is_let_in(self, who, method, address):
        response = self.ask(who, method, address)
        shown = f"{response.headers} {b''.join(response).decode(errors='replace')}"
        if who not in rules.ROLES and (world.SECRET in shown or "/draft-" in shown):
            self.faults.add(f"{who} sees a draft at {address}")
        if "html" in response.get("Content-Type", "") and "<zz>" in shown:
            self.faults.add(f"text becomes markup at {address}")
        assert response.status_code < 500, (who, method, address)
        location = response.get("Location", "")
        is_sent_to_log_in = location.startswith("/admin/login/?next=") or (
            address == "/admin/logout/" and location == "/admin/" and who not in rules.STAFF
        )
        return not (is_sent_to_log_in or response.status_code in {401, 403, 404, 405})

    def ask(self, who, method, address):
        """Make a request that leaves no trace, in the database or in the client."""
        client = self.clients[who]
        cookies = deepcopy(client.cookies)
        is_drawn = who not in rules.ROLES or (who, method) == ("administrator", "GET")
        with transaction.atomic(), nullcontext() if is_drawn else without_drawing():
            response = client.generic(method, address)
            transaction.set_rollback(True)
        client.cookies = cookies
        return response

    def expect(self, is_allowed, who, methods, address):
        if is_allowed != any(self.is_let_in(who, method, address) for method in methods):
            verdict = "is refused" if is_allowed else "may"
            self.faults.add(f"{who} {verdict} {methods[0]} {address}")


@pytest.fixture
def walker(db, settings, monkeypatch):
    monkeypatch.setattr(template_rendered, "send", lambda **details: None)  # It copies contexts.
    settings.METRICS_KEY = "key"
    return Walker()


def test_each_address_lets_in_exactly_whom_its_rule_names(walker):
    for (address, readers, writers), who in product(rules.RULES, walker.clients):
        writing = ["POST", "PUT", "PATCH", "DELETE"] if address.startswith("/api/") else ["POST"]
        walker.expect(who in readers, who, ["GET"], address.format_map(walker.ids))
        walker.expect(who in writers, who, writing, address.format_map(walker.ids))
    assert not walker.faults, "\n".join(sorted(walker.faults))


def test_a_models_admin_pages_need_its_permissions(walker, rf):
    request = rf.get("/admin/")
    request.user = walker.clients["administrator"].user
    for model, kind, name in model_pages():
        found = admin.site.get_model_admin(model).get_queryset(request).order_by("pk").last()
        assert found, f"Make a {model._meta.label} in tests/access/world.py."
        address = reverse(f"admin:{name}", args=[] if kind in {"changelist", "add"} else [found.pk])
        for who in ["visitor", *rules.STAFF]:
            user = getattr(walker.clients[who], "user", None)
            for method, action in zip(["GET", "POST"], MODEL_PAGES[kind], strict=True):
                permission = f"{model._meta.app_label}.{action}_{model._meta.model_name}"
                if not (user and user.has_perm(permission)):
                    walker.expect(False, who, [method], address)
                elif (method, action) == ("GET", "view"):
                    walker.expect(True, who, [method], address)
                # Some records cannot be added, changed or deleted, whatever one's permissions.
    assert not walker.faults, "\n".join(sorted(walker.faults))
