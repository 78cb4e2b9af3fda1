import csv
import gzip

import pytest
from django.core.management import CommandError, call_command
from django.db.models.functions import Coalesce
from django.urls import reverse
from pyoxigraph import RdfFormat, parse

from apps.catalog.models import Musician, Track
from apps.jobs.models import Job
from apps.jobs.runner import run_queued
from apps.knowledge.links import pictures_of
from apps.knowledge.models import Fact, Link, RejectedTie, Source
from apps.recommendations.jobs import rank
from apps.sources import jobs
from apps.sources.models import Pause
from tests.factories import make_place, make_track, run_jobs
from tests.knowledge.conftest import told
from tests.sources.stand_in import Reply
from tests.sources.wikibase import Wikibase

pytestmark = pytest.mark.django_db

BACH = "Johann Sebastian Bach"
MBID = "24f1766e-9635-4d58-a4d4-9413f9f98a4c"
LEIPZIG = {"city": "Leipzig", "country": "DE", "latitude": 51.3393, "longitude": 12.3726}
GRAPH = f"""
wd:Q183 rdfs:label "Germany"@en ; wdt:P31 wd:Q6256 .
wd:Q2079 rdfs:label "Leipzig"@en, "Lipsk"@pl ; wdt:P31 wd:Q515 ; wdt:P17 wd:Q183 .
wd:Q11399 rdfs:label "rock music"@en . wd:Q9730 rdfs:label "classical music"@en .
wd:Q928830 rdfs:label "metro station"@en .
wd:Q1339 rdfs:label "{BACH}"@mul, "バッハ"@ja, "Бах"@ru ; skos:altLabel "J. S. Bach"@en ;
    wdt:P31 wd:Q5 ; wdt:P106 wd:Q36834 ; wdt:P569 1685 ; wdt:P570 1750 ; wdt:P119 wd:Q10 ;
    wdt:P20 wd:Q2079 ; wdt:P434 "{MBID}" ; wikibase:sitelinks 200 .
wd:Q2 rdfs:label "{BACH}"@en ; wdt:P31 wd:Q5 ; wdt:P106 wd:Q1028181 ; wdt:P569 1748 .
wd:Q3 rdfs:label "Johann Strauss"@en ; wdt:P31 wd:Q5 ; wdt:P106 wd:Q36834 ; wdt:P569 1804 ;
    wikibase:sitelinks 60 .
wd:Q4 rdfs:label "Johann Strauss"@en ; wdt:P31 wd:Q5 ; wdt:P106 wd:Q36834 ; wdt:P569 1825 ;
    wikibase:sitelinks 90 .
wd:Q5001 rdfs:label "Tom Paul"@en ; wdt:P31 wd:Q5 ; wdt:P106 wd:Q177220 ; wdt:P136 wd:Q11399 .
wd:Q5002 rdfs:label "Tom Paul"@en ; wdt:P31 wd:Q5 ; wdt:P106 wd:Q937857 .
wd:Q5003 rdfs:label "Hybris"@en ; wdt:P31 wd:Q215380 ; wdt:P136 wd:Q11399 ; wikibase:sitelinks 2 .
wd:Q5004 rdfs:label "Nirvana"@en ; wdt:P31 wd:Q215380 ; wdt:P136 wd:Q11399 ; wikibase:sitelinks 99 .
wd:Q5005 rdfs:label "Nirvana"@en ; wdt:P31 wd:Q215380 ; wdt:P136 wd:Q11399 ; wikibase:sitelinks 9 .
wd:Q5006 rdfs:label "Falling You"@en ; wdt:P31 wd:Q105543609 ; wdt:P136 wd:Q11399 .
wd:Q5007 rdfs:label "Viols of Ohio"@en ; wdt:P31 wd:Q5008 . wd:Q5008 wdt:P279 wd:Q2088357 .
wd:Q10 rdfs:label "St. Thomas Church"@en, "Thomaskirche"@de, "Kostel svatého Tomáše"@cs ;
    wdt:P31 wd:Q16970 ; wdt:P131 wd:Q2079 ; wdt:P625 "Point(12.3725 51.3392)" ;
    wdt:P18 <http://commons.wikimedia.org/wiki/Special:FilePath/S%C3%BCd%20seite.jpg> .
wd:Q11 rdfs:label "St. Thomas Church"@en ; wdt:P31 wd:Q16970 ; wdt:P625 "Point(-73.976 40.761)" .
wd:Q12 rdfs:label "Markt"@en ; wdt:P31 wd:Q928830 ; wdt:P625 "Point(12.374 51.340)" .
wd:Q13 rdfs:label "Old Town Hall"@en ; wdt:P31 wd:Q3305213 ; wdt:P276 wd:Q2079 .
wd:Q14 rdfs:label "Peace Church"@en ; wdt:P131 wd:Q2079 ; wdt:P625 "Point(12.368 51.359)" .
wd:Q15 rdfs:label "Motet Hall"@en ; wdt:P131 wd:Q2079 ; wdt:P138 wd:Q1339 ;
    wdt:P625 "Point(12.40 51.35)" .
wd:Q16 rdfs:label "Saxon State Library"@en ; wdt:P31 wd:Q17 ; wdt:P625 "Point(12.373 51.34)" .
wd:Q17 wdt:P279 wd:Q18 . wd:Q18 wdt:P279 wd:Q41176 .
wd:Q20 rdfs:label "St Matthew Passion"@en, "Matthäus-Passion"@de ; wdt:P86 wd:Q1339 ;
    wdt:P4647 wd:Q10 ; wdt:P528 "244" ; skos:altLabel "BWV 244"@en .
wd:Q21 rdfs:label "A Play"@en ; wdt:P4647 wd:Q10 .
"""


