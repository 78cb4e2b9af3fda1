import io
import json
import logging
from importlib import import_module
from logging.config import DictConfigurator

import pytest
from django.test import Client

from apps.jobs.kinds import job
from apps.jobs.models import Queue
from apps.jobs.tasks import run_job
from placemusic.monitoring.logs import ContextFilter
from placemusic.settings.logs import LOG_FORMATS

pytestmark = pytest.mark.django_db


@pytest.fixture
def lines(caplog):
    handler = logging.StreamHandler(output := io.StringIO())
    handler.setFormatter(DictConfigurator({}).configure_custom({**LOG_FORMATS["json"]}))
    handler.addFilter(ContextFilter())
    caplog.set_level(logging.INFO, "placemusic")
    logging.root.addHandler(handler)
    yield lambda: [json.loads(line) for line in output.getvalue().splitlines()]
    logging.root.removeHandler(handler)


def test_a_crash_is_logged_with_its_request_but_not_who_asked_what(lines, monkeypatch):
    monkeypatch.setattr("apps.game.views.load_glossary", lambda: 1 / 0)
    client = Client(raise_request_exception=False, REMOTE_ADDR="192.0.2.1")
    response = client.get("/play/leaderboard/?lat=51.3393", headers={"Authorization": "sesame"})
    crash, request = lines()
    assert crash["request_id"] == request["request_id"] == response["X-Request-ID"]
    assert (crash["level"], crash["route"], request["status"]) == ("ERROR", "leaderboard", 500)
    assert "ZeroDivisionError" in crash["traceback"]
    assert not any(secret in str(lines()) for secret in ["51.3393", "192.0.2.1", "sesame"])


@job("divide", "Divide", Queue.IMPORTS)
def divide(progress):
    return 1 / 0


def test_a_workers_lines_name_their_job(lines, settings):
    import_module(*settings.CELERY_IMPORTS)
    job_id = divide.enqueue().pk
    run_job.apply([job_id])
    crash, end = lines()
    assert (crash["job_id"], crash["level"]) == (job_id, "ERROR")
    assert (end["job_id"], end["kind"], end["status"]) == (job_id, divide.name, "crashed")
