import gzip
import json

import pytest

from apps.jobs.runner import run_queued
from apps.sources import jobs
from tests.factories import make_place
from tests.sources.stand_in import WD, date, point, serving

VIENNA = """
wd:Q40 rdfs:label "Austria"@en ; wdt:P31 wd:Q6256 .
wd:Q1741 rdfs:label "Vienna"@en, "Wien"@de ; wdt:P31 wd:Q515 ; wdt:P17 wd:Q40 .
wd:Q1 rdfs:label "Innere Stadt"@en ; wdt:P131 wd:Q1741 ; wdt:P17 wd:Q40 .
wd:Q3 rdfs:label "Alsergrund"@en ; wdt:P131 wd:Q1741 .
wd:Q10 rdfs:label "Old Palace"@en ; wdt:P31 wd:Q16560 ; wdt:P131 wd:Q1 ; wdt:P149 wd:Q840829 .
wd:Q16560 rdfs:label "palace"@en .
wd:Q840829 rdfs:label "Baroque architecture"@en .
wd:Q9730 rdfs:label "classical music"@en .
wd:Q254 rdfs:label "Wolfgang Amadeus Mozart"@mul ; wdt:P31 wd:Q5 ; wdt:P106 wd:Q36834 ;
    wdt:P19 wd:Q34713 ; wdt:P20 wd:Q1741 ; wdt:P136 wd:Q9730 ; wikibase:sitelinks 250 .
wd:Q20 rdfs:label "Anna Sänger"@en ; wdt:P106 wd:Q177220 ; wdt:P19 wd:Q3 ; wikibase:sitelinks 3 .
wd:Q21 rdfs:label "The Fiakers"@en ; wdt:P31 wd:Q215380 ; wdt:P740 wd:Q1741 .
wd:Q22 rdfs:label "A Poet"@en ; wdt:P106 wd:Q49757 ; wdt:P19 wd:Q1741 .
wd:Q23 rdfs:label "A Stranger"@en ; wdt:P106 wd:Q36834 ; wdt:P19 wd:Q90 ; wdt:P27 wd:Q40 .
"""


@pytest.fixture(autouse=True)
def services(settings):
    """Every endpoint is the stand-in, so no test here can reach a real service."""
    with serving() as stand_in:
        for name, value in stand_in.settings.items():
            setattr(settings, name, value)
        settings.COMMONS_FILE_HOSTS = [stand_in.url]
        yield stand_in


@pytest.fixture
def vienna(services):
    services.state(VIENNA)
    services.add_item(
        "Q10",
        "Old Palace",
        "palace in Vienna",
        P31="Q16560",
        P17="Q40",
        P149="Q840829",
        P571=date("+1720-00-00"),
        P625=point(48.2, 16.37),
    )


@pytest.fixture
def palace(db, vienna):
    return make_place("Old Palace", iri=f"{WD}Q10")


@pytest.fixture
def recorded(sample_data):
    def read(name):
        return json.loads(
            gzip.decompress((sample_data / f"service-replies/{name}.json.gz").read_bytes())
        )

    return read


def work_on(fetch):
    """Run a fetch's waiting job, as a worker would, and return that job."""
    job = jobs.job_of(fetch)
    run_queued(job.pk)
    job.refresh_from_db()
    fetch.refresh_from_db()
    assert job.status != "crashed", job.failure
    return job


def run(kind, place=None, **arguments):
    return work_on(jobs.ask(kind, place, **arguments))


def fetch(place, service="Wikidata"):
    return run("neighbourhood", place, service=service)