@pytest.fixture(autouse=True)
def wikidata(services):
    wikidata = Wikibase(services)
    wikidata.state(GRAPH)
    return wikidata


def links(subject):
    """Return the ids that each is linked to, or else its outcome."""
    found = Link.objects.filter(subject=subject)
    return {one.name: " ".join(one.keys).replace("wd:", "") or one.outcome for one in found}


def test_a_musicians_name_is_checked_and_an_id_is_certain(wikidata):
    wikidata.redirects["Q77"] = "Q3"
    expected = {
        BACH: "Q1339",
        "Bach, Johann Sebastian": "Q1339",
        "J. S. Bach": "Q1339",
        "Johann Sebastian Bach (1900-1950)": "review",
        "Johann Strauss": "review",
        "Johann Strauss (1825-1899)": "Q4",
        "Strauss": "review",
    }
    for name in expected:
        make_track(name, composer=name, genre="Classical")
    performers = {
        "Tom Paul": "review",
        "Hybris": "review",
        "Nirvana": "Q5004",
        "Falling You": "absent",
        "Viols of Ohio": "Q5007",
        "?!": "absent",
    }
    for name in performers:
        make_track(name, performer=name, genre="Rock")
    Musician.objects.create(name="The Cantor", musicbrainz_id=MBID)
    Musician.objects.create(name="Sebastian Bach", musicbrainz_id=MBID.replace("2", "3"))
    Musician.objects.create(name="The Elder", iri="https://www.wikidata.org/wiki/Q77")
    Musician.objects.create(name="A typo", iri="Q0")
    Musician.objects.create(name="Deleted", iri="Q999")
    call_command("fetch_facts")
    certain = {"The Cantor": "Q1339", "The Elder": "Q3 Q77"}
    unknown = dict.fromkeys(["Sebastian Bach", "A typo", "Deleted"], "absent")
    assert links("musician") == expected | performers | certain | unknown
    labels = Fact.objects.filter(subject="wd:Q1339", relation="label")
    assert {fact.value for fact in labels} == {f"{BACH}@mul", "バッハ@ja"}


