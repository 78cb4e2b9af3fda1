"""What Jobs tells a curator."""

import re

import pytest
from django.core.management import call_command
from django.urls import get_resolver

from apps.jobs.models import Job
from apps.jobs.progress import Progress
from tests.sites import ROOT

pytestmark = pytest.mark.django_db


def page_of(client, job):
    return client.get(f"/admin/jobs/job/{job.pk}/change/").text


def section(page, label):
    return re.search(f'<section[^>]*aria-label="{label}">(.*?)</section>', page, re.S)[1]


@pytest.fixture
def sheet(tmp_path):
    (path := tmp_path / "places.csv").write_text("name\nDom\nBurg")
    return path


def test_a_dry_run_is_not_shown_as_an_import(admin_client, sheet):
    call_command("import_places", sheet, dry_run=True)
    for page in (
        admin_client.get("/admin/jobs/job/").text,
        page_of(admin_client, Job.objects.get()),
    ):
        assert "Preview only" in page
        assert "2 would be added" in page
        assert "2 added" not in page


def test_an_import_leads_to_what_it_made(admin_client, sheet):
    call_command("import_places", sheet)
    page = page_of(admin_client, Job.objects.get(title="Import places"))
    made = admin_client.get(re.search(r'href="([^"]+)">See what it changed', page)[1])
    assert "Places added" in made.text


def test_errors_stand_apart_from_notes_and_nothing_is_json(admin_client):
    (progress := Progress()).link("Gone", "a-view-of-an-earlier-release")
    job = Job.objects.create(
        status="succeeded",
        errors=["<b>a.mp3</b> is damaged."],
        notes=["b.mp3: added."],
        links=progress.links,
        arguments={
            "upload": "5eed",
            "cleared": True,
            "offered": ["Calm", "Sad"],
            "layout": {"x": 1},
        },
    )
    page = page_of(admin_client, job)
    assert "Finished with errors" in page
    assert "&lt;b&gt;a.mp3" in section(page, "Errors")
    assert "b.mp3" in section(page, "Notes")
    assert "b.mp3" not in section(page, "Errors")
    assert "<p>Cleared: yes</p>" in page
    assert "<p>Offered: Calm, Sad</p>" in page
    assert not re.search("5eed|&quot;|Gone", page.partition('id="job_form"')[2])


def test_every_link_that_a_job_can_give_names_a_page():
    """A link that leads nowhere is left out in silence, so a slip would go unseen."""
    sources = "".join(path.read_text() for path in (ROOT / "apps").rglob("*.py"))
    views = set(re.findall(r'progress\.link\(\s*f?"[^"]*",\s*"([^"]+)"', sources))
    admin = get_resolver().namespace_dict["admin"][1]
    known = {*get_resolver().reverse_dict, *(f"admin:{name}" for name in admin.reverse_dict)}
    assert len(views) > 5
    assert views <= known
