import csv
from urllib.parse import unquote

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from apps.catalog.models import Picture, Place
from apps.imports.models import ImportedPicture
from apps.imports.places.importer import import_places
from apps.jobs.models import Job
from apps.jobs.progress import Progress
from apps.jobs.runner import run_queued
from apps.sources import jobs
from apps.sources.models import Pause
from tests.catalog.files import picture
from tests.factories import make_place, run_jobs
from tests.sources.stand_in import WD, Reply, file_page, licence_box, serving
from tests.sources.wikibase import Wikibase

pytestmark = pytest.mark.django_db

FILE_PATH = "http://commons.wikimedia.org/wiki/Special:FilePath/"


@pytest.fixture
def offer(services):
    def add(name, **details):
        details = {"artist": "<a href='//x'>Ann</a>", "mime": "image/jpeg", **details}
        services.add_file(name, picture(), **details)

    return add


def load(*names):
    rows = "".join(f"{name},{FILE_PATH}{name}.jpg\n" for name in names)
    import_places("a.csv", f"name,image\n{rows}".encode(), progress := Progress())
    return progress


def credits():
    return dict(Picture.objects.values_list("place__name", "credit"))


def downloads(services):
    return [request.path for request in services.requests if request.path in services.files]


@pytest.mark.once
def test_the_castles_get_their_pictures(sample_data, services, offer, client):
    header, *rows = (sample_data / "places/castles.csv").read_text("utf-8-sig").splitlines()
    lines = [header, *rows[::40]]
    for row in csv.DictReader(lines):
        offer(unquote(row["image"].partition("?")[0].rpartition("/")[2]))
    import_places("castles.csv", "\n".join(lines).encode(), Progress())
    assert not services.requests

    call_command("fetch_pictures")
    assert len(credits()) == len(downloads(services)) == 61
    assert len(services.requests) == 61 + 2
    page = client.get(Place.objects.get(name="Palace of Versailles").get_absolute_url())
    assert f"Picture: Ann, CC BY-SA 3.0, from Wikimedia Commons, {services.url}/wiki/1" in page.text


def test_a_second_import_and_fetch_undo_nothing(services, offer):
    for name in "ABC":
        offer(f"{name}.jpg")
    assert load(*"ABC").links[-1]["view"] == "live-pictures"
    call_command("fetch_pictures")
    a, b, _ = Picture.objects.all()
    a.delete()
    b.credit = "Mended"
    b.save()
    before, services.requests[:] = credits(), []

    assert not load(*"ABC").notes
    call_command("fetch_pictures")
    assert (credits(), services.requests) == (before, [])


def test_the_credit_is_the_photographers_and_the_scaled_copy_is_taken(services, offer):
    services.files["/thumb"] = picture("blue")
    offer("New.jpg", thumburl=f"{services.url}/thumb", artist="Ann " * 200)
    services.moved["File:Old.jpg"] = "File:New.jpg"
    both = file_page(licence_box("Public domain"), licence_box("CC BY 4.0", attr="Bea"))
    offer("Statue.jpg", licence="Public domain", artist="Donatello", page=both)
    offer("Print.jpg", licence="Public domain", artist="Merian")
    load("Old", "Statue", "Print")
    call_command("fetch_pictures")

    assert services.requests[0].parameters["iiurlwidth"] == "1280"
    assert Picture.objects.first().image.read() == picture("blue")
    assert len(credits()["Old"]) <= 300
    assert "…, CC BY-SA 3.0, from Wikimedia Commons" in credits()["Old"]
    assert credits()["Statue"].startswith("Bea, CC BY 4.0")
    assert credits()["Print"].startswith("Merian, Public domain")


def test_what_cannot_be_used_is_listed_with_its_cause(services, offer, admin_client):
    with serving() as elsewhere:
        offer("Elsewhere.jpg", url=f"{elsewhere.url}/files/1")
        offer("Unfree.jpg", licence="CC BY-NC 4.0")
        offer("Doomed.jpg", extmetadata={"DeletionReason": {"value": "Copyright"}})
        offer("Song.jpg", mime="application/ogg")
        load("Elsewhere", "Unfree", "Doomed", "Song", "Lost")
        import_places("b.csv", f"name,image\nB,{elsewhere.url}/b.jpg".encode(), Progress())
        with pytest.raises(CommandError, match="No picture could be fetched"):
            call_command("fetch_pictures")
        assert not elsewhere.requests
        page = admin_client.get(reverse("live-pictures")).text
        for cause in [
            "not a configured host",
            "CC BY-NC",
            "deletion",
            "no picture",
            "no such file",
        ]:
            assert cause in page

        offer("Lost.jpg")
        admin_client.post(reverse("live-pictures"))
        run_jobs(jobs.fetch_pictures)
    assert [*credits()] == ["Lost"]


def test_a_fetch_carries_on_after_a_pause_and_after_its_turn(services, offer, monkeypatch):
    for name in "ABCD":
        offer(f"{name}.jpg")
    load(*"ABCD")
    busy = Reply(status=429, headers={"Retry-After": "30"})
    services.tamper = lambda request, reply: busy if request.path == "/files/2" else reply
    assert jobs.ask_for_pictures(from_graph=False)
    run_queued(Job.objects.get(kind=jobs.fetch_pictures.name).pk)
    assert [*credits()] == ["A"]
    assert not jobs.ask_for_pictures(from_graph=False)

    Pause.objects.all().delete()
    Job.objects.filter(status="queued").update(due_at=Job.objects.first().created_at)
    services.tamper = lambda request, reply: reply
    monkeypatch.setattr(jobs, "TURN_S", 0)
    run_jobs(jobs.fetch_pictures)
    assert [*credits()] == [*"ABCD"]
    assert downloads(services) == [f"/files/{n}" for n in (1, 2, 2, 3, 4)]
    assert Job.objects.filter(kind=jobs.fetch_pictures.name).count() == 4


def test_wikidatas_picture_fills_a_gap_and_gives_way(services, offer):
    Wikibase(services).state(
        "".join(
            f'wd:Q{n} rdfs:label "P{n}"@en ; wdt:P18 <{FILE_PATH}W%20{n}.jpg> .'
            for n in range(1, 6)
        )
    )
    places = [make_place(f"P{n}", iri=f"{WD}Q{n}") for n in range(1, 5)]
    for name in ["P1", "P2", *(f"W {n}" for n in range(1, 6))]:
        offer(f"{name}.jpg", artist=name)

    def authors():
        call_command("fetch_facts")
        call_command("fetch_pictures")
        assert Picture.objects.count() == len(credits())
        return {name: credit.split(",")[0] for name, credit in credits().items()}

    load("P1")
    assert authors() == {"P1": "P1", "P2": "W 2", "P3": "W 3", "P4": "W 4"}
    load("P2")
    places[2].pictures.get().delete()
    Place.objects.filter(name="P4").update(iri=f"{WD}Q5")
    assert authors() == {"P1": "P1", "P2": "P2", "P4": "W 5"}
    assert not ImportedPicture.objects.filter(status="waiting").exists()