def test_a_places_name_is_checked_against_its_position(wikidata):
    expected = {
        "St. Thomas Church": "Q10",
        "Kostel svatého Tomáše": "Q10",
        "Saint Thomas Church": "Q10",
        "Thomaskirche Leipzig": "review",
        "Saxon State Library": "Q16",
        "Markt": "review",
        "Old Town Hall": "absent",
        "Peace Church": "review",
    }
    church, *_ = [make_place(name, **LEIPZIG) for name in expected]
    make_place("Thomaskirche", latitude=48.58, longitude=7.745)
    make_place("Motet Hall", city="Leipzig")
    other = make_place("Ours", iri="Q11")
    call_command("fetch_facts")
    assert links("place") == expected | {
        "Thomaskirche": "absent",
        "Motet Hall": "Q15",
        "Ours": "Q11",
    }
    assert pictures_of([church.pk, other.pk]) == {church.pk: "Süd seite.jpg"}


def test_ties_to_the_place_itself_are_told_and_a_first_performance_lifts_its_work():
    for title in ("Air", "Gigue", "St John Passion", "Toccata"):
        make_track(title, BACH)
    aria = make_track("Matthäus-Passion: Erbarme dich", BACH)
    make_track("St Matthew Passion", "Heinrich Schütz")
    church = make_place("St. Thomas Church", **LEIPZIG)
    hall = make_place("Motet Hall", city="Leipzig")
    call_command("fetch_facts")
    run_jobs(rank)
    premiere = f"This work by {BACH} was first heard here."
    first, *others = told(church).items()
    assert first == (aria.title, [premiere])
    assert {reason for _, (reason,) in others} == {
        f"A work by {BACH} was first heard here.",
        f"{BACH} was buried here.",
    }
    assert next(iter(told(hall).values())) == [f"This place bears the name of {BACH}."]

    Track.objects.filter(title="Air").update(title="Chorale, BWV 244/54")
    RejectedTie.objects.create(place=church, track=aria)
    run_jobs(rank)
    assert [title for title, why in told(church).items() if premiere in why] == [
        "Chorale, BWV 244/54"
    ]


def test_it_resumes_and_later_asks_only_what_is_new(services, wikidata):
    wikidata.most_per_reply = wikidata.most_per_page = 1
    make_track(composer=BACH)
    make_place("St. Thomas Church", **LEIPZIG)
    services.tamper = lambda request, reply: reply if len(services.requests) != 6 else Reply(b"{")
    with pytest.raises(CommandError, match="carries on"):
        call_command("fetch_facts")
    assert not Source.objects.exists()
    call_command("fetch_facts")
    asked = [str(request.parameters) for request in services.requests]
    assert len(asked) == len(set(asked)) + 1
    assert Fact.objects.filter(subject="wd:Q20", object="wd:Q10").exists()

    services.tamper, source = lambda request, reply: reply, Source.objects.get()
    services.requests.clear()
    call_command("fetch_facts")
    assert (services.requests, Source.objects.get()) == ([], source)
    make_track("Pavan", performer="Viols of Ohio")
    call_command("fetch_facts")
    first, *others = [request.parameters for request in services.requests]
    assert (first["search"], [one["ids"] for one in others]) == (
        "Viols of Ohio",
        ["Q5007", "Q5008"],
    )

    wikidata.state("wd:Q1339 wdt:P551 wd:Q2079 .")
    call_command("fetch_facts", afresh=True)
    assert Fact.objects.filter(relation="lived in").exists()


