import io

import pytest
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from PIL import Image

from apps.catalog.models import Musician, Place, Track
from apps.imports import jobs
from apps.tagging.models import Decision, Judgement
from tests.factories import judge, make_place, make_track, predict, run_jobs, tag_ids, write_tune

pytestmark = pytest.mark.django_db

NO_PICTURES = {"pictures-TOTAL_FORMS": 0, "pictures-INITIAL_FORMS": 0}


def edit(client, place, **data):
    data = {"name": place.name, "is_published": True, **NO_PICTURES, **data}
    assert client.post(f"/admin/catalog/place/{place.pk}/change/", data).status_code == 302
    place.refresh_from_db()


def import_sheet(client, model, text):
    url = f"/admin/{model}/import/"
    preview = client.post(url, {"file": SimpleUploadedFile("up.csv", text.encode())})
    if "confirmed" in preview.context:
        client.post(url, {"confirmed": preview.context["confirmed"]})
        run_jobs(jobs.import_uploaded_sheet)
    return preview.text


def test_every_list_and_add_page_opens(admin_client):
    home = admin_client.get("/admin/")
    assert home.status_code == 200
    for model, page in admin.site._registry.items():
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        assert admin_client.get(reverse(f"{name}_changelist"), follow=True).status_code == 200
        if page.has_add_permission(home.wsgi_request):
            assert admin_client.get(reverse(f"{name}_add"), follow=True).status_code == 200


@pytest.mark.parametrize(
    "model", ["catalog/place", "catalog/track", "catalog/musician", "tagging/judgement"]
)
def test_lists_take_as_many_queries_for_many_rows_as_for_one(admin_client, model):
    def queries(numbers):
        for n in numbers:
            judge(make_track(f"T{n}", composer=f"M{n}", tags="Calm", genre="Jazz"), "Sad")
            judge(make_place(f"P{n}", tags="Calm"), "Sad")
        with CaptureQueriesContext(connection) as captured:
            assert admin_client.get(f"/admin/{model}/").status_code == 200
        return len(captured)

    assert queries([0]) >= queries(range(1, 6))


def test_a_places_page_lists_its_music_with_reasons_and_players(admin_client):
    place = make_place(tags="Calm Spiritual")
    track = make_track("<i>Air</i>", tags="Calm Spiritual")
    make_track("Jig", tags="Bouncy")
    page = admin_client.get(f"/admin/catalog/place/{place.pk}/change/").text
    assert "The music feels calm and spiritual, like the place itself." in page
    assert f'src="{track.audio_path}"' in page
    assert "<i>Air" not in page
    assert track.audio_path in admin_client.get(f"/admin/catalog/track/{track.pk}/change/").text


def test_only_the_tags_that_a_curator_touches_become_decisions(admin_client):
    place = make_place()
    predict(place, "Calm Sad Open")  # Open was predicted after the page was shown.
    edit(admin_client, place, tags=tag_ids("Calm Dark"), **{"initial-tags": tag_ids("Calm Sad")})
    decision = Decision.objects.get()
    assert (decision.accepted, decision.rejected) == (tag_ids("Dark"), tag_ids("Sad"))
    assert place.edited == ["tags"]


def test_confirming_tags_decides_every_word(admin_client):
    shown = tag_ids("Calm")
    edit(admin_client, make_place(), tags=shown, confirm_tags=True, **{"initial-tags": shown})
    assert (Decision.objects.get().accepted, len(Decision.objects.get().rejected)) == (shown, 23)


def test_an_edit_outlives_a_second_import(admin_client):
    sheet = "name,city\nDom,Köln"
    assert "1 added" in import_sheet(admin_client, "catalog/place", sheet)
    edit(admin_client, Place.objects.get(), city="Cologne")
    assert "keeps the edited city" in import_sheet(admin_client, "catalog/place", sheet)
    assert Place.objects.get().city == "Cologne"


def test_a_picture_needs_a_credit_and_is_shown(admin_client):
    place, image = make_place(), io.BytesIO()
    Image.new("RGB", (4, 4)).save(image, "png")
    picture = {"pictures-TOTAL_FORMS": 1, "pictures-0-credit": "The parish, CC0"}
    picture["pictures-0-image"] = SimpleUploadedFile("a.png", image.getvalue())
    edit(admin_client, place, **picture)
    url = place.pictures.get().get_absolute_url()
    assert url in admin_client.get(f"/admin/catalog/place/{place.pk}/change/").text
    assert url in admin_client.get("/tag/").text


def test_a_bad_sheet_shows_its_rows_and_imports_nothing(admin_client):
    page = import_sheet(admin_client, "catalog/place", "name,lat,lon\nA,1,1\nB,100,1")
    assert "up.csv, row 3: latitude 100" in page
    assert not Place.objects.exists()


def test_tracks_musicians_and_judgements_import_from_sheets(admin_client):
    make_track("Air", composer="Bach")
    import_sheet(admin_client, "catalog/track", "file,title\nAir.mp3,Aria")
    import_sheet(admin_client, "catalog/musician", "name,iri\nbach,Q1339")
    import_sheet(admin_client, "tagging/judgement", "track,tagger,tag\nAir.mp3,ann,Calm")
    assert Judgement.objects.get().item.title == "Aria"
    assert Musician.objects.get().iri.endswith("/Q1339")


def test_uploaded_audio_is_imported_by_a_job(admin_client, tmp_path, settings):
    files = [write_tune(tmp_path / f"{seed}/air.wav", seed).open("rb") for seed in (1, 2)]
    admin_client.post("/admin/catalog/track/add/", {"audio": files, "licence": "CC0"})
    assert not Track.objects.exists()
    run_jobs(jobs.import_uploaded_audio)
    assert Track.objects.cleared().count() == 2
    assert not list((settings.MEDIA_ROOT / "uploads").iterdir())


@pytest.mark.parametrize("model", ["place", "track", "musician"])
def test_an_export_keeps_a_formula_as_text(admin_client, model):
    make_place("=1+1")
    make_track("=1+1", composer="=1+1")
    exported = admin_client.get(f"/admin/catalog/{model}/export/").content.decode("utf-8-sig")
    assert ",'=1+1," in exported
    assert ",=" not in exported


def test_a_judged_place_can_be_deleted(admin_client):
    place = judge(make_place(), "Calm").item
    admin_client.post(f"/admin/catalog/place/{place.pk}/delete/", {"post": "yes"})
    assert not Place.objects.exists()


@pytest.mark.parametrize(
    "path",
    [
        *("catalog/place/import/", "catalog/place/export/", "catalog/place/1/music/curated/"),
        *("catalog/track/add/", "tagging/judgement/import/", "home/remove-demo/"),
    ],
)
def test_custom_pages_check_permissions(client, django_user_model, path):
    assert client.get(f"/admin/{path}").status_code == 302
    client.force_login(django_user_model.objects.create_user("guest", is_staff=True))
    assert client.get(f"/admin/{path}").status_code == 403
