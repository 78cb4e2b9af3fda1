import io
import re

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from openpyxl import load_workbook

from apps.catalog.models import Place, Track
from apps.imports import jobs, previews
from apps.imports.importers import IMPORTERS
from apps.jobs.models import Job
from apps.jobs.progress import Progress
from apps.tagging.models import Judgement
from tests.catalog.files import feature, geojson, workbook
from tests.factories import make_place, make_track, run_jobs

pytestmark = pytest.mark.django_db

URL = "/admin/catalog/place/import/"


def upload(client, data, name="up.csv", url=URL):
    data = data.encode() if isinstance(data, str) else data
    return client.post(url, {"file": SimpleUploadedFile(name, data)}, follow=True)


def remap(client, page, **changed):
    shown = {field.name: field.value() for field in page.context["form"]}
    return client.post(URL, {"remapped": page.context["remapped"], **shown, **changed})


def confirm(client, page, url=URL):
    client.post(url, {"confirmed": page.context["confirmed"]})
    run_jobs(jobs.import_uploaded_sheet)


def test_a_preview_shows_the_columns_and_each_change(admin_client):
    make_place("Dom", year=1200)
    page = upload(admin_client, "Title,Built,<i>Note</i>\n<Burg>,,old\nDom,1248,")
    columns = [(c.title, c.meaning) for c in page.context["preview"].columns]
    assert columns == [("Title", "name"), ("Built", "year"), ("<i>Note</i>", "")]
    assert "1 added, 1 updated" in page.text
    assert "year: 1200 → 1248" in page.text
    assert "<Burg" not in page.text
    assert "<i>Note" not in page.text
    assert Place.objects.get().year == 1200


def test_unknown_headers_can_be_matched(admin_client):
    page = upload(admin_client, "Unsere Orte\nWas;Nord;Ost\nDom;50,9;6,9")
    assert "confirmed" not in page.context
    page = remap(admin_client, page, column_0="name", column_1="latitude", column_2="longitude")
    confirm(admin_client, page)
    assert Place.objects.values_list("name", "latitude", "longitude").get() == ("Dom", 50.9, 6.9)


def test_a_sheet_may_have_no_header_at_all(admin_client):
    page = upload(admin_client, workbook(Places=[["Dom", 1248], ["Burg", 1067]]), "up.xlsx")
    confirm(admin_client, remap(admin_client, page, header_row=0, column_0="name", column_1="year"))
    assert list(Place.objects.values_list("name", "year")) == [("Burg", 1067), ("Dom", 1248)]


def test_another_header_row_is_understood_afresh(admin_client):
    page = upload(admin_client, "name,city\nyear,name\n1248,Dom")
    confirm(admin_client, remap(admin_client, page, header_row=2))
    assert Place.objects.values_list("name", "year").get() == ("Dom", 1248)


def test_swapped_coordinates_are_mended_in_the_preview(admin_client):
    page = upload(admin_client, geojson(feature([35.6, 139.7], name="Tower")), "up.geojson")
    assert "swapped" in page.text
    page = remap(admin_client, page, column_0="longitude")
    assert "are both set to “Longitude”" in page.text
    assert "confirmed" not in page.context
    confirm(admin_client, remap(admin_client, page, column_1="latitude"))
    assert Place.objects.get().latitude == 35.6


def test_a_large_file_is_previewed_by_a_job(admin_client, monkeypatch):
    monkeypatch.setattr(previews, "QUICK_BYTES", 5)
    waiting = upload(admin_client, "name\nDom")
    assert "Preparing the preview" in waiting.text
    run_jobs(jobs.preview_uploaded_sheet)
    assert not Place.objects.exists()
    confirm(admin_client, admin_client.get(waiting.redirect_chain[0][0]))
    assert Place.objects.get().name == "Dom"


def test_a_previews_job_claims_no_import_and_leads_back_to_it(admin_client, monkeypatch):
    monkeypatch.setattr(previews, "QUICK_BYTES", 5)
    upload(admin_client, "name\nDom")
    run_jobs(jobs.preview_uploaded_sheet)
    page = admin_client.get(f"/admin/jobs/job/{Job.objects.get().pk}/change/").text
    assert ("Preview only" in page, "1 would be added" in page) == (True, True)
    address = re.search(r'href="([^"]+)">Open the preview', page)[1]
    (other := Client()).force_login(User.objects.create_superuser("other"))
    assert "someone else’s" in other.get(address, follow=True).text
    confirm(admin_client, admin_client.get(address))
    assert Place.objects.get().name == "Dom"


def test_a_preview_whose_job_has_stopped_says_so(admin_client, monkeypatch):
    monkeypatch.setattr(previews, "QUICK_BYTES", 5)
    address = upload(admin_client, "name\nDom").redirect_chain[0][0]
    Job.objects.update(status="crashed")
    assert "stopped before it was ready" in admin_client.get(address, follow=True).text


@pytest.mark.parametrize(
    ("model", "sheet"),
    [
        ("place", "name,tags\nDom,Calm"),
        ("track", "file,artist,genre\nAir.mp3,Ann,Polka"),
        ("musician", "name\nAnn"),
        ("judgement", "track,tagger,tag\nAir.mp3,ann,Calm"),
    ],
)
def test_a_dry_run_only_reads_and_so_takes_no_lock(model, sheet):
    make_track("Air")
    with CaptureQueriesContext(connection) as queries:
        IMPORTERS[model].run("up.csv", sheet.encode(), progress := Progress(), dry_run=True)
    assert progress.counts in ({"added": 1}, {"updated": 1})
    assert {query["sql"].split()[0] for query in queries} - {"PRAGMA"} == {"SELECT"}


def test_tracks_and_judgements_come_from_workbooks(admin_client):
    make_track("Air")
    for model, rows in {
        "catalog/track": [["file", "title"], ["Air.mp3", 1812]],
        "tagging/judgement": [["track", "tagger", "tag"], ["Air.mp3", 7, "Calm"]],
    }.items():
        url = f"/admin/{model}/import/"
        confirm(admin_client, upload(admin_client, workbook(Rows=rows), "up.xlsx", url), url)
    assert (Track.objects.get().title, Judgement.objects.get().tagger) == ("1812", "7")


def test_a_preview_belongs_to_the_user_who_uploaded_it(admin_client, django_user_model):
    token = upload(admin_client, "name\nDom").context["confirmed"]
    admin_client.force_login(django_user_model.objects.create_superuser("other"))
    assert admin_client.get(URL, {"preview": token}).status_code == 403
    for step in ["remapped", "confirmed"]:
        assert admin_client.post(URL, {step: token}).status_code == 403


def test_a_workbook_export_follows_the_list_and_needs_permission(admin_client, django_user_model):
    make_place("Dom")
    make_place("Burg")
    url = "/admin/catalog/place/export/xlsx/?q=Dom"
    assert url in admin_client.get("/admin/catalog/place/?q=Dom").text
    sheet = load_workbook(io.BytesIO(admin_client.get(url).getvalue())).active
    assert [cell.value for cell in sheet["B"]] == ["name", "Dom"]
    admin_client.force_login(django_user_model.objects.create_user("guest", is_staff=True))
    assert admin_client.get(url).status_code == 403
