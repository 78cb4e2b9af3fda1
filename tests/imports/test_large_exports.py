import io

import pytest
from openpyxl import load_workbook

from apps.catalog.models import Place
from apps.core.sendfile import HEADER
from apps.core.storage import media
from apps.imports import exports, jobs
from apps.imports.admin import exports as pages
from tests.factories import make_place, make_track, run_jobs

pytestmark = pytest.mark.django_db


def cells(url, content):
    return list(load_workbook(io.BytesIO(content)).active.values) if "xlsx" in url else content


@pytest.fixture
def every_list_is_long(monkeypatch):
    monkeypatch.setattr(exports, "READ_AT_ONCE", 2)
    return lambda: monkeypatch.setattr(pages, "EXPORTED_AT_ONCE", 0)


@pytest.mark.parametrize("suffix", ["", "xlsx/"])
@pytest.mark.parametrize("model", ["place", "track", "musician"])
def test_a_job_writes_what_a_request_would(admin_client, every_list_is_long, model, suffix):
    for name in ["=Zé dom", "Burg", "Adom", "Mdom"]:
        make_place(name, "Calm"), make_track(name, composer=name, tags="Sad")
    url = f"/admin/catalog/{model}/export/{suffix}?q=dom"
    at_once = admin_client.get(url).getvalue()

    every_list_is_long()
    assert f"Export 3 {model}s" in admin_client.get(url).text
    waiting = admin_client.post(url).url
    assert "Waiting to start" in admin_client.get(f"{waiting}&download=1").text
    run_jobs(jobs.export_sheet)
    assert "download=1" in admin_client.get(waiting).text
    sent = admin_client.get(f"{waiting}&download=1")
    assert sent["Content-Disposition"].startswith(f'attachment; filename="{model}s-')
    assert cells(url, b"".join(media.chunks(sent[HEADER]))) == cells(url, at_once)


def test_a_file_is_its_curators_own_and_expires(
    admin_client, every_list_is_long, django_user_model
):
    make_place("Dom"), make_place("Burg"), every_list_is_long()
    download = admin_client.post("/admin/catalog/place/export/").url + "&download=1"
    Place.objects.filter(name="Burg").delete()
    run_jobs(jobs.export_sheet)
    stored = admin_client.get(download)[HEADER]
    assert len(b"".join(media.chunks(stored)).splitlines()) == 2
    media.delete(stored)
    assert "Start it again" in admin_client.get(download).text
    admin_client.force_login(django_user_model.objects.create_superuser("other"))
    assert admin_client.get(download).status_code == 404
