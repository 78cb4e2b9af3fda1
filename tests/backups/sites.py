"""Earlier releases' sites, and ways to look at all that a site holds."""

import base64
import json
import sqlite3
import sys
import zipfile
from contextlib import closing
from pathlib import Path

from django.apps import apps

from apps.catalog.audio.files import new_track
from apps.catalog.audio.metadata import content_hash, probe
from apps.core.storage import media
from apps.core.storage.owners import MARK
from tests.factories import write_tune
from tests.sites import ROOT, Site

FIRST_SCHEMA = Path(__file__).with_name("first_schema")
FIRST = json.loads((FIRST_SCHEMA / "site.json").read_text(encoding="utf-8"))
FIRST_FILES = {name: base64.b64decode(content) for name, content in FIRST["files"].items()}
RELEASE_0_2 = Path(__file__).with_name("release_0_2")
RESTORE_AS_IT_WAS = """
import sys, django, unittest.mock
django.setup()
with unittest.mock.patch("apps.backups.schema.is_behind", return_value=False):
    django.core.management.call_command("restore", sys.argv[1])
"""


def first_release_site(folder):
    site = Site(folder)
    for name, content in FIRST_FILES.items():
        (path := site.data_dir / "media" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    with closing(sqlite3.connect(site.data_dir / "db.sqlite3")) as database:
        database.executescript((FIRST_SCHEMA / "site.sql").read_text(encoding="utf-8"))
    return site


def release_0_2_site(folder):
    site = Site(folder)
    with zipfile.ZipFile(RELEASE_0_2 / "site.zip") as backup:
        files = [name for name in backup.namelist() if name.startswith(("media/", "secret_key"))]
        backup.extractall(site.data_dir, files)
    with closing(sqlite3.connect(site.data_dir / "db.sqlite3")) as database:
        database.executescript((RELEASE_0_2 / "site.sql").read_bytes().decode())
    return site


def release_0_2_site_on_postgresql(folder, url):
    """Restore its backup as that release would: with nothing to upgrade, and the media unmarked."""
    program = (sys.executable, "-c", RESTORE_AS_IT_WAS)
    settings = {"PYTHONPATH": str(ROOT), "DJANGO_SETTINGS_MODULE": "placemusic.settings"}
    Site(folder, program, PLACEMUSIC_DATABASE_URL=url, **settings).run(RELEASE_0_2 / "site.zip")
    site = Site(folder, PLACEMUSIC_DATABASE_URL=url)
    (site.data_dir / "media" / MARK).unlink()
    return site


def stored_track(folder, seed=0, *, save=True):
    path = write_tune(folder / f"{seed}.wav", seed, seconds=1, rate=8000)
    track = new_track(probe(path, content_hash(path)))
    track.rights = "cleared"
    if save:
        track.save()
    return track


def all_rows():
    return {
        model._meta.db_table: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
    }


def all_files():
    return {file.name: b"".join(media.chunks(file.name)) for file in media.walk()}
