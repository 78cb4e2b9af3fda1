import re
import sqlite3
import subprocess
from contextlib import closing

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from starlette.testclient import TestClient

from apps.backups import upgrades
from apps.catalog.models import Picture, Place, Track
from apps.game import jobs as game_jobs
from apps.jobs.models import Job
from apps.recommendations.results import recommend
from placemusic.asgi import application
from tests.backups.sites import FIRST, FIRST_FILES, first_release_site
from tests.factories import make_place, run_jobs
from tests.sites import Site

TRACKS_AND_SCORES = "key, json_extract(value, '$[0]', '$[1]')"
# Tables whose rows a migration changes on purpose, as queries for what must remain.
MOVED = {
    "curation_readygroup": ["SELECT role, group_id FROM curation_readygroup"] * 2,
    "curation_demo": [f"SELECT * FROM {app}_demo" for app in ("curation", "demo")],
    "curation_errand": [f"SELECT * FROM {table}" for table in ("curation_errand", "sources_fetch")],
    "curation_pause": [f"SELECT * FROM {app}_pause" for app in ("curation", "sources")],
    "django_content_type": ["SELECT id, replace(model, 'errand', 'fetch') FROM django_content_type"]
    * 2,
    "jobs_job": [
        "SELECT id, title, replace(arguments, 'errand', 'fetch'), status, counts FROM jobs_job"
    ]
    * 2,
    "recommendations_listing": [
        f"SELECT place_id, latest_ids, approved_by_id, approved_at, {TRACKS_AND_SCORES} "
        "FROM recommendations_listing, json_each(approved)"
    ]
    * 2,
    "recommendations_ranking": [
        f"SELECT place_id, {TRACKS_AND_SCORES} FROM recommendations_ranking, json_each(entries) {w}"
        for w in ("WHERE method = 'curated'", "")
    ],
    "rest_framework_api_key_apikey": [
        f"SELECT id, hashed_key, name, created FROM {table}"
        for table in ("rest_framework_api_key_apikey", "api_apikey")
    ],
}
# These only told running processes what to read again.
DROPPED = {
    "catalog_placesrevision",
    "recommendations_indexrevision",
    "recommendations_revision",
    "recommendations_wordchange",
}


def assert_decisions_hold(place, titles):
    """An approved list is as it was. Another is ranked anew, under the same tags and bans."""
    then = FIRST["recommended"][place.name]
    if place.listing.approved:
        assert titles == then
    assert titles[0] == then[0]
    assert set(titles) <= set(then)


@pytest.mark.parametrize("command", ["export_places", "migrate"])
def test_the_first_schema_is_copied_and_then_upgraded_whole(tmp_path, command):
    site = first_release_site(tmp_path)
    (copies := site.data_dir / upgrades.COPIES).mkdir()
    for year in (2001, 2002, 2003):
        (copies / f"{year}0101T000000Z-0000{year}.sqlite3").touch()
    tables = site.query("SELECT name FROM sqlite_master WHERE type = 'table'")
    before = {table: site.query(f"SELECT * FROM {table}") for (table,) in tables}

    copy = re.search(r"kept in (.+)", site.run(command, "--no-color").stderr)[1]
    assert [path.name[:4] for path in sorted(copies.iterdir())][:-1] == ["2002", "2003"]
    with closing(sqlite3.connect(copy)) as old:
        for table, rows in before.items():
            kept = old.execute(f"SELECT * FROM {table}")
            assert kept.fetchall() == rows
            query = f"SELECT {', '.join(f'[{c[0]}]' for c in kept.description)} FROM {table}"
            was, now = MOVED.get(table, [query, query])
            if table not in {"sqlite_sequence", *DROPPED}:
                assert set(old.execute(was)) <= set(site.query(now)), table
    last_id = site.query("SELECT seq FROM sqlite_sequence WHERE name = 'catalog_place'")
    assert last_id == [(FIRST["deleted_place_id"],)]


@pytest.mark.django_db
def test_the_first_releases_site_works_once_restored(first_release_backup, settings):
    key_file = settings.DATA_DIR / "secret_key"
    own_key = key_file.read_text()
    call_command("restore", first_release_backup)  # A new site needs no --overwrite.
    assert key_file.read_text() == (first_release_backup.parent / "data/secret_key").read_text()
    key_file.write_text(own_key)

    app = TestClient(application, "http://localhost")
    app.headers["Authorization"] = f"Api-Key {FIRST['api_key']}"
    for place in Place.objects.all():
        results = app.get(f"/api/v1/places/{place.pk}/recommendations/").json()["results"]
        assert_decisions_hold(place, [result["title"] for result in results])
    air, picture = Track.objects.get(title="Air"), Picture.objects.get()
    assert app.get(air.audio_path).content == FIRST_FILES[air.audio.name]
    assert app.get(picture.get_absolute_url()).content == FIRST_FILES[picture.image.name]
    call_command("check_data")

    church = Place.objects.get(name="Thomaskirche")
    assert [result.reasons for result in recommend(church).results[:2]] == [
        ["Chosen by a curator.", "The music feels calm, like the place itself."],
        ["Bach died in Leipzig.", "Music as spiritual and calm as its setting."],
    ]
    assert church.listing.approved_by == (curator := User.objects.get())
    assert curator.has_perms(["catalog.change_place", "guides.add_walk"])
    run_jobs(game_jobs.count_words)
    assert Job.objects.filter(kind=game_jobs.count_words.name).first().summary == "1 tracks counted"
    assert sorted(air.words.values_list("label", flat=True)) == ["choir", "organ"]
    call_command("rank")
    for place in Place.objects.all():
        assert_decisions_hold(place, [result.track.title for result in recommend(place).results])
    assert make_place().pk > FIRST["deleted_place_id"]


def test_a_newer_or_damaged_database_is_refused_and_can_be_restored_over(site):
    site.run("backup", "site.zip")
    site.query("INSERT INTO django_migrations VALUES (999, 'catalog', '9999_x', '2999-01-01')")
    refused = site.run("export_places", check=False)
    assert (refused.returncode, "from a newer release" in refused.stderr) == (1, True)

    (site.data_dir / "db.sqlite3").write_bytes(b"rubbish" * 1000)
    assert "cannot be used" in site.run("export_places", check=False).stderr
    aside = re.search(r"kept in (.+)", site.run("restore", "site.zip", "--overwrite").stderr)[1]
    assert (site.data_dir / aside).read_bytes().startswith(b"rubbish")
    assert site.query("SELECT count(*) FROM tagging_tag") == [(24,)]


def test_of_machines_that_start_together_one_migrates(tmp_path_factory, postgresql_url):
    sites = [
        Site(tmp_path_factory.mktemp("m"), PLACEMUSIC_DATABASE_URL=postgresql_url) for _ in "ab"
    ]
    started = [
        subprocess.Popen(site.command("rank"), env=site.env, stderr=subprocess.PIPE, text=True)
        for site in sites
    ]
    said = [process.communicate()[1] for process in started]
    assert [process.returncode for process in started] == [0, 0], said
    assert sum("Setting up" in words for words in said) == 1
