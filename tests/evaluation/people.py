"""Setting a study up, and taking part in it through its pages."""

import csv
import io
import re

from django.test import Client

from apps.catalog.models import Rights, Track
from apps.evaluation import jobs
from apps.evaluation.models import Step, Study
from apps.evaluation.reports import results
from apps.evaluation.reports.results import report
from tests.factories import run_jobs
from tests.pages import OpenPage


def open_study(kind="suiting", **fields):
    study = Study.objects.create(**{"title": "A study", "slug": "one", "kind": kind, **fields})
    jobs.draw_stimuli.enqueue(study_id=study.pk, then_open=True)
    run_jobs(jobs.draw_stimuli)
    study.refresh_from_db()
    return study


def refusal(kind, **fields):
    study = open_study(kind, **fields)
    assert study.is_draft
    return jobs.last_drawing(study.pk).failure


def withhold(*titles):
    Track.objects.filter(title__in=titles).update(rights=Rights.WITHHELD)


def table(study, title, **query):
    """Return a table of the report, as each row's other cells by its first."""
    (section,) = [s for s in report(study, query) if s.title == title]
    return {getattr(first, "text", first): rest for first, *rest in section.table.rows}


def exported(study, name):
    (sheet,) = [sheet for sheet in results.sheets(study) if sheet.name == name]
    return list(csv.DictReader(io.StringIO(sheet.csv())))


def consent_form(client, study, query=""):
    page = client.get(study.get_absolute_url() + query).text
    return {"key": re.search(r'name="key" value="(\w+)"', page)[1], "agreed": "on"}


class Person:
    """Someone who has consented, and is looking at their first step."""

    def __init__(self, study, address="10.0.0.1", client=None, query=""):
        self.client = client or Client(REMOTE_ADDR=address)
        self.url = study.get_absolute_url() + query
        self.page = self.client.post(self.url, consent_form(self.client, study, query), follow=True)
        self.participant = self.page.context["visit"].participant

    @property
    def step(self):
        return Step.objects.get(participant=self.participant, status="open")

    @property
    def titles(self):
        return [hearing.label.split(" — ")[0] for hearing in self.step.hearings.all()]

    @property
    def has_finished(self):
        return "Thank you" in self.page.text

    def look(self):
        self.page = self.client.get(self.url)
        return self.page.text

    def go_back(self, number):
        step = self.participant.steps.get(number=number)
        self.page = self.client.get(f"{self.url}step/{step.pk}/")
        return self.page.text

    def answer(self, **data):
        step_id = re.search(r'name="step" value="(\d+)"', self.page.text)[1]
        self.page = self.client.post(self.url, {"step": step_id, **data}, follow=True)
        return self.page.text

    def tick(self, *titles):
        positions = [n for n, title in enumerate(self.titles, start=1) if title in titles]
        return self.answer(ticked=positions) if positions else self.answer(none="1")

    def withdraw(self):
        page = OpenPage(self.client, f"{self.url}withdraw/")
        assert "erased" in self.client.post(page.url, page.values).text
