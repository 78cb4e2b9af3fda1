"""The DBpedia client against Virtuoso, which is what DBpedia runs."""

import httpx
import pytest

from apps.jobs.progress import Progress
from apps.knowledge.models import Source
from apps.sources import sparql
from apps.sources.client import Client
from apps.sources.dialects import DBpedia
from apps.sources.neighbourhoods import Neighbourhood
from tests.factories import make_place
from tests.services import Virtuoso
from tests.sources.conftest import fetch
from tests.sources.stand_in import DBR, Reply, sample_graph

pytestmark = [pytest.mark.django_db, pytest.mark.once]

SECESSION = f"{DBR}Secession_Building,_Vienna"
# A second way to the same rows, which finds nothing and would take hours.
ENDLESS = 'UNION { ?a ?b ?c . ?d ?e ?f FILTER(MD5(CONCAT(STR(?a), STR(?d))) = "0") }'


def triples_around(iri):
    neighbourhood = Neighbourhood(DBpedia(Client({})), iri)
    neighbourhood.add_musicians(Progress())
    return neighbourhood.triples


def test_virtuoso_gives_oxigraphs_triples_and_its_time_out_is_never_stored(
    services, settings, sample_data, monkeypatch
):
    stand_in_url = settings.DBPEDIA_SPARQL_URL
    with Virtuoso(sample_data / "dbpedia") as virtuoso:
        virtuoso.load("*.nt.gz")
        services.graphs["/dbpedia/sparql"] = sample_graph(sample_data / "dbpedia")
        expected = {iri: triples_around(iri) for iri in (SECESSION, f"{DBR}Ryman_Auditorium")}
        assert all(len(triples) > 1000 for triples in expected.values())
        musicians = DBpedia(Client({})).musicians([f"{DBR}Vienna"], inside=False)
        assert len(musicians) > 20
        assert not all(iri.isascii() for iri in musicians)

        settings.DBPEDIA_SPARQL_URL = virtuoso.url
        for iri, triples in expected.items():
            assert triples_around(iri) == triples
        with monkeypatch.context() as patch:
            patch.setattr(sparql, "MAX_ROWS", 20)
            assert DBpedia(Client({})).musicians([f"{DBR}Vienna"], inside=False) == musicians

        cut = []

        def relay(request, reply):
            """Let Virtuoso run out of time on the place's facts, as it does under load."""
            asked = dict(request.parameters)
            if is_slow := "?s ?p ?o" in asked["query"]:
                query = asked["query"].replace("UNION", f"{ENDLESS} UNION")
                asked = {"query": query, "timeout": 1000}
            answer = httpx.post(
                virtuoso.url, data=asked, headers={"Accept": request.headers["Accept"]}, timeout=60
            )
            if is_slow:
                cut.append((answer.status_code, bool(answer.json()["results"]["bindings"])))
            return Reply(answer.content, answer.status_code)

        settings.DBPEDIA_SPARQL_URL, services.tamper = stand_in_url, relay
        assert "ran out of time" in fetch(make_place(iri=SECESSION), "DBpedia").failure
        assert cut == [(200, True)]
        assert not Source.objects.exists()
