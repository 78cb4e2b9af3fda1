import re

import pytest
from django.contrib.auth.models import Group, Permission, User
from django.contrib.contenttypes.models import ContentType
from django.core.management.sql import emit_post_migrate_signal
from django.urls import URLResolver, get_resolver

from apps.catalog.models import Musician, Place, Track
from apps.curation.models import Edit
from apps.jobs.models import Job
from apps.tagging.models import Tag
from tests.curation.review.pages import act, edit
from tests.factories import make_place, make_track, predict

pytestmark = pytest.mark.django_db

# These show a member of staff nothing but their own account, or what their permissions allow.
OPEN_TO_STAFF = {"index", "login", "logout", "password_change", "password_change_done", "jsi18n"}
OPEN_TO_STAFF |= {"search", "home-status", "view_on_site"}


def routes(patterns, prefix=""):
    for entry in patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield entry.name, prefix + str(entry.pattern)


def permissions(role):
    names = Group.objects.get(name=role).permissions.values_list("codename", flat=True)
    return set(names)


def test_staff_with_no_permissions_get_nothing_from_any_admin_url(client_of, curator):
    edit(curator, make_place("Secret", pk=1), city="Secret")
    make_track("Secret", composer="Secret", pk=1)
    guest = client_of()
    walked, let_in = 0, []
    for name, route in routes(get_resolver().url_patterns):
        # What is left out by its pattern is Django's own app index and catch-all.
        if not route.startswith("admin/") or "(?P" in route:
            continue
        url = "/" + re.sub("<[^>]+>", "1", route)
        if name in OPEN_TO_STAFF:
            assert name == "logout" or "Secret" not in guest.get(url).text
        elif name:  # Those with no name only redirect to a change page.
            walked += 1
            for response in (guest.get(url), guest.post(url)):
                # Django sends a request for a missing object home before it checks permissions.
                is_sent_home = response.get("Location") == "/admin/"
                if response.status_code not in {403, 404, 405} and not is_sent_home:
                    let_in.append((url, response.status_code))
    assert let_in == []
    assert walked > 100


@pytest.mark.parametrize("role", ["administrator", "curator", "reviewer", "researcher"])
def test_what_each_role_may_open(client_of, role):
    who_may = {
        "catalog/track/": "administrator curator reviewer researcher",
        "curation/edit/": "administrator curator reviewer researcher",
        "home/review/tracks/": "administrator curator reviewer",
        "game/guess/": "administrator curator researcher",
        "catalog/place/add/": "administrator curator",
        "catalog/track/import/": "administrator curator",
        "auth/user/": "administrator",
        "auth/group/": "administrator",
        "api/apikey/": "administrator",
    }
    client = client_of(role)
    assert {path: client.get(f"/admin/{path}").status_code for path in who_may} == {
        path: 200 if role in roles else 403 for path, roles in who_may.items()
    }


@pytest.mark.parametrize("role", ["reviewer", "researcher"])
def test_those_who_only_read_the_catalogue_cannot_change_it(client_of, role):
    client, track = client_of(role), make_track(composer="A", performer="B")
    predict(track, "Calm")
    page = f"/admin/catalog/track/{track.pk}/change/"
    assert "Tag probabilities" in client.get(page).text
    assert client.post(page, {"title": "Mine"}).status_code == 403
    act(client, "set_rights", [track], asked="yes", rights="withheld")
    for items in (list(Musician.objects.all()), list(Tag.objects.all()[:2])):
        act(client, "merge_selected", items, asked="yes", survivor=items[0].pk)
    assert Track.objects.get().is_cleared
    assert not Edit.objects.exists()


def test_groups_gain_new_permissions_and_keep_an_administrators_changes():
    Group.objects.get(name="Curator").permissions.remove(
        Permission.objects.get(codename="delete_place")
    )
    Group.objects.get(name="Reviewer").permissions.add(
        Permission.objects.get(codename="change_place")
    )
    Group.objects.filter(name="Curator").update(name="Editor")
    Group.objects.get(name="Researcher").delete()
    for model, codename in [(Place, "frame_place"), (Job, "view_log"), (User, "view_secrets")]:
        content_type = ContentType.objects.get_for_model(model)
        Permission.objects.create(content_type=content_type, codename=codename)

    emit_post_migrate_signal(0, False, "default")
    assert {group.name for group in Group.objects.all()} == {"Administrator", "Editor", "Reviewer"}
    watched = {"frame_place", "view_log", "view_secrets", "delete_place", "change_place"}
    assert watched & permissions("Administrator") == watched
    assert watched & permissions("Editor") == {"frame_place", "view_log", "change_place"}
    assert watched & permissions("Reviewer") == {"change_place"}


def test_an_administrator_adds_a_reviewer_on_one_page(client_of, client):
    administrator, url = client_of("administrator"), "/admin/auth/user/add/"
    assert administrator.get(url).context["adminform"].form["is_staff"].value()
    passwords = dict.fromkeys(["password1", "password2"], "a long quiet walk")
    role = {"groups": Group.objects.get(name="Reviewer").pk, "is_staff": "on"}
    administrator.post(url, {"username": "rita", **passwords, **role})
    client.post("/admin/login/", {"username": "rita", "password": "a long quiet walk"})
    assert client.get("/admin/home/review/places/").status_code == 200