def test_a_worker_waits_when_asked_and_takes_turns_with_imports(services, monkeypatch):
    monkeypatch.setattr(jobs, "TURN_S", 0)
    make_track(composer=BACH)
    services.tamper = lambda request, reply: Reply(status=429, headers={"Retry-After": "900"})
    jobs.ask_for_facts()
    run_queued(Job.objects.get(kind="fetch_facts").pk)
    later = Job.objects.get(kind="fetch_facts", status="queued")
    assert later.due_at >= Pause.objects.get().until
    assert not jobs.ask_for_facts()
    services.tamper = lambda request, reply: reply
    Pause.objects.all().delete()
    run_jobs(jobs.fetch_facts)
    assert links("musician") == {BACH: "Q1339"}
    assert Job.objects.filter(kind="fetch_facts").count() == len(services.requests) + 1


def test_the_page_asks_for_a_contact_and_every_request_carries_it(admin_client, services, settings):
    settings.CONTACT = ""
    make_track(composer=BACH)
    url = reverse("live-facts")
    assert url in admin_client.get(reverse("admin:index")).text
    for address in ["", "me", "a@example.org\r\nX: y"]:
        assert admin_client.post(url, {"address": address}).context["form"].errors
    assert not Job.objects.filter(kind="fetch_facts")
    admin_client.post(url, {"address": "me@example.org"})
    assert "already" in admin_client.post(url, {"address": "me@example.org"}, follow=True).text
    run_jobs(jobs.fetch_facts)
    assert all("(me@example.org)" in one.headers["User-Agent"] for one in services.requests)
    assert "1 linked, 0 in doubt, 0 not found" in admin_client.get(url).text


def test_an_empty_catalogue_asks_nothing(services):
    call_command("fetch_facts")
    assert (services.requests, Source.objects.count()) == ([], 0)


def test_real_replies_are_read(wikidata, recorded):
    for item in ("Q42", "Q1299", "Q8646"):
        wikidata.entities |= recorded(f"entitydata-{item}")["entities"]
    band = Musician.objects.create(name="The Fab Four", iri="Q1299")
    writer = Musician.objects.create(name="A writer", iri="Q42")
    make_place("A city", iri="Q8646")
    call_command("fetch_facts")
    facts = set(Fact.objects.values_list("subject", "relation", Coalesce("object", "value")))
    assert facts >= {
        ("wd:Q1299", "formed in", "wd:Q24826"),
        ("wd:Q1299", "musicbrainz", "b10bbbfc-cf9e-42e0-be17-e2c3e1d2600d"),
        ("wd:Q42", "born", "1952"),
        ("wd:Q42", "label", "Douglas Adams@mul"),
    }
    assert {"position", "picture"} <= {relation for key, relation, _ in facts if key == "wd:Q8646"}
    assert links("musician") == {band.name: "Q1299", writer.name: "Q42"}


@pytest.mark.once
def test_the_sample_graph_gives_no_false_link(services, sample_data):
    graph = gzip.decompress((sample_data / "wikidata/wikidata.nt.gz").read_bytes())
    Wikibase(services).load(parse(graph, RdfFormat.N_TRIPLES))
    call_command("import_places", sample_data / "places/landmarks.csv")
    with (sample_data / "emotify/tracks.csv").open(encoding="utf-8") as file:
        credits = {(row["composer"], row["artist"], row["genre"]) for row in csv.DictReader(file)}
    for number, (composer, artist, genre) in enumerate(credits):
        make_track(str(number), composer, artist, genre=genre)
    call_command("fetch_facts")
    found = links("musician") | links("place")
    assert {name: item for name, item in found.items() if item.startswith("Q")} == {
        "Claudio Monteverdi": "Q53068",
        "Franz Liszt": "Q41309",
        "Frédéric Chopin": "Q1268",
        "George Frideric Handel": "Q7302",
        BACH: "Q1339",
        "Johannes Brahms": "Q7294",
        "Joseph Haydn": "Q7349",
        "Robert Schumann": "Q7351",
        "Wolfgang Amadeus Mozart": "Q254",
        "Oude Kerk": "Q623558",
    }
    assert found["Westminster Abbey"] == found["St. Thomas Church"] == "review"
    assert len(services.requests) <= 1.25 * len(found)
