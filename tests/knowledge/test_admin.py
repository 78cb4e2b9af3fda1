from dataclasses import asdict

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from apps.knowledge import jobs
from apps.knowledge.models import Fact, Link, Source, Weighting
from apps.knowledge.panels import place_panel
from apps.knowledge.spreading.weights import Weights
from tests.factories import make_place, make_track, run_jobs
from tests.knowledge.conftest import BACH, PREFIXES, relate

pytestmark = pytest.mark.django_db

SON = ":Johann_Christian_Bach a dbo:MusicalArtist; dbo:birthPlace :Leipzig ."


def url(page, *arguments):
    return reverse(f"admin:knowledge_{page}", args=arguments)


def test_an_upload_with_no_usable_fact_fails_and_replaces_nothing(admin_client, state):
    source = state(BACH)
    file = SimpleUploadedFile("other.ttl", b"<urn:a> <urn:b> <urn:c> .")
    sent = admin_client.post(url("source_add"), {"file": file, "name": "test", "replace": "on"})
    run_jobs(jobs.import_upload)
    assert "other.ttl holds no usable fact" in admin_client.get(sent.url).text
    assert (Source.objects.get(), Fact.objects.count()) == (source, source.fact_count)


def test_a_source_is_uploaded_never_replaced_unasked_and_removed(admin_client):
    def upload():
        file = SimpleUploadedFile("bach.ttl", (PREFIXES + BACH).encode())
        return admin_client.post(url("source_add"), {"file": file})

    upload()
    assert "There is a source of this name" in upload().text  # Though its job still waits.
    run_jobs(jobs.import_upload)
    assert "bach.ttl" in admin_client.get(url("source_changelist")).text
    assert "There is a source of this name" in upload().text

    admin_client.post(url("source_delete", Source.objects.get().pk), {"post": "yes"})
    run_jobs(jobs.sweep)
    assert not Fact.objects.exists()


def test_a_curator_settles_an_ambiguous_name_for_good(admin_client, state):
    state(BACH + SON)
    make_track(composer="Bach")
    place = make_place(city="Leipzig")
    assert relate(place) == {}
    assert "2 candidates" in admin_client.get(url("link_changelist")).text
    page = url("link_change", Link.objects.get(outcome="review").pk)
    assert "1685–1750" in admin_client.get(page).text

    admin_client.post(page, {"decision": "dbr:Johann_Sebastian_Bach"})
    state(BACH + SON)
    assert relate(place) == {"Bach": ["Bach died in Leipzig"]}


def test_weights_are_previewed_before_they_are_saved(admin_client, state, changes):
    state(BACH + SON)
    make_track(composer="Johann Sebastian Bach", performer="Johann Christian Bach")
    relate(place := make_place(city="Leipzig"))
    form = asdict(Weights(born_in=5)) | {"place": place.pk}
    assert "up from 2" in admin_client.post(url("weighting_changelist"), form).text
    assert (Weighting.current(), len(changes)) == (Weights(), 1)

    admin_client.post(url("weighting_changelist"), form | {"save": ""})
    assert (next(iter(relate(place))), len(changes)) == ("Johann Christian Bach", 2)


def test_custom_pages_need_permission(client, django_user_model):
    client.force_login(user := django_user_model.objects.create(username="u", is_staff=True))
    assert client.get(url("source_add")).status_code == 403
    assert client.get(url("weighting_changelist")).status_code == 403
    user.user_permissions.add(Permission.objects.get(codename="view_weighting"))
    assert client.get(url("weighting_changelist")).status_code == 200
    saving = asdict(Weights()) | {"save": ""}
    assert client.post(url("weighting_changelist"), saving).status_code == 403


def test_the_panel_draws_paths_lists_whom_to_acquire_and_keeps_text_as_text(rf, admin_user, state):
    state(BACH + SON + "<javascript:x> a dbo:Band; dbo:hometown :Leipzig .", "<i>source</i>")
    make_track(composer="Johann Sebastian Bach")
    relate(place := make_place("<script>", city="Leipzig", year=1720))
    request = rf.get("/")
    request.user = admin_user
    paths, to_acquire = place_panel(request, place).split("Musicians to acquire")
    assert "&lt;i&gt;source" in paths.partition("<svg")[2].partition("</svg>")[0]
    assert "Johann Christian Bach was born in Leipzig" in to_acquire
    assert "Sebastian" not in to_acquire
    assert "<script>" not in paths + to_acquire
    assert 'href="javascript' not in to_acquire
