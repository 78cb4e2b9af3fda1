"""A site is backed up, and restored on other databases and storage."""

import json
import re
import zipfile
from datetime import datetime

import msgspec
import pytest

from tests.backups.sites import first_release_site
from tests.sites import Site


def comparable(value):
    """PostgreSQL spells JSON in its own way, and SQLite's own clock gives only milliseconds."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        return json.dumps(json.loads(value), sort_keys=True)
    if isinstance(value, str) and re.fullmatch(r"[\d-]{10} [\d:.]+", value):
        return datetime.fromisoformat(value)
    return value


def back_up(site):
    """Return the backup's path, and all that is in it."""
    site.run("backup", path := site.folder / "site.zip")
    with zipfile.ZipFile(path) as archive:
        manifest = json.loads(archive.read("placemusic.json"))
        tables = {
            name: {
                tuple(map(comparable, row))
                for part in table["parts"]
                for row in msgspec.msgpack.decode(archive.read(part))
            }
            for name, table in manifest["tables"].items()
        }
    files = {name: sha for name, sha in manifest["sha256"].items() if not name.startswith("tables")}
    return path, (tables, files, manifest["last_ids"])


def recommendations(site):
    asked = [("Thomaskirche",), ("Burggarten", "--method", "combined")]
    return [site.recommend(*arguments) for arguments in asked]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    site = first_release_site(tmp_path_factory.mktemp("original"))
    site.run("rank")
    recommended = recommendations(site)
    assert all(recommended)
    return *back_up(site), recommended


def test_sqlite_to_sqlite(original, tmp_path):
    path, contents, recommended = original
    (site := Site(tmp_path)).run("restore", path)
    assert back_up(site)[1] == contents
    assert recommendations(site) == recommended


def test_sqlite_to_postgresql_and_a_bucket_and_back(
    original,
    tmp_path_factory,
    postgresql_url,
    bucket,
):
    path, contents, recommended = original
    variables = {"PLACEMUSIC_DATABASE_URL": postgresql_url, **bucket.variables}
    moved = Site(tmp_path_factory.mktemp("moved"), **variables)
    moved.run("restore", path)
    path, held = back_up(moved)
    assert held == contents
    assert recommendations(moved) == recommended

    (home := Site(tmp_path_factory.mktemp("home"))).run("restore", path)
    assert back_up(home)[1] == contents
