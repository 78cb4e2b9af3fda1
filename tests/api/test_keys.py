import re
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
from django.core.management import CommandError
from django.test import Client
from django.utils import timezone
from rest_framework_api_key.models import APIKey as ReleasedKey

from apps.api.models import ApiKey
from tests.api.clients import client_with_key, make_key, post, refusal

pytestmark = pytest.mark.django_db


def client_of(key):
    return Client(headers={"Authorization": f"Api-Key {key}"})


def test_no_valid_key_gets_no_data_even_with_a_session(admin_client):
    key = make_key()
    for header in [
        "",
        "Api-Key",
        "Api-Key wrong.key",
        "Api-Key é",
        "Api-Key \0",
        f"Api-Key {key}x",
    ]:
        for path in ["", "places/", "tracks/", "places/1/recommendations/", "nearby/"]:
            reply = admin_client.get(f"/api/v1/{path}", headers={"Authorization": header})
            assert (refusal(reply)[0], reply["WWW-Authenticate"]) == (401, "Api-Key")


@pytest.mark.parametrize(
    "change", [{"revoked": True}, {"expiry_date": timezone.now() - timedelta(seconds=1)}]
)
def test_a_revoked_or_expired_key_stops_working_at_once(api, change):
    ApiKey.objects.update(expiry_date=timezone.now() + timedelta(minutes=1))
    assert api.get("/api/v1/tags/").status_code == 200
    ApiKey.objects.update(**change)
    assert refusal(api.get("/api/v1/tags/")) == (401, "authentication_failed")


def test_only_a_hash_is_stored():
    secret = make_key().partition(".")[2]
    assert secret not in str(ApiKey.objects.values().get())


@pytest.mark.parametrize(
    ("options", "allowed"),
    [
        ([], [True, True, False]),
        (["--scopes", "read"], [True, False, False]),
        (["--scopes", "feedback"], [False, True, False]),
        (["--scopes", "write"], [True, False, True]),
    ],
)
def test_a_key_does_only_what_its_scopes_allow(options, allowed):
    client = client_with_key(*options)
    replies = [client.get("/api/v1/tags/"), post(client, "feedback/"), post(client, "places/")]
    assert [reply.status_code != 403 for reply in replies] == allowed


@pytest.mark.parametrize("options", [["--scopes", "admin"], ["--rate", "0"], ["--rate", "9" * 20]])
def test_the_command_refuses_bad_options(options):
    with pytest.raises(CommandError):
        make_key(*options)
    assert not ApiKey.objects.exists()


def test_each_key_has_its_own_rate_which_an_admin_can_raise(api):
    slow = client_with_key("--rate", "2")
    replies = [slow.get("/api/v1/tags/") for _ in range(5)]  # A new minute may begin among them.
    refused = next(reply for reply in replies if reply.status_code != 200)
    assert (refusal(refused), 0 < int(refused["Retry-After"]) <= 60) == ((429, "throttled"), True)
    assert api.get("/api/v1/tags/").status_code == 200
    ApiKey.objects.update(requests_a_minute=100)
    assert slow.get("/api/v1/tags/").status_code == 200


def test_the_admin_makes_a_key_and_revokes_it(admin_client):
    form = {"name": "Guide", "requests_a_minute": 10}
    assert "at least one scope" in admin_client.post("/admin/api/apikey/add/", form).text
    form["can_read"] = "on"
    page = admin_client.post("/admin/api/apikey/add/", form, follow=True).text
    client = client_of(re.search(r"\b\w{8}\.\w{32}\b", page)[0])
    assert client.get("/api/v1/tags/").status_code == 200
    address = re.search(r'href="(/admin/api/apikey/[^"]+/change/)"', page)[1]
    admin_client.post(address, form | {"revoked": "on"})
    assert client.get("/api/v1/tags/").status_code == 401


def test_only_administrators_manage_keys():
    groups = Group.objects.filter(permissions__content_type__app_label="api")
    assert {group.name for group in groups} == {"Administrator"}


def test_released_keys_become_read_keys_and_keep_their_managers(django_user_model):
    old, key = ReleasedKey.objects.create_key(name="Guide")
    _, revoked = ReleasedKey.objects.create_key(name="Leaked", revoked=True)
    _, expired = ReleasedKey.objects.create_key(name="Trial", expiry_date=timezone.now())
    ContentType.objects.filter(app_label="api").delete()  # As before the upgrade.
    manager = django_user_model.objects.create_user("manager")
    manager.user_permissions.add(Permission.objects.get(codename="add_apikey"))

    import_module("apps.api.migrations.0002_take_over_keys").take_over_keys(apps, None)

    statuses = [client_of(one).get("/api/v1/tags/").status_code for one in (key, revoked, expired)]
    assert statuses == [200, 401, 401]
    kept = ApiKey.objects.get(name="Guide")
    assert (kept.scopes, kept.created) == (["read"], old.created)
    assert manager.has_perm("api.add_apikey")
