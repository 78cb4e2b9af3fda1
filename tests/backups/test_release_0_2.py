"""What users stored with 0.2.0 opens whole. release_0_2/make.py says what that site holds."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing
from datetime import UTC, datetime

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone
from starlette.testclient import TestClient

from apps.catalog.jobs import scale_pictures
from apps.catalog.models import Picture, Place, Track
from apps.core.storage import media
from apps.curation.attention import awaiting_approval
from apps.curation.history.reverts import revert
from apps.curation.models import Edit
from apps.evaluation.models import Study
from apps.guides.bundles.availability import Status, availability_of
from apps.guides.jobs import update_bundles
from apps.guides.models import Bundle, Walk
from apps.jobs.models import Job
from apps.jobs.runner import run_queued
from apps.knowledge.models import Source
from apps.recommendations.models import Rule
from placemusic.asgi import application
from tests.backups.sites import (
    RELEASE_0_2,
    release_0_2_site,
    release_0_2_site_on_postgresql,
)
from tests.backups.test_upgrades import DROPPED, MOVED
from tests.catalog.test_pictures import assert_bare
from tests.evaluation.people import exported
from tests.factories import make_place, run_jobs

THEN = json.loads((RELEASE_0_2 / "site.json").read_text(encoding="utf-8"))


@pytest.fixture
def restored(db, settings):
    key_file = settings.DATA_DIR / "secret_key"
    own_key = key_file.read_text()
    call_command("restore", RELEASE_0_2 / "site.zip")
    key_file.write_text(own_key)


@pytest.fixture
def app(restored):
    headers = {"Authorization": f"Api-Key {THEN['api_key']}"}
    return TestClient(application, "http://localhost", headers=headers)


def music_at(app, name):
    place = Place.objects.get(name=name)
    return app.get(f"/api/v1/places/{place.pk}/recommendations/").json()["results"]


def titles_at(app, name):
    return [result["title"] for result in music_at(app, name)]


def run_waiting_jobs():
    """All but those that need the pretrained models."""
    while job := Job.objects.filter(status="queued", due_at__lte=timezone.now()).last():
        if job.kind in {"autotag", "suggest_place_tags"}:
            job.delete()
        else:
            run_queued(job.pk)
    assert list(Job.objects.exclude(failure="").values_list("kind", "failure")) == []


def test_the_site_is_upgraded_with_every_row_and_file(tmp_path):
    site = release_0_2_site(tmp_path)
    said = site.run("check_data")
    assert ("Upgrading" in said.stderr, "All is well" in said.stdout) == (True, True)
    with closing(sqlite3.connect(":memory:")) as old:
        old.executescript((RELEASE_0_2 / "site.sql").read_bytes().decode())
        tables = old.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for table in {table for (table,) in tables} - {"sqlite_sequence", *DROPPED}:
            columns = old.execute(f"SELECT * FROM {table}").description
            query = f"SELECT {', '.join(f'[{column[0]}]' for column in columns)} FROM {table}"
            was, now = MOVED.get(table, [query, query])
            if table == "recommendations_ranking":  # Only 0.1.0 ranked by every method.
                was = now
            assert set(old.execute(was)) <= set(site.query(now)), table


def test_the_site_is_upgraded_in_place_on_postgresql(tmp_path, postgresql_url):
    site = release_0_2_site_on_postgresql(tmp_path, postgresql_url)
    tables = site.query(
        "SELECT table_name, string_agg(quote_ident(column_name) || '::text', ', ') "
        "FROM information_schema.columns WHERE table_schema = 'public' GROUP BY table_name"
    )
    changed = {*MOVED, *DROPPED}
    queries = [f"SELECT {names} FROM {table}" for table, names in tables if table not in changed]
    before = {query: set(site.query(query)) for query in queries}
    assert sum(map(len, before.values())) > 500

    said = site.run("check_data")
    assert ("Upgrading" in said.stderr, "All is well" in said.stdout) == (True, True)
    for query, rows in before.items():
        assert rows <= set(site.query(query)), query
    titles = [result["title"] for result in site.recommend("Thomaskirche")]
    assert titles == THEN["recommended"]["Thomaskirche"]


def test_curators_decisions_hold_before_and_after_the_waiting_jobs(app):
    for _ in ("as restored", "ranked anew"):
        for approved in ("Thomaskirche", "Südfriedhof"):
            assert titles_at(app, approved) == THEN["recommended"][approved]
        air = next(one for one in music_at(app, "Thomaskirche") if one["title"] == "Air")
        assert any("Bach" in reason and "Leipzig" in reason for reason in air["reasons"])
        assert "Serenade" not in (at_the_garden := titles_at(app, "Burggarten"))
        assert "Hornpipe" in at_the_garden
        assert app.get(Track.objects.get(title="Withheld").audio_path).status_code == 404
        assert (
            app.get(Place.objects.get(name="Unopened Hall").get_absolute_url()).status_code == 404
        )
        run_waiting_jobs()
        call_command("rank", "--all")

    assert Rule.objects.count() == 3
    assert Place.objects.filter(name="Late Tower").exists()
    assert Track.objects.cleared().filter(title="Late").exists()
    assert Source.objects.live().count() == 2
    air = Track.objects.get(title="Air")
    assert sorted(air.words.values_list("label", flat=True)) == ["choir", "organ"]
    assert make_place().pk > THEN["deleted_place_id"]
    call_command("check_data")


def test_an_unapproved_memorial_is_quiet_from_the_first_request_and_listed_on_home(app, client):
    assert THEN["recommended"]["War Memorial"]
    assert titles_at(app, "War Memorial") == []
    assert not Place.objects.unchecked().exists()
    stops = app.get(f"/api/v1/walks/{Walk.objects.get().pk}/").json()["stops"]
    (memorial,) = [stop for stop in stops if stop["name"] == "War Memorial"]
    assert (memorial["visit"]["tracks"], "remembrance" in memorial["missing"]) == ([], True)
    client.force_login(User.objects.get())
    assert "quiet until you approve" in client.get("/admin/").text
    assert [place.name for place in awaiting_approval()] == ["War Memorial"]


def test_tracks_play_and_are_known_again_by_their_audio(app, tmp_path):
    with zipfile.ZipFile(RELEASE_0_2 / "site.zip") as backup:
        for track in Track.objects.cleared():
            assert app.get(track.audio_path).content == backup.read(f"media/{track.playable_audio}")
    before = set(Track.objects.values_list("pk", "audio_hash"))
    (folder := tmp_path / "again").mkdir()
    for track in Track.objects.all():
        (folder / track.file_name).write_bytes(b"".join(media.chunks(track.audio.name)))
    call_command("import_tracks", folder, "--cleared")
    assert set(Track.objects.values_list("pk", "audio_hash")) == before
    assert not Track.objects.cleared().filter(title="Withheld").exists()


def test_history_walks_and_studies_open(app, client):
    curator, church = User.objects.get(), Place.objects.get(name="Thomaskirche")
    assert church.listing.approved_by == curator
    client.force_login(curator)
    for model in (Place, Track, Edit, Rule, Walk, Bundle, Study, Job):
        for found in model.objects.order_by("pk")[: 4 if model is Job else None]:
            name = f"admin:{model._meta.app_label}_{model._meta.model_name}_change"
            assert client.get(reverse(name, args=[found.pk])).status_code == 200, found

    revert(Edit.objects.get(kind="place", item_id=church.pk), curator)
    assert Place.objects.get(pk=church.pk).description == ""
    page = app.get(Walk.objects.get().get_absolute_url()).text
    assert all(name in page for name in ("Thomaskirche", "Südfriedhof", "War Memorial"))
    study = Study.objects.get()
    assert (study.participants.count(), len(exported(study, "answers"))) == (2, 4)
    assert app.get(study.get_absolute_url()).status_code == 200


def test_pictures_and_bundles_lose_the_metadata_that_0_2_left_in_them(app, monkeypatch):
    made_on = datetime.fromisoformat(THEN["made_on"]).replace(tzinfo=UTC)
    monkeypatch.setattr(timezone, "now", lambda: made_on)  # The bundles have not yet expired.
    of_the_walk = Bundle.objects.exclude(walk=None)
    assert availability_of(of_the_walk.get()).status == Status.WITHDRAWN
    for picture in Picture.objects.all():
        assert assert_bare(app.get(picture.get_absolute_url()).content).size == (8, 16)
    assert "pictures" in availability_of(of_the_walk.get()).reason

    update_bundles.enqueue()
    run_jobs(update_bundles, scale_pictures)
    for bundle in Bundle.objects.all():
        url = app.get(f"/api/v1/bundles/{bundle.pk}/").json()["download"]["url"]
        with zipfile.ZipFile(io.BytesIO(app.get(url).content)) as archive:
            (name,) = [name for name in archive.namelist() if name.startswith("pictures/")]
            assert assert_bare(archive.read(name)).size == (8, 16)
    call_command("check_data")
