"""What an earlier release cleared, and should not have, is no longer public after an upgrade."""

import csv
import io
import json
import sqlite3
from contextlib import closing

from apps.catalog.licences import WORK_ONLY
from tests.backups.sites import first_release_site

COMMONS = "“Air”, Bach. Credit: Bach. Public domain. From Wikimedia Commons, https://example.org/1"
# By title: the licence, rights, attribution and edited fields; then what the upgrade leaves.
TRACKS = {
    "symbol": ("CC BY 🄏", "by licence", "", [], "CC BY 🄏", False),
    "plain": ("CC BY 4.0", "by licence", "", [], "CC BY 4.0", True),
    "withheld": ("", "withheld", "", [], "", False),
    "own": ("Public domain", "by licence", "", [], "Public domain", True),
    "commons": ("Public domain", "by licence", COMMONS, [], WORK_ONLY, False),
    "cleared": ("Public domain", "cleared", COMMONS, ["rights"], WORK_ONLY, False),
    "checked": ("Public domain", "by licence", COMMONS, ["licence"], "Public domain", True),
    "reworded": ("Public domain", "by licence", "Bach", ["attribution"], WORK_ONLY, False),
}


def add_copy(database, table, **values):
    cursor = database.execute(f"SELECT * FROM {table} LIMIT 1")
    row = dict(zip((column[0] for column in cursor.description), cursor.fetchone(), strict=True))
    row |= {"id": None, **values}
    marks = ", ".join("?" * len(row))
    return database.execute(f"INSERT INTO {table} VALUES ({marks})", [*row.values()]).lastrowid


def test_stored_licences_are_judged_again(tmp_path):
    site = first_release_site(tmp_path)
    with closing(sqlite3.connect(site.data_dir / "db.sqlite3")) as database, database:
        for title, (licence, rights, attribution, edited, *_) in TRACKS.items():
            fields = {"licence": licence, "rights": rights, "attribution": attribution}
            pk = add_copy(
                database,
                "catalog_track",
                title=title,
                audio_hash=title,
                licence_is_open=True,
                edited=json.dumps(edited),
                **fields,
            )
        changes = json.dumps({"attribution": [COMMONS, "Bach"]})
        add_copy(database, "curation_edit", kind="track", item_id=pk, changes=changes)

    exported = {
        row["title"]: row for row in csv.DictReader(io.StringIO(site.run("export_tracks").stdout))
    }
    is_open = dict(site.query("SELECT title, licence_is_open FROM catalog_track"))
    for title, (_, rights, _, _, licence, stays_open) in TRACKS.items():
        row = exported[title]
        assert (row["licence"], row["rights"], is_open[title]) == (licence, rights, stays_open), (
            title
        )
    assert "Public domain" not in exported["cleared"]["attribution"]
    marks = dict(site.query("SELECT title, edited FROM catalog_track"))
    assert (json.loads(marks["withheld"]), json.loads(marks["own"])) == (["rights"], [])
    check = "SELECT status FROM jobs_job WHERE kind = 'check_tracks'"
    assert site.query(check) == [("queued",)]
