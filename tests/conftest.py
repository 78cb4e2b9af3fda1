import gc
import os
import shutil
from pathlib import Path

import pytest
from django.conf import settings as django_settings
from django.core.cache import cache
from django.db import connection
from hypothesis import settings as hypothesis_settings

from apps.core.versioned_cache import may_lag
from placemusic.monitoring.traffic import Traffic
from tests.buckets import bucket, s3_url  # noqa: F401
from tests.databases import _django_db_helper, django_db_setup, migrated_sqlite  # noqa: F401
from tests.services import (  # noqa: F401
    missing,
    postgresql,
    postgresql_url,
    redis_server,
    scaled_site,
)
from tests.sites import ROOT, Site
from tests.text_model import shared_encoders, text_model  # noqa: F401

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


def pytest_configure(config):
    gc.set_threshold(20_000)  # As the site does.
    config.addinivalue_line(
        "markers", "once: its cost is audio, models or big data, so it runs on SQLite alone"
    )
    config.addinivalue_line("markers", "slow: CI has no time for it, so only `make test` runs it")


def pytest_collection_modifyitems(config, items):
    """The run on PostgreSQL repeats only the tests that a database can make a difference to."""
    # The long ones first, so that no core is idle while the last of them runs.
    items.sort(key=lambda item: item.path.parent.name != "journeys")

    def is_repeated(item):
        uses_database = "db" in item.fixturenames or item.get_closest_marker("django_db")
        uses_browser = {"page", "live_server"} & {*item.fixturenames}
        costs_more = uses_browser or item.get_closest_marker("once")
        return uses_database and not costs_more

    if connection.vendor == "postgresql":
        config.hook.pytest_deselected(items=[item for item in items if not is_repeated(item)])
        items[:] = filter(is_repeated, items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _without_skipping((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _without_skipping((yield))


def _without_skipping(report):
    """CI has all that any test needs, so there a skip is a failure."""
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"It may not skip in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def media_root(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"


@pytest.fixture(autouse=True)
def fresh_rate_limits():
    cache.clear()


@pytest.fixture(autouse=True, scope="session")
def no_sharing_of_metrics():
    """Its thread would write all earlier tests' requests to the cache, in the middle of a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Traffic, "keep_sharing", lambda self: None)
        yield


@pytest.fixture(autouse=True)
def no_lag():
    """Importing the ASGI application makes this a web process, but tests also run jobs in it."""
    may_lag.clear()


@pytest.fixture(scope="session")
def sample_data():
    folder = Path(os.environ.get("PLACEMUSIC_SAMPLE_DATA", ROOT / "../shared/data")).resolve()
    if not folder.is_dir():
        missing("no sample data: set PLACEMUSIC_SAMPLE_DATA")
    return folder


@pytest.fixture(scope="session")
def model_dir():
    from apps.tagging.taggers import listener

    if not listener.is_installed(django_settings.MODEL_DIR):
        missing("no pretrained models: `make test` fetches them")
    return django_settings.MODEL_DIR


@pytest.fixture
def site(tmp_path, request):
    return Site(tmp_path, database=request.getfixturevalue("migrated_sqlite"))


@pytest.fixture
def page():
    """Chromium on loopback only. A script's error or a breach of the policy fails the test."""
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        missing("no chromium on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium,
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
        )
        page = browser.new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda say: "Security Policy" in say.text and errors.append(say.text))
        yield page
        browser.close()
    assert errors == []
